"""Read a zip as a folder."""

from __future__ import annotations

import io
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from grader.intake.entries import Entry, Refused, Unreadable, as_text, require_size

MAX_ENTRIES = 200_000
MAX_LIST = 48 * 2**20  # bytes of the list of entries, which zipfile reads in one go
MAX_INNER_ZIP = 2**30
MAX_NAME_PARTS = 100
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
OUTSIDE = ".."


class InZip(Entry):
    def __init__(self, name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo | None) -> None:
        self.name = name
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
        path = re.sub(r"^(/|[A-Za-z]:)", f"{OUTSIDE}/", as_text(info.filename).replace("\\", "/"))
        *folders, name = path.split("/", MAX_NAME_PARTS)
        top.add([part for part in folders if part not in ("", ".")], InZip(name, archive, info))
    return top


def _too_many() -> Refused:
    return Refused(f"Its zip has more than {MAX_ENTRIES:,} entries. Zip only the lessons.")
