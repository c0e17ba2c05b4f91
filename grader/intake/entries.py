"""A folder on disk and a folder in a zip, seen in the same way. Nothing is ever unpacked."""

import io
import os
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

MAX_ENTRIES = 200_000
MAX_LIST = 48 * 2**20  # bytes of the list of entries, which zipfile reads in one go
MAX_INNER_ZIP = 2**30
MAX_NAME_PARTS = 100
MAX_NAME = 255  # as on a disk. Patterns can then take no time over a name
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
OUTSIDE = ".."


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
            return open(self._place, "rb", buffering=0)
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


class InZip(Entry):
    def __init__(self, name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo | None) -> None:
        self.name = name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 41]}~{name[-40:]}"
        self.is_dir = info is None
        self.is_link = bool(info and stat.S_ISLNK(info.external_attr >> 16))
        self.packed_size = info.file_size if info else 0
        self._archive = archive
        self._info = info
        self._files: list[InZip] = []
        self._folders: dict[str, InZip] = {}

    def add(self, folders: list[str], file: InZip) -> None:
        parent = self
        for name in folders:
            if name not in parent._folders:
                parent._folders[name] = InZip(name, self._archive, None)
            parent = parent._folders[name]
        if file.name:
            parent._files.append(file)

    def children(self) -> list[Entry]:
        return sorted([*self._folders.values(), *self._files], key=lambda entry: entry.name)

    def open(self) -> IO[bytes]:
        require_size(self.packed_size or 0, MAX_INNER_ZIP)
        copy = SpooledTemporaryFile(2**20)  # noqa: SIM115 (the caller closes it)
        with self._opened() as file:
            shutil.copyfileobj(file, copy)
        return copy

    def read(self, limit: int) -> bytes:
        require_size(self.packed_size or 0, limit)
        with self._opened() as file:
            return file.read(self.packed_size or 1)

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        assert self._info
        if self._info.flag_bits & 1:
            raise Unreadable("is protected by a password. Zip it again without one")
        # zipfile puts no bound on what the other methods unpack to.
        if self._info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("is packed by an unusual method. Make an ordinary zip")
        try:
            with self._archive.open(self._info) as file:
                yield file
        except DAMAGE as error:
            raise Unreadable("is damaged inside its zip. Zip it again") from error


class _Bounded(io.BufferedReader):
    """Refuses a huge list of entries before it is read."""

    listing = True

    def read(self, size: int | None = -1) -> bytes:
        if self.listing and (size or 0) > MAX_LIST:
            raise _too_many()
        return super().read(size)


def open_zip(entry: Entry) -> Entry:
    """The zip stays open for as long as any of its entries is in use."""
    file: Any = entry.open()
    try:
        archive = zipfile.ZipFile(bounded := _Bounded(file))
    except DAMAGE as error:
        raise Unreadable("is not a zip, or was cut off. Zip it again") from error
    bounded.listing = False
    if len(archive.infolist()) > MAX_ENTRIES:
        raise _too_many()
    top = InZip(entry.name, archive, None)
    for info in archive.infolist():
        # Some Windows tools write backslashes. A name that starts at a root leads outside too.
        path = re.sub(r"^(/|[A-Za-z]:)", f"{OUTSIDE}/", _name_in(info).replace("\\", "/"))
        *folders, name = path.split("/", MAX_NAME_PARTS)
        top.add([part for part in folders if part not in ("", ".")], InZip(name, archive, info))
    return top


def _name_in(info: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without the flag that says so."""
    if not info.flag_bits & 0x800 and not info.filename.isascii():
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return as_text(info.filename)


def _too_many() -> Refused:
    return Refused(f"Its zip has more than {MAX_ENTRIES:,} entries. Zip only the lessons.")
