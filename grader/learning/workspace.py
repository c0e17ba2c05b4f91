"""A workspace is a folder that holds exercises/."""

from pathlib import Path

from grader.errors import BadInput
from grader.intake.files import is_source
from grader.intake.naming import lesson_named
from grader.kit.base import Kit

EXERCISES = "exercises"
STATE = ".grade"  # hidden, so that nothing in it is taken for work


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


def _holds_lessons(folder: Path, kit: Kit) -> bool:
    names = (path.name for path in folder.glob("*"))
    return any(is_source(name) and lesson_named(name, kit.ids) for name in names)
