"""Bring a handout's folder up to a new build, so that `git pull` never meets a learner's edit.

Only grader/ and our parts of pyproject.toml are ever rewritten. Any other file is written once.
"""

import re
import tomllib
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from msgspec import Struct

from grader.errors import BadInput
from grader.kit.recorded import COURSE, FOLDER
from grader.publish.bundles import KIT, package_name
from grader.writing import update_file

LEDGER = Path("grader", "handout.json")


class Ledger(Struct):
    """What the folder has been given so far."""

    lessons: dict[str, dict[str, Any]] = {}
    """Each with the settings under which it was handed out."""
    counted: list[str] = []
    given: list[str] = []
    notebooks: bool = False
    own_kit: bool = False
    """Whether its lessons come from another kit than the built-in one."""
    files: list[str] = []
    """Ours in grader/. No other is ever deleted."""


def read_ledger(folder: Path) -> Ledger:
    if (folder / LEDGER).is_file():
        try:
            return msgspec.json.decode((folder / LEDGER).read_bytes(), type=Ledger)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise BadInput(f"{folder / LEDGER} is damaged. Restore it from git.") from error
    if ids := sorted(path.stem for path in (folder / KIT / FOLDER).glob("*.pickle")):  # of 0.1.0
        made = r"/(builtin|templates)/|/LICENSE$|\.(py|js|css)$"
        files = [name for name in _names(folder, "grader/**/*") if re.search(made, name)]
        notebooks = all((folder / "exercises" / f"{id}.ipynb").exists() for id in ids)
        return Ledger({id: {} for id in ids}, ids, [], notebooks, files=files)
    others = (name for name in _names(folder, "**/*") if not re.search(r"^\.git/|\.partial$", name))
    if folder.is_file() or any(others):
        raise BadInput(
            f"{folder} holds something that is not a handout, so nothing was written. "
            "Name a new folder."
        )
    return Ledger()


def issue(build: Path, folder: Path, earlier: Ledger, ledger: Ledger) -> bool:
    """Return whether learners must install again. If it is interrupted, the next run finishes."""
    project, reinstall = _project(build / "pyproject.toml", folder / "pyproject.toml")
    ledger.files = _names(build, "grader/**/*")
    ours = sorted({*earlier.files, *ledger.files})
    _keep(msgspec.structs.replace(earlier, files=ours), folder)
    stems = {path.stem for path in folder.glob("exercises/*")}
    for name in _names(build, "**/*"):
        lesson = Path(name).stem if Path(name).stem in ledger.lessons else None
        is_new = lesson not in {*earlier.lessons, *stems} if lesson else not earlier.lessons
        if is_new and name not in ours and not (folder / name).exists():
            update_file(folder / name, (build / name).read_bytes())
    for name in sorted(ledger.files, key=lambda name: name.endswith(COURSE)):
        content, path = (build / name).read_bytes(), folder / name
        if not path.is_file() or path.read_bytes() != content.replace(b"\n", b"\r\n"):  # git's
            update_file(path, content)
    if project:
        update_file(folder / "pyproject.toml", project)
    for name in set(ours).difference(ledger.files).intersection(_names(folder, "grader/**/*")):
        (folder / name).unlink()
    for path in sorted(folder.glob("grader/**/"), reverse=True):
        with suppress(OSError):  # it is not empty
            path.rmdir()
    _keep(ledger, folder)
    return reinstall


def _keep(ledger: Ledger, folder: Path) -> None:
    update_file(folder / LEDGER, msgspec.json.format(msgspec.json.encode(ledger)) + b"\n")


def _names(folder: Path, pattern: str) -> list[str]:
    paths = (path for path in folder.glob(pattern) if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _project(built: Path, path: Path) -> tuple[str, bool]:
    """The file with our parts renewed, if they change, and whether that needs a new install."""
    if not path.exists():
        return built.read_text("utf-8"), False
    new = tomllib.loads(built.read_text("utf-8"))
    try:
        merged: Any = tomlkit.parse(path.read_text("utf-8-sig"))
        old = merged.unwrap()
        had, hatch = old["project"]["dependencies"], old["tool"]["hatch"]
    except (ValueError, KeyError) as error:
        cause = f"it lacks {error}" if type(error) is KeyError else error
        raise BadInput(f"{path} cannot be used: {cause}. Mend it, or delete it.") from error
    known = {*map(package_name, metadata.requires("lmkata") or []), "tqdm"}  # which 0.1.0 needed
    needed = new["project"]["dependencies"]
    new["project"]["dependencies"] = needed + [x for x in had if package_name(x) not in known]
    new["project"]["optional-dependencies"] = (
        old["project"].get("optional-dependencies", {}) | new["project"]["optional-dependencies"]
    )
    for key in ("version", "dependencies", "optional-dependencies"):
        if old["project"].get(key) != new["project"][key]:
            merged["project"][key] = new["project"][key]
    if is_frozen := hatch.get("build") != new["tool"]["hatch"]["build"]:
        merged["tool"]["hatch"]["build"] = new["tool"]["hatch"]["build"]
    text = "" if merged.unwrap() == old else tomlkit.dumps(merged)
    return text, is_frozen or not {*needed} <= {*had}
