"""Find the kit: the one that was installed, or one named by a flag. Never the work's own."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from grader.errors import BadInput
from grader.kit.base import Kit
from grader.kit.deadline import LateRule
from grader.kit.live import LiveKit
from grader.kit.questions import give_points

PACKAGE = Path(__file__).resolve().parents[1]
KIT_FOLDERS = ("corpora", "solutions", "tests/lessons")


def builtin_root() -> Path:
    """A wheel carries the kit inside the package. A checkout has it beside the package."""
    packaged = PACKAGE / "builtin"
    return packaged if packaged.is_dir() else PACKAGE.parent


def open_kit(root: Path | None = None, settings: str = "") -> Kit:
    root = (root or builtin_root()).resolve()
    kit: Kit
    if (root / "recorded").is_dir():
        from grader.kit.recorded import RecordedKit, SolvedKit

        kit = SolvedKit(root) if (root / "solutions").is_dir() else RecordedKit(root)
    else:
        kit = LiveKit(root)
    if not kit.ids or (isinstance(kit, LiveKit) and not (root / "tests" / "lessons").is_dir()):
        raise BadInput(
            f"{root} is not a kit. Give --kit a folder that holds solutions/ and tests/lessons/."
        )
    if settings:
        apply_settings(kit, settings)
    return kit


def kit_files(root: Path) -> list[Path]:
    """All that grading reads of a kit."""
    paths = (path for folder in KIT_FOLDERS for path in sorted((root / folder).rglob("*")))
    return [path for path in paths if path.is_file() and path.suffix != ".pyc"]


@cache
def code_digest() -> bytes:
    """Sum up the engine's own code, wherever and on whichever system it is installed."""
    files = [*PACKAGE.rglob("*.py"), *PACKAGE.glob("reports/templates/*.*")]
    paths = (path for path in files if PACKAGE / "builtin" not in path.parents)
    texts = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)
    return hashlib.sha256(b"".join(texts)).digest()


def live(kit: Kit, task: str) -> LiveKit:
    """For the tools of authors and instructors, which read a kit's own files."""
    if not isinstance(kit, LiveKit):
        raise BadInput(f"{task} needs the reference solutions, which are not in this copy.")
    return kit


Worth = Annotated[int, Meta(ge=0, le=10**6)]


class Settings(Struct, forbid_unknown_fields=True):
    lessons: Annotated[list[int | str], Meta(min_length=1)] | None = None
    given: list[int | str] | bool = False
    points: dict[str, Worth] = {}
    questions: dict[str, Worth | dict[str, Worth]] = {}
    late: LateRule | None = None


def read_settings(path: Path | None) -> str:
    """As text, which can be sent to other judges and be part of a fingerprint."""
    try:
        return path.read_text(encoding="utf-8-sig") if path else ""
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from error


def apply_settings(kit: Kit, text: str) -> None:
    try:
        settings = msgspec.toml.decode(text, type=Settings)
    except msgspec.DecodeError as error:
        raise BadInput(
            f"The settings cannot be used{_line_of(str(error), text)}: {error}. They may hold "
            "`lessons = [3, 4]`, `given = [2]` or `given = true`, whole numbers under [points], "
            '[questions] and [late], and `due = "2027-01-15 23:59"` under [late].'
        ) from error
    if settings.lessons:
        kit.course = kit.select([str(name) for name in settings.lessons])
    if settings.given is True:
        kit.gives_earlier = True
    elif settings.given:
        kit.given = kit.select([str(name) for name in settings.given])
    if not kit.select(None):
        raise BadInput("The settings give every lesson, so none would count. Shorten `given`.")
    if kit.course:
        given_with(kit, kit.course)
    if "default" in settings.points:
        for exercise in (one for id in kit.ids for one in kit.lesson(id).exercises):
            exercise.points = settings.points["default"]
    for name in sorted(settings.points.keys() - {"default"}):
        kit.exercise(name).points = settings.points[name]
    give_points(kit, settings.questions)
    kit.late = settings.late
    kit.settings = text


def _line_of(error: str, text: str) -> str:
    """msgspec names the key that is at fault, or else its table, and never the line."""
    keys = re.findall(r"^`(\w+)`|field `(\w+)`|(\w+)(?:\[[\d.]+\])*`$", error)
    for key in map("".join, keys):
        if found := re.search(rf"(?m)^[ \t\[]*{key}[ \t]*[=\]]", text):
            return f", at line {len(text[: found.end()].splitlines())}"
    return ""


def given_with(kit: Kit, counted: list[str]) -> list[str]:
    """The lessons that are handed out solved where these count. None may be both."""
    given = set(kit.given)
    if kit.gives_earlier:
        course = kit.course or counted
        given |= built_on(kit, course) - set(course)
    if both := given.intersection(counted):
        raise BadInput(
            f"{min(both)} cannot count, because `given` in the settings hands it out solved. "
            "Take it out of `given`, or out of the lessons that count."
        )
    if kit.gives_earlier:
        given = {*kit.given, *built_on(kit, counted)} - {*counted, *(kit.course or ())}
    return [id for id in kit.ids if id in given]


def built_on(kit: Kit, ids: list[str]) -> set[str]:
    """These lessons, and all that they build on."""
    found = list(ids)
    for id in found:
        found += {kit.lesson_id(name) for name in kit.lesson(id).builds_on}.difference(found)
    return set(found)
