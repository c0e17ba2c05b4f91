"""Find the kit: the one that was installed, or one named by a flag. Never the work's own."""

import hashlib
from functools import cache
from pathlib import Path

from grader.errors import BadInput
from grader.kit.base import Kit
from grader.kit.live import LiveKit
from grader.kit.settings import apply_settings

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
        from grader.kit.recorded import RecordedKit

        kit = RecordedKit(root)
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
    paths = (path for path in PACKAGE.rglob("*.py") if PACKAGE / "builtin" not in path.parents)
    texts = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)
    return hashlib.sha256(b"".join(texts)).digest()


def live(kit: Kit, task: str) -> LiveKit:
    if not isinstance(kit, LiveKit):
        raise BadInput(f"{task} needs the reference solutions, which are not in this copy.")
    return kit
