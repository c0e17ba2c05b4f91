"""List the files of a folder that could be a learner's work. No link is followed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.intake.clutter import is_environment, is_litter, is_other_folder

MAX_DEPTH = 20
MAX_FILES = 500
LINK = "is a link, and links are not followed. Hand in the file itself"


class Refused(Exception):
    """A whole submission cannot be read. The message is a sentence."""


class Unreadable(Exception):
    """One file cannot be read. The message follows the file's name: "is empty"."""


class File(NamedTuple):
    path: str
    """From the top of the submission, with forward slashes."""
    read: Callable[[int], bytes]
    """Returns up to this many bytes."""
    stamp: object = None
    """Differs once the file has been saved again."""


def is_source(name: str) -> bool:
    return name.lower().endswith((".py", ".py.txt"))


def as_text(name: str) -> str:
    """A name on disk may be any bytes. A record holds only text."""
    return name.encode(errors="replace").decode()


def files_at(path: Path) -> list[File]:
    """The source files in a folder, or the one file that was named."""
    if not path.is_dir():
        return [File(as_text(path.name), partial(_read, str(path)))]
    found = []
    for file in _walk(str(path), "", 0):
        found.append(file)
        if len(found) > MAX_FILES:
            raise Refused(f"It holds more than {MAX_FILES} source files. Hand in only the lessons.")
    return found


def _walk(folder: str, prefix: str, depth: int) -> Iterator[File]:
    if depth > MAX_DEPTH:
        raise Refused(f"Its folders are nested more than {MAX_DEPTH} deep.")
    try:
        entries = {entry.name: entry for entry in os.scandir(folder)}
    except OSError as error:
        raise Refused(f"The folder {prefix or '.'} cannot be read: {error.strerror}.") from error
    if depth and is_environment(entries):
        return
    for name, entry in sorted(entries.items()):
        path = prefix + as_text(name)
        if is_litter(name):
            continue
        if entry.is_dir(follow_symlinks=False):
            if not is_other_folder(name, entries):
                yield from _walk(entry.path, f"{path}/", depth + 1)
        elif entry.is_symlink() and (is_source(name) or name == "exercises"):
            yield File(path, partial(refuse, LINK))
        elif is_source(name) and entry.is_file():
            yield File(path, partial(_read, entry.path), _stamp(entry))


def _stamp(entry: os.DirEntry[str]) -> object:
    try:
        status = entry.stat()
    except OSError:  # an editor is replacing it
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def refuse(reason: str, limit: int) -> bytes:
    raise Unreadable(reason)


def _read(path: str, limit: int) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(min(limit, os.fstat(file.fileno()).st_size))
    except OSError as error:
        raise Unreadable(f"cannot be opened: {error.strerror}") from error
