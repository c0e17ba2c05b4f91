"""Keeps each result as it finishes, so that an interrupted run loses nothing."""

from __future__ import annotations

import json
import secrets
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from grader.errors import BadInput
from grader.intake.handins import HandIn
from grader.result import LearnerResult, LessonResult, Results, total

FILE = "store.sqlite"
SET_UP = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE IF NOT EXISTS results (
        learner TEXT, lesson TEXT, fingerprint TEXT, record BLOB, PRIMARY KEY (learner, lesson)
    );
    COMMIT;
"""
FACTS = ("name", "platform", "late", "group", "doubts")
"""What a learner's result takes from their hand-in."""
LESSON = msgspec.json.Decoder(LessonResult)


class Stored(NamedTuple):
    fingerprint: str
    """Of everything that the result depends on."""
    result: LessonResult


class Store:
    def __init__(self, folder: Path) -> None:
        earlier = None if (folder / FILE).exists() else _earlier_results(folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(folder / FILE, timeout=1)
            self._database.executescript(SET_UP)
            if earlier:
                self._take_over(earlier)
        except OSError as error:
            raise BadInput(
                f"{folder} cannot be written: {error.strerror}. Choose another --out."
            ) from error
        except sqlite3.Error as error:
            raise BadInput(_explain(error, folder)) from error

    def seed(self, given: int | None) -> int:
        """The seed that was given, else the one in use here, else a new one."""
        kept = self.remember("seed", None if given is None else str(given))
        # 53 bits: the most that every reader of JSON keeps whole.
        return self.seed(secrets.randbits(53)) if kept is None else int(kept)

    def remember(self, name: str, value: str | None) -> str | None:
        """Keep a value for later runs. With none, return the one that was kept."""
        with self._database:
            if value is not None:
                self._database.execute("REPLACE INTO settings VALUES (?, ?)", [name, value])
            kept = self._database.execute("SELECT value FROM settings WHERE name = ?", [name])
            return next((str(value) for [value] in kept), None)

    def facts(self) -> dict[str, dict[str, Any]]:
        """What is known of each learner who has handed something in, by their id."""
        return dict(json.loads(self.remember("learners", None) or "{}"))

    def keep_facts(self, learners: Iterable[HandIn | LearnerResult], names: Sequence[str]) -> None:
        new = {one.id: {name: getattr(one, name) for name in names} for one in learners}
        self.remember("learners", json.dumps(self.facts() | new))

    def lessons(self) -> set[str]:
        return {id for [id] in self._database.execute("SELECT DISTINCT lesson FROM results")}

    def learners(self) -> set[str]:
        return {id for [id] in self._database.execute("SELECT DISTINCT learner FROM results")}

    def load(self, learner: str) -> dict[str, Stored]:
        query = "SELECT lesson, fingerprint, record FROM results WHERE learner = ?"
        rows = self._database.execute(query, [learner])
        return {id: Stored(fingerprint, LESSON.decode(record)) for id, fingerprint, record in rows}

    def save(self, learner: str, lessons: Iterable[Stored]) -> None:
        rows = [(learner, one.id, mark, msgspec.json.encode(one)) for mark, one in lessons]
        with self._database:
            self._database.executemany("REPLACE INTO results VALUES (?, ?, ?, ?)", rows)

    def close(self) -> None:
        self._database.close()

    def _take_over(self, earlier: Results) -> None:
        self.seed(earlier.seed)
        for learner in earlier.learners:
            _undo_adjustments(learner)
            self.save(learner.id, [Stored("", lesson) for lesson in learner.lessons])
        self.keep_facts([one for one in earlier.learners if one.status != "missing"], FACTS)


def _undo_adjustments(learner: LearnerResult) -> None:
    """So that none is made twice."""
    before = {one.what: one.before for one in reversed(learner.adjustments)}
    for lesson in learner.lessons:
        for exercise in lesson.exercises:
            exercise.score = before.get(f"{lesson.id}.{exercise.name}", exercise.score)
            exercise.status = "ungraded" if exercise.score is None else exercise.status
        lesson.score = total([exercise.score for exercise in lesson.exercises])


def _earlier_results(folder: Path) -> Results | None:
    """With no store here, outputs are either ours, to carry on from, or not ours to replace."""
    present = [name for name in ("results.json", "grades.csv") if (folder / name).is_file()]
    if not present:
        return None
    try:
        return msgspec.json.decode((folder / "results.json").read_bytes(), type=Results)
    except (OSError, msgspec.DecodeError) as error:
        raise BadInput(
            f"{folder / present[0]} was not written by grade, and would be replaced. "
            "Move it, or choose another --out."
        ) from error


def _explain(error: sqlite3.Error, folder: Path) -> str:
    if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
        return f"Another run is grading into {folder}. Wait for it, or choose another --out."
    if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
        return (
            f"{folder / FILE} is damaged. Delete it to carry on from results.json, and give "
            "every option again, since it held them."
        )
    return f"{folder} cannot be written: {error}. Choose another --out."
