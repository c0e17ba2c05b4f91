"""assignment.toml: all that marks depend on, apart from the work and the adjustments."""

import os
import shutil
import sqlite3
import tomllib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from grader.errors import BadInput
from grader.kit.base import Kit
from grader.runners.base import Limits
from grader.writing import replace_file

FILE = "assignment.toml"
STORE = "store.sqlite"
FILES = ("kit", "settings", "roster", "adjustments")
LIMITS = {
    "seconds": "time_limit",
    "budget": "budget",
    "megabytes": "memory_limit",
    "output": "output_limit",
}
HEADING = """\
# What this assignment is marked by. After an edit, run `grade class --out` on this folder.
# Paths start from this folder. Where the settings choose lessons, `lessons` follows them.
# The seed makes the hidden cases, so keep it from learners.
"""
GIT_FILES = {
    ".gitignore": f"""\
# `grade class` makes these again from the rest of the folder.
/{STORE}*
/.lock*
/.last-run.json
/changes.txt
/results.json
/grades.csv
/junit.xml
/report.html
/feedback/
/*-upload.csv
!/handins/**
/handins/**/.*
.*.partial
""",
    ".gitattributes": "# Learners' files stay as they were handed in.\n/handins/** -text\n",
}
Seconds = Annotated[float, Meta(ge=0.1, le=86_400)]


class Assignment(Struct, omit_defaults=True, forbid_unknown_fields=True):
    seed: int | None = None
    lessons: Annotated[list[int | str], Meta(min_length=1)] | None = None
    extra_lessons: list[int | str] = []
    """Added with -l to those that the settings choose."""
    kit: str | None = None
    settings: str | None = None
    roster: str | None = None
    adjustments: str | None = None
    time_limit: Seconds | None = None
    budget: Seconds | None = None
    memory_limit: Annotated[int, Meta(ge=32, le=2**20)] | None = None
    output_limit: Annotated[int, Meta(ge=0, le=10_000)] | None = None

    def limits(self) -> Limits:
        given = {name: getattr(self, key) for name, key in LIMITS.items()}
        return Limits(**{name: value for name, value in given.items() if value is not None})

    def name_file(self, name: str, path: Path, folder: Path) -> None:
        if not path.exists():
            raise BadInput(f"There is no file or folder {path}. Check the path.")
        path = path.parent.resolve() / path.name  # a link within a course stays a link
        try:
            setattr(self, name, Path(os.path.relpath(path, folder.resolve())).as_posix())
        except ValueError:  # on another drive
            setattr(self, name, path.as_posix())

    def file(self, name: str, folder: Path) -> Path | None:
        if (place := getattr(self, name)) is None:
            return None
        if not (path := folder / str(place)).exists():
            raise BadInput(
                f"The {name} of {folder} should be at {place}, which is gone. Give --{name} anew, "
                f"or edit {FILE} if there is one."
            )
        return path

    def choose_lessons(self, kit: Kit, added: list[str], folder: Path) -> list[str]:
        """The settings' lessons, else those written here, with all that -l has added."""
        new = set(kit.select(added)) if added else set()
        try:
            written = {kit.lesson_id(str(name)) for name in self.lessons or () if not kit.course}
            extra = {kit.lesson_id(str(name)) for name in self.extra_lessons}
        except BadInput as error:
            raise BadInput(f"{folder / FILE}: {error}") from error
        if kit.course and (more := new - {*kit.course, *extra}):
            self.extra_lessons = [*self.extra_lessons, *sorted(more)]
        ids = kit.select([*(kit.course or written), *extra, *new])
        if kit.course or written != set(ids):
            self.lessons = list(ids)
        return ids


def read_assignment(folder: Path) -> Assignment:
    try:
        return msgspec.convert(tomllib.loads(_text(folder / FILE)), Assignment)
    except (ValueError, msgspec.ValidationError) as error:
        keys = ", ".join(Assignment.__struct_fields__)
        raise BadInput(f"{folder / FILE} cannot be used: {error}. It may hold {keys}.") from error


def save_assignment(assignment: Assignment, folder: Path) -> None:
    """Only the values that have changed are written, so comments and layout stay."""
    path = folder / FILE
    text = _text(path) if path.exists() else HEADING
    before = tomllib.loads(text)
    values = msgspec.to_builtins(assignment).items()
    if changed := {key: value for key, value in values if before.get(key) != value}:
        import tomlkit

        document = tomlkit.parse(text)
        document.update(changed)
        replace_file(path, tomlkit.dumps(document))


def prepare_for_git(folder: Path) -> None:
    """Lines that an instructor has added or taken out stay so, while our first line is there."""
    for name, ours in GIT_FILES.items():
        there = (folder / name).read_bytes() if (folder / name).exists() else b""
        if ours.partition("\n")[0].encode() not in there:
            replace_file(folder / name, there + b"\n" * bool(there) + ours.encode())


def merge_by_rows(table: Path) -> None:
    """To git, changes to neighbouring rows are a conflict. This makes it keep both sides."""
    attributes = table.with_name(".gitattributes")
    there = attributes.read_bytes() if attributes.exists() else b""
    if table.name.encode() not in there:
        line = f"\n/{table.name} text=auto merge=union\n"
        replace_file(attributes, there.rstrip(b"\n") + line.encode())


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with the run, however that ends."""
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".lock").open("wb").close()
    except OSError as error:
        raise BadInput(
            f"{folder} cannot be written: {error.strerror}. Choose another --out."
        ) from error
    with closing(sqlite3.connect(folder / ".lock", timeout=1)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise BadInput(
                f"Another run is grading into {folder}, or it cannot be locked ({error}). Wait, "
                "or choose another --out."
            ) from error
        try:
            yield
        finally:
            if is_new and os.listdir(folder) == [".lock"]:  # a refused first run leaves nothing
                lock.close()
                shutil.rmtree(folder)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig")
