"""A workspace, the folder that holds exercises/: find, create, update and pack it."""

import difflib
import io
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from importlib.util import decode_source
from pathlib import Path
from tempfile import mkdtemp

from grader.errors import BadInput
from grader.intake.attempts import work_in
from grader.intake.files import is_source
from grader.intake.names import lesson_named
from grader.intake.sources import read_cells
from grader.kit.base import Kit
from grader.kit.locate import builtin_root
from grader.kit.notebook import bare_cells, lesson_cells, notebook_text
from grader.kit.questions import PLACES
from grader.kit.stubs import make_stub
from grader.reports.terminal import Line, wrapped
from grader.runtime.source import Outline, Source
from grader.submission import Submission
from grader.writing import replace_file, require_unused, update_file

EXERCISES = "exercises"
STATE = ".grade"  # hidden, so that nothing in it is taken for work
DIFF_COLOURS = {"+": "green", "-": "red"}
LONGEST_CHANGE = 40  # lines
HANDOUT_KIT = "grader/builtin"
PUT_AWAY = Line("Once you have read this, `grade update` puts it away.", "yellow")
MARK = b"Made by grade pack"


def find_workspace(kit: Kit) -> Path:
    """The nearest folder, from the current one upward, that holds lessons."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if _holds_lessons(folder / EXERCISES, kit):
            return folder
        if folder == here and here.name != EXERCISES and _holds_lessons(here, kit):
            return here
    raise BadInput(
        "There are no lessons in this folder or above it. Make a workspace with "
        "`grade init DIR`, or name the work with `grade check PATH`. "
        "Lessons of another kit need --kit."
    )


def is_own_work(path: Path, kit: Kit) -> bool:
    """Whether it is the kit's solutions or in this workspace, and so needs no confinement."""
    homes = [kit.root / "solutions"]
    with suppress(BadInput):
        homes.append(find_workspace(kit))
    return any(path.resolve().is_relative_to(home.resolve()) for home in homes)


def own_workspace(kit: Kit) -> Path:
    """For writing stubs and packing, where any kit but a handout's own may be out of date."""
    workspace = find_workspace(kit)
    if (workspace / HANDOUT_KIT / "recorded").is_dir() and not is_handout_of(workspace, kit):
        raise BadInput(
            f"{workspace} is a handout, and this `grade` has the lessons of {kit.root}. "
            "Run `pip install .` in the handout, in an environment of its own."
        )
    return workspace


def is_handout_of(workspace: Path, kit: Kit) -> bool:
    return (home := workspace / HANDOUT_KIT).is_dir() and home.samefile(kit.root)


def _holds_lessons(folder: Path, kit: Kit) -> bool:
    names = (path.name for path in folder.glob("*"))
    return any(is_source(name) and lesson_named(name, kit.ids) for name in names)


