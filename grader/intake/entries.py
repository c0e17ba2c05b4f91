"""A folder on disk and a folder in a zip, seen in the same way. Nothing is ever unpacked."""

from __future__ import annotations

import os
from pathlib import Path
from typing import IO


class Refused(Exception):
    """A whole submission cannot be read. The message is a sentence."""


class Unreadable(Exception):
    """One file cannot be read. The message follows the file's name: "is empty"."""


class Entry:
    name: str
    path: str = ""
    """From the top of what was handed in, with forward slashes."""
    is_dir: bool = False
    is_link: bool = False
    packed_size: int | None = None
    """For an entry of a zip, what it would unpack to."""

    def at(self, path: str) -> Entry:
        self.path = path
        return self

    def children(self) -> list[Entry]:
        return []

    def open(self) -> IO[bytes]:
        raise NotImplementedError

    def read(self, limit: int) -> bytes:
        """Raise Unreadable if it is larger than the limit."""
        with self.open() as file:
            require_size(os.fstat(file.fileno()).st_size, limit)
            return file.read()

    def stamp(self) -> object:
        """Differs once the file has been saved again."""
        return None


class Unread(Entry):
    """A file of which only the path is known, and why it cannot be read."""

    def __init__(self, path: str, reason: str) -> None:
        self.name, self.path, self._reason = path.rpartition("/")[2], path, reason

    def open(self) -> IO[bytes]:
        raise Unreadable(self._reason)


class OnDisk(Entry):
    def __init__(self, place: Path | os.DirEntry[str]) -> None:
        """A path that the user gave is followed. A link found inside a folder is not."""
        self._place = place
        self.name = as_text(place.resolve().name if isinstance(place, Path) else place.name)
        self.is_link = not isinstance(place, Path) and place.is_symlink()
        self.is_dir = not self.is_link and place.is_dir()

    def children(self) -> list[Entry]:
        try:
            found = sorted(os.scandir(self._place), key=lambda entry: entry.name)
        except OSError as error:
            raise Refused(f"The folder {self.name} cannot be read: {error.strerror}.") from error
        return [OnDisk(entry) for entry in found]

    def open(self) -> IO[bytes]:
        if self.is_link:
            raise Unreadable("is a link, and links are not followed. Hand in the file itself")
        try:
            if not self._place.is_file():  # opening a pipe would wait for ever
                raise Unreadable("is not an ordinary file")
            return open(self._place, "rb")
        except OSError as error:
            raise Unreadable(f"cannot be opened: {error.strerror}") from error

    def stamp(self) -> object:
        try:
            status = self._place.stat()
        except OSError:  # an editor is replacing it
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino


def require_size(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable(f"is larger than the {limit // 2**20} MB allowed")


def as_text(name: str) -> str:
    """A name on disk may be any bytes. A record holds only text."""
    return name if name.isascii() else name.encode(errors="replace").decode()
