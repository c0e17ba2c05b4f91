"""Keeps results and pages under a digest of all they depend on. Losing it costs only time."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.judge.earlier import Dependencies
from grader.kit.base import Kit
from grader.result import LessonResult
from grader.submission import Submission

SET_UP = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = MEMORY;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, record BLOB, checksum BLOB);
"""
MOST_UNSAVED = 200
LESSON = msgspec.json.Decoder(LessonResult)


class Cache:
    """`terms` sums up what results depend on apart from the work. With no file, it is in memory."""

    def __init__(self, kit: Kit, terms: bytes = b"", file: Path | None = None) -> None:
        self._kit, self._terms, self._file = kit, terms, file
        self._damaged = False
        self._unsaved: dict[bytes, bytes] = {}
        self._database = sqlite3.connect(":memory:")
        try:
            self._open()
        except sqlite3.Error, ValueError:
            self._discard()
            self._open()

    def keys(self, submission: Submission, ids: Sequence[str]) -> dict[str, bytes]:
        def digest(name: str) -> bytes:
            file = submission.modules.get(name), submission.unusable.get(name)
            return _digest(msgspec.msgpack.encode((name, file)))

        needs = dict(zip(ids, map(Dependencies(submission, self._kit).of, ids)))
        digests = {name: digest(name) for name in {name for x in needs.values() for name in x}}
        return {id: _digest(self._terms, *map(digests.__getitem__, needs[id])) for id in ids}

    def get(self, key: bytes) -> LessonResult | None:
        return LESSON.decode(record) if (record := self._read(key)) else None

    def put(self, keys: dict[str, bytes], lessons: Iterable[LessonResult]) -> None:
        """What was left ungraded is not kept, so that it is tried again."""
        self._unsaved |= {
            keys[x.id]: msgspec.json.encode(x) for x in lessons if x.score is not None
        }
        self._save()

    def view(self, render: Callable[..., str], *data: object) -> bytes:
        """What a function of the reports makes of this data."""
        key = _digest(self._terms, render.__name__.encode(), msgspec.msgpack.encode(data))
        if (text := self._read(key)) is None:
            text = self._unsaved[key] = render(*data).encode()
        if len(self._unsaved) > MOST_UNSAVED:
            self._save()
        return text

    def close(self) -> None:
        self._save()
        self._database.close()
        if self._damaged:
            self._discard()

    def _read(self, key: bytes) -> bytes | None:
        query = "SELECT record, checksum FROM kept WHERE key = ?"
        try:
            for record, checksum in self._database.execute(query, [key]):
                if checksum == _digest(key, record):
                    return bytes(record)
        except sqlite3.Error, ValueError, TypeError:
            self._damaged = True
        return None

    def _save(self) -> None:
        rows = [(key, record, _digest(key, record)) for key, record in self._unsaved.items()]
        self._unsaved.clear()
        try:
            with self._database:
                self._database.executemany("REPLACE INTO kept VALUES (?, ?, ?)", rows)
        except sqlite3.Error, ValueError:
            self._damaged = True

    def _open(self) -> None:
        self._database.close()
        self._database = sqlite3.connect(self._file or ":memory:")
        self._database.executescript(SET_UP)

    def _discard(self) -> None:
        self._database.close()
        if self._file:
            with suppress(OSError):
                self._file.unlink()
            self._file = None if self._file.exists() else self._file


def _digest(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()
