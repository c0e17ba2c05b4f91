"""The learners' repository: stubs, the engine and recorded public cases, and no reference."""

import shutil
from pathlib import Path

from grader.demos.recording import lessons_needed, record_demo
from grader.errors import BadInput
from grader.kit.live import LiveKit
from grader.kit.recorded import RecordedKit, record
from grader.learning.upkeep import Upkeep
from grader.shipping.leaks import leaks
from grader.shipping.project import CACHES, KIT, building, copy_engine, template
from grader.writing import replace_file


def with_prerequisites(kit: LiveKit, chosen: list[str]) -> list[str]:
    needed = list(chosen)
    for id in needed:
        needed += [
            other
            for other in {*kit.lesson(id).builds_on, *lessons_needed(kit, id)}
            if other not in needed
        ]
    return kit.select(needed)


def make_handout(kit: LiveKit, ids: list[str], notebooks: bool, target: Path) -> None:
    if leak := next(leaks(kit, kit.ids), None):
        raise BadInput(f"{leak} Learners would get it, so no handout was made.")
    with building(target) as folder:
        copy_engine(folder)
        record(kit, ids, folder / KIT)
        if (kit.root / "demos").is_dir():
            _add_demos(kit, ids, folder / KIT)
        Upkeep(folder, RecordedKit(folder / KIT)).create(notebooks)
        first = f"{ids[0]}{'.ipynb' if notebooks else '.py'}"
        replace_file(folder / "README.md", template("handout_readme", first=first))
        replace_file(folder / ".github/workflows/check.yml", template("handout_workflow"))
        replace_file(folder / ".gitignore", template("handout_gitignore"))


def _add_demos(kit: LiveKit, ids: list[str], root: Path) -> None:
    shutil.copytree(kit.root / "demos", root / "demos", ignore=CACHES)
    if (kit.root / "corpora").is_dir():
        shutil.copytree(kit.root / "corpora", root / "corpora")
    for id in kit.ids:
        if id not in ids:
            (root / "demos" / f"{id}.py").unlink(missing_ok=True)
        else:
            record_demo(kit, id, ids, root)
