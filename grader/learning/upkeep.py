"""Create, reset and update the lessons of a workspace, without ever losing work."""

from __future__ import annotations

import difflib
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp

from grader.errors import BadInput
from grader.intake.handins import hand_in_at
from grader.intake.outline import Outline
from grader.kit.base import Kit
from grader.kit.stubs import make_stub
from grader.learning.workspace import EXERCISES, STATE
from grader.reports.terminal import Line, wrapped
from grader.submission import Source
from grader.writing import replace_file, require_unused

DIFF_COLOURS = {"+": "green", "-": "red"}


def create(folder: Path, kit: Kit) -> None:
    require_unused(folder / EXERCISES)
    stubs = {id: kit.stub(id) for id in kit.ids}
    for id, stub in stubs.items():
        _write_stub(folder, id, stub, folder / EXERCISES / f"{id}.py")


def reset(folder: Path, kit: Kit, id: str) -> str:
    submission, stub = hand_in_at(folder).read(kit), kit.stub(id)
    source = submission.modules.get(id)
    path = _usual_path(folder, id)
    if source and source.path.endswith(f"{id}.py"):
        path = folder / source.path
    elif source:
        raise BadInput(f"Your {id} is in {source.path}. Move that away, then run `grade update`.")
    if source and _is_untouched(source, stub):
        return f"{path.name} is an untouched stub already."
    backup = _back_up(folder, path) if path.exists() else None
    _write_stub(folder, id, stub, path)
    return f"{path.name} is a stub again." + (f" Your work is in {backup}" if backup else "")


def update(folder: Path, kit: Kit) -> Iterator[Line]:
    submission = hand_in_at(folder).read(kit)
    for id in kit.ids:
        source, stub, record = submission.modules.get(id), kit.stub(id), _record(folder, id)
        issued = record.read_text(encoding="utf-8") if record.is_file() else None
        if unusable := submission.unusable.get(id):
            yield from wrapped(f"Left {id} alone. {unusable.reason}", colour="yellow")
        elif source is None:
            if not (path := _usual_path(folder, id)).exists():
                _write_stub(folder, id, stub, path)
                yield Line(f"Added {path.name}.", "green")
        elif issued == stub or _is_untouched(source, stub):
            continue
        elif issued and _is_untouched(source, issued):
            _write_stub(folder, id, stub, folder / source.path)
            yield Line(f"Replaced {source.path}, which you had not edited.", "green")
        else:
            yield from _spec_changes(source, issued or _spec_in(source, kit, id), stub)
            replace_file(record, stub)


def _spec_changes(source: Source, old: str, new: str) -> Iterator[Line]:
    changes = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=2, lineterm=""))[2:]
    if changes:
        yield from wrapped(f"{source.path} holds your work and was left alone. Its spec changed:")
    for line in changes:
        yield Line("..." if line.startswith("@@") else line, DIFF_COLOURS.get(line[0]))


def _spec_in(source: Source, kit: Kit, id: str) -> str:
    """Where no stub was recorded, as in a clone, the file's own docstrings are the old spec."""
    try:
        return make_stub(Outline(source).text, kit.lesson(id).provided)
    except SyntaxError:
        return Outline(source).text


def _is_untouched(source: Source, stub: str) -> bool:
    return Outline(source).text == stub


def _usual_path(folder: Path, id: str) -> Path:
    return (folder / EXERCISES if (folder / EXERCISES).is_dir() else folder) / f"{id}.py"


def _record(folder: Path, id: str) -> Path:
    """Where the stub is kept as it was handed out."""
    return folder / STATE / "stubs" / f"{id}.txt"


def _write_stub(folder: Path, id: str, stub: str, path: Path) -> None:
    replace_file(path, stub)
    replace_file(_record(folder, id), stub)


def _back_up(folder: Path, path: Path) -> Path:
    (backups := folder / STATE / "backups").mkdir(parents=True, exist_ok=True)
    place = mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M%S}-", dir=backups)
    return Path(shutil.copy2(path, place)).relative_to(folder)