class Upkeep:
    def __init__(self, folder: Path, kit: Kit) -> None:
        self.folder = folder
        self.kit = kit

    def create(self, notebooks: bool = False, ids: Sequence[str] | None = None) -> None:
        require_unused(self.folder / EXERCISES)
        for id, stub in [(id, self.kit.stub(id)) for id in ids or self.kit.ids]:
            suffix = ".ipynb" if notebooks else ".py"
            self._write(id, stub, self.folder / EXERCISES / f"{id}{suffix}")

    def reset(self, id: str) -> str:
        work, stub = work_in(self.folder).read(self.kit), self.kit.stub(id)
        source = work.modules.get(id)
        path = self.folder / source.path if source else self._usual_path(id)
        if source and path.stem != id:
            raise BadInput(f"Your {id} is in {source.path}. Move it, then run `grade update`.")
        state = "the given solution" if self._is_given(id) else "a stub"
        if source and self._is_untouched(id, source, stub) and not self._is_bare(id, source, stub):
            untouched = state if self._is_given(id) else "an untouched stub"
            return f"{path.name} is {untouched} already."
        backup = self._back_up(path) if path.exists() else None
        self._write(id, stub, path)
        return f"{path.name} is {state} again." + (f" Your work is in {backup}" if backup else "")

    def follow(self, ids: Sequence[str]) -> list[Line]:
        """Apply what `git pull` brought. A changed spec in `ids` is shown until `grade update`."""
        if not is_handout_of(self.folder, self.kit):
            return []
        stale = [id for id in self.kit.ids if self._issued(id) not in (None, self.kit.stub(id))]
        return [*self._renew(stale, remind_of=ids)] if stale else []

    def correction(self, id: str) -> list[Line]:
        """For a notebook that is open, and so must not be replaced."""
        issued, stub = self._issued(id), self.kit.stub(id)
        if issued in (None, stub) or self._is_given(id):
            return []
        return [Line(), Line(f"The spec of {id} changed:"), *_diff(issued or "", stub), PUT_AWAY]

    def update(self) -> Iterator[Line]:
        return self._renew(self.kit.ids)

    def _renew(self, ids: Sequence[str], remind_of: Sequence[str] | None = None) -> Iterator[Line]:
        work = work_in(self.folder).read(self.kit)
        for id in ids:
            source, stub, issued = work.modules.get(id), self.kit.stub(id), self._issued(id)
            if unusable := work.unusable.get(id):
                yield from wrapped(f"Left {id} alone. {unusable.reason}", colour="yellow")
            elif source is None:
                if not (path := self._usual_path(id)).exists():
                    self._write(id, stub, path)
                    yield Line(f"Added {path.name}.", "green")
            elif self._is_bare(id, source, stub):
                self._write(id, stub, self.folder / source.path)
                yield Line(f"Replaced {source.path}, which you had not edited.", "green")
            elif issued == stub or self._is_untouched(id, source, stub):
                update_file(self._record(id), stub)
            elif issued and self._is_untouched(id, source, issued):
                self._write(id, stub, self.folder / source.path)
                yield Line(f"Replaced {source.path}, which you had not edited.", "green")
            elif issued and self._is_given(id):
                yield from wrapped(
                    f"{source.path} holds your work and was left alone. For the solution that is "
                    f"now given, run `grade reset {id}`."
                )
                replace_file(self._record(id), stub)
            elif remind_of is None:
                yield from self._changes(id, source, issued or self._spec_in(id, source), stub)
                replace_file(self._record(id), stub)
            elif id in remind_of:
                yield from _spec_changes(source, issued or "", stub)
                yield PUT_AWAY

    def _changes(self, id: str, source: Source, old: str, new: str) -> list[Line]:
        """A lesson that was rewritten is easier to read whole."""
        if len(changes := [*_spec_changes(source, old, new)]) <= LONGEST_CHANGE:
            return changes
        return wrapped(
            f"{source.path} holds your work and was left alone. The lesson was rewritten, and its "
            f"new text is in {self._record(id).relative_to(self.folder).as_posix()}."
        )

    def _issued(self, id: str) -> str | None:
        path = self._record(id)
        return path.read_text(encoding="utf-8") if path.is_file() else None

    def _is_given(self, id: str) -> bool:
        return id in self.kit.given and not self.kit.has_reference

    def _is_untouched(self, id: str, source: Source, stub: str) -> bool:
        if source.is_notebook:  # a note in a text cell is work too
            cells = read_cells((self.folder / source.path).read_bytes())
            is_as_made = any(cells == self._cells(id, stub, demo) for demo in ("", id))
            return is_as_made or self._is_bare(id, source, stub)
        return decode_source((self.folder / source.path).read_bytes()) == stub  # with its answers

    def _is_bare(self, id: str, source: Source, stub: str) -> bool:
        """Whether it is an untouched notebook of 0.1.0, which has no hint or demo."""
        if not source.is_notebook:
            return False
        bare = bare_cells(stub, self.kit.exercise_names[id], self._kit_folder())
        return read_cells((self.folder / source.path).read_bytes()) == bare

    def _spec_in(self, id: str, source: Source) -> str:
        """Where no stub was recorded, as in a clone, the file's docstrings are the old spec."""
        if self._is_given(id):
            return self.kit.stub(id)
        try:
            spec = make_stub(Outline(source).text, self.kit.lesson(id).provided)
        except SyntaxError:
            return Outline(source).text
        _, *places = self.kit.stub(id).partition(PLACES)  # a source's text has lost its own
        return spec.partition(PLACES)[0] + "".join(places) if id in source.answers else spec

    def _usual_path(self, id: str) -> Path:
        """Beside the other lessons, and in the form that they have."""
        home = self.folder / EXERCISES if (self.folder / EXERCISES).is_dir() else self.folder
        suffixes = [path.suffix for path in home.iterdir() if path.stem in self.kit.ids]
        return (
            home / f"{id}{'.ipynb' if suffixes.count('.ipynb') > suffixes.count('.py') else '.py'}"
        )

    def _record(self, id: str) -> Path:
        """Where the stub is kept as it was handed out."""
        return self.folder / STATE / "stubs" / f"{id}.txt"

    def _cells(self, id: str, stub: str, demo: str) -> list[tuple[str, str]]:
        return lesson_cells(stub, self.kit.exercise_names[id], self._kit_folder(), demo)

    def _kit_folder(self) -> str:
        is_builtin = self.kit.root == builtin_root() or not self.kit.has_reference
        return "" if is_builtin else str(self.kit.root)

    def _write(self, id: str, stub: str, path: Path) -> None:
        demo = id if (self.kit.root / "demos" / f"{id}.py").is_file() else ""
        replace_file(
            path, notebook_text(self._cells(id, stub, demo)) if path.suffix == ".ipynb" else stub
        )
        replace_file(self._record(id), stub)

    def _back_up(self, path: Path) -> Path:
        (backups := self.folder / STATE / "backups").mkdir(parents=True, exist_ok=True)
        place = mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M%S}-", dir=backups)
        return Path(shutil.copy(path, place)).relative_to(self.folder)


def _spec_changes(source: Source, old: str, new: str) -> Iterator[Line]:
    if changes := [*_diff(old, new)]:
        yield from wrapped(f"{source.path} holds your work and was left alone. Its spec changed:")
        yield from changes


def _diff(old: str, new: str) -> Iterator[Line]:
    for line in [*difflib.unified_diff(old.splitlines(), new.splitlines(), n=2, lineterm="")][2:]:
        yield Line("..." if line.startswith("@@") else line, DIFF_COLOURS.get(line[0]))


def pack_work(workspace: Path, work: Submission, target: Path) -> list[str]:
    """Return the paths that went in."""
    for unusable in work.unusable.values():
        raise BadInput(f"Nothing was packed. {unusable.reason}")
    if target.suffix != ".zip":
        raise BadInput(f"{target} does not end in .zip. Choose another --out.")
    if target.exists() and not target.read_bytes().endswith(MARK):
        raise BadInput(f"{target} was not made by `grade pack`. Move it, or choose another --out.")
    paths = sorted({source.path for source in work.modules.values()} | {*work.answer_files})
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.comment = MARK
        for path in paths:
            archive.write(workspace / path, path)
    replace_file(target, packed.getvalue())
    return paths
