"""Read an output folder of release 0.1.0, which kept marks and no work. Nothing here writes."""

import json
import shutil
import sqlite3
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec

from grader.course.assignment import FILES, LIMITS, STORE, Assignment
from grader.course.handins import Stored
from grader.errors import BadInput
from grader.result import LearnerResult, LessonResult, Results, total

FACTS = ("name", "platform", "late", "group")
DAMAGE = (OSError, sqlite3.Error, ValueError, TypeError, msgspec.DecodeError)


class OldResults(Results):
    adjustments_file: dict[str, str] | None = None


class OldFolder(NamedTuple):
    assignment: Assignment
    attempts: list[Stored]
    reported: list[str]
    """The lessons of its last finished run."""
    has_options: bool


def read_old_folder(folder: Path) -> OldFolder | None:
    """The store knows of an interrupted run. results.json makes up for what the store has lost."""
    kept, marks = _read_store(folder)
    results = None
    with suppress(*DAMAGE):
        results = msgspec.json.decode((folder / "results.json").read_bytes(), type=OldResults)
    if not results and "seed" not in kept:
        for path in (folder / "grades.csv", folder / "results.json"):
            if path.exists():
                raise BadInput(
                    f"{path} was not written by grade, and would be replaced. Move it, or choose "
                    "another --out."
                )
        return None
    facts, reported = kept.get("learners", {}), []
    for learner in results.learners if results else ():
        _undo_adjustments(learner)
        marks[learner.id] = {one.id: one for one in learner.lessons} | marks[learner.id]
        reported = [lesson.id for lesson in learner.lessons]
        if learner.status != "missing" or "options" not in kept:  # else the roster has their row
            facts.setdefault(learner.id, {name: getattr(learner, name) for name in FACTS})
    lessons = {id for own in marks.values() for id in own}
    assignment = Assignment(kept.get("seed", results and results.seed), [*sorted(lessons)] or None)
    options = kept.get("options", {})
    if "options" not in kept and results and results.adjustments_file:
        place = results.adjustments_file["path"]
        options = {} if place == "adjustments.csv" else {"adjustments": place}
    for name, value in options.items():
        if name not in FILES:
            setattr(assignment, LIMITS[name], value)
        elif found := _near(value, folder):
            assignment.name_file(name, found, folder)
        else:
            setattr(assignment, name, value)
    attempts = []
    for id in sorted({*facts, *marks}):
        handed_in = [lesson for _, lesson in sorted(marks[id].items()) if lesson.handed_in]
        known = {key: value for key, value in facts.get(id, {}).items() if key != "doubts"}
        if known.get("group"):  # a member's id is the roster's, and not the platform's
            known["platform"] = ""
        if handed_in or known:
            attempts.append(Stored(id, **known, marks=handed_in))
    return OldFolder(assignment, attempts, reported, "options" in kept)


def _read_store(folder: Path) -> tuple[dict[str, Any], dict[str, dict[str, LessonResult]]]:
    kept: dict[str, Any] = {}
    marks: dict[str, dict[str, LessonResult]] = defaultdict(dict)
    if not (folder / STORE).is_file():
        return kept, marks
    with TemporaryDirectory() as scratch:  # opening the store itself would change it
        for path in folder.glob(f"{STORE}*"):
            shutil.copyfile(path, Path(scratch, path.name))
        with closing(sqlite3.connect(Path(scratch, STORE))) as store:
            with suppress(*DAMAGE):
                for name, value in store.execute("SELECT name, value FROM settings"):
                    if name in ("seed", "options", "learners"):
                        kept[name] = json.loads(value)
            with suppress(*DAMAGE):
                for id, record in store.execute("SELECT learner, record FROM results"):
                    lesson = msgspec.json.decode(record, type=LessonResult)
                    marks[id][lesson.id] = lesson
    return kept, marks


def _undo_adjustments(learner: LearnerResult) -> None:
    """So that none is made twice."""
    before = {one.what: one.before for one in reversed(learner.adjustments)}
    for lesson in learner.lessons:
        for exercise in lesson.exercises:
            exercise.score = before.get(f"{lesson.id}.{exercise.name}", exercise.score)
            exercise.status = "ungraded" if exercise.score is None else exercise.status
        lesson.score = total([exercise.score for exercise in lesson.exercises])


def _near(place: str, folder: Path) -> Path | None:
    """Paths were absolute. A course that was moved or cloned should read its own copy."""
    folder = folder.resolve()
    original, parts = folder / place, PureWindowsPath(place).parts[1:]
    nearby = (
        above.joinpath(*parts[start:])
        for above in (folder, *folder.parents)
        for start in range(len(parts))
    )
    if not original.exists():
        return next((path for path in nearby if path.exists()), None)
    if original.is_relative_to(folder):
        return original
    return next((x for x in nearby if x.exists() and _content(x) == _content(original)), original)


def _content(path: Path) -> list[bytes]:
    files = sorted(path.glob("*/**/*.py")) if path.is_dir() else [path]
    return [file.read_bytes().replace(b"\r\n", b"\n") for file in files]
