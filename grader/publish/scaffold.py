"""Write a kit's files: a new lesson, and the stubs."""

import re
from pathlib import Path

from grader.errors import BadInput
from grader.intake.files import files_at
from grader.intake.sources import read_source
from grader.kit.live import LiveKit
from grader.kit.locate import builtin_root
from grader.publish.bundles import template
from grader.runtime.source import Outline
from grader.writing import replace_file, require_unused

PYTEST_SETTINGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")


def new_lesson(root: Path, topic: str) -> list[Path]:
    """Return the files to edit."""
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,60}", topic):
        raise BadInput(f"{topic} cannot name a module. Use lower-case letters, digits and _.")
    if not (root / "solutions").is_dir():
        require_unused(root)
    taken = re.findall(r"^[a-z]*(\d+)_(.*)$", "\n".join(LiveKit(root).ids), re.MULTILINE)
    if topic in (name for _, name in taken):
        raise BadInput(f"{root} has a lesson on {topic} already. Name another with --lesson.")
    number = 1 + max((int(digits) for digits, _ in taken), default=0)
    id = f"ex{number:02}_{topic}"
    values = {
        "number": str(number),
        "title": topic.replace("_", " ").capitalize(),
        "function": "running_totals" if number == 1 else f"running_totals_{number}",
    }
    solution, checks = root / "solutions" / f"{id}.py", root / "tests" / "lessons" / f"{id}.py"
    stub = root / "exercises" / f"{id}.py"
    for path in (checks, stub):
        require_unused(path)
    replace_file(solution, template("lesson_solution", **values))
    replace_file(checks, template("lesson_checks", **values))
    replace_file(stub, LiveKit(root).stub(id))
    _set_up_pytest(root)
    return [solution, checks]


def _set_up_pytest(root: Path) -> None:
    """An author's own files are left alone."""
    if root.resolve() == builtin_root():
        return
    if not (root / "conftest.py").exists():
        replace_file(root / "conftest.py", template("conftest"))
    if not any((root / name).exists() for name in PYTEST_SETTINGS):
        replace_file(root / "pytest.ini", template("pytest_ini"))


def write_stubs(kit: LiveKit, ids: list[str]) -> None:
    paths = {id: kit.root / "exercises" / f"{id}.py" for id in ids}
    texts = {id: kit.stub(id) for id in paths}
    for id, path in paths.items():
        answered = Outline(read_source(*files_at(path))).answered if path.exists() else set()
        if answered.intersection(exercise.name for exercise in kit.lesson(id).exercises):
            raise BadInput(f"{path} holds someone's work, so nothing was written. Move it first.")
    for id, path in paths.items():
        replace_file(path, texts[id])
    _set_up_pytest(kit.root)
