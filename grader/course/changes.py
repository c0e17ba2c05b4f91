"""Say whose marks have changed since the last run, and why. No mark depends on this."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import UNSET, Struct

from grader.course.adjustments import Rule
from grader.course.policy import Stage
from grader.course.pool import Terms
from grader.reports.text import counted, one_line
from grader.result import LearnerResult
from grader.writing import replace_file, update_file

FILE = "changes.txt"
LAST_RUN = ".last-run.json"
LISTED = 20
ATTEMPTS, EARNED = "attempts", "earned"


class Mark(Struct):
    status: str = "no mark"
    score: int | None = None
    max_score: int = 0
    grounds: dict[str, list[str]] = {}
    """What it was made from, each under the words for a change in it."""

    def __str__(self) -> str:
        if self.score is None:
            return self.status.replace("_", " ")
        return f"{self.score}/{self.max_score}"

    @property
    def share(self) -> float:
        return -1 if self.score is None else self.score / (self.max_score or 1)


class Snapshot(Struct):
    terms: dict[str, str] = {}
    marks: dict[str, Mark] = {}

    def add(self, result: LearnerResult, grounds: dict[str, list[str]]) -> None:
        self.marks[result.id] = Mark(result.status, result.score, result.max_score, grounds)


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def grounds_of(stages: list[Stage], rules: list[Rule]) -> dict[str, list[str]]:
    """To be taken before the marks are adjusted."""
    exercises = stages[-1].result.exercises
    written = [one for one in exercises if one.question is not UNSET]
    earned = [(x.score if x.question is UNSET else 0, x.max_score) for x in exercises]
    return {
        ATTEMPTS: [one.attempt for one in stages if one.attempt],
        EARNED: [digest(earned)],
        "an adjustment": [digest(x._replace(reason="")) for x in rules if x.action != "due"],
        "an extension": [digest(x.value) for x in rules if x.action == "due"],
        "the late rule": [str(one.late.percent) for one in stages if one.late.percent],
        "a written mark": [
            str(one.score) for one in written if one.answer and one.score is not None
        ],
    }


def start_snapshot(terms: Terms, ids: list[str]) -> Snapshot:
    parts = terms.parts() | {"the lessons": ids}
    return Snapshot({name: digest(part) for name, part in parts.items()})


def report_changes(now: Snapshot, folder: Path) -> list[str]:
    """Call it last, so that a run that fails leaves its changes for the next one to list."""
    try:
        before = msgspec.json.decode((folder / LAST_RUN).read_bytes(), type=Snapshot)
    except OSError, ValueError, msgspec.DecodeError:
        before = now
    lines = _changes(before, now)
    if lines:
        replace_file(folder / FILE, "".join(f"{line}\n" for line in lines))
    update_file(folder / LAST_RUN, msgspec.json.encode(now, order="sorted"))
    if not lines:
        return []
    more = [f"  {folder / FILE} lists all {len(lines)}."] * bool(lines[LISTED:])
    heading = f"{counted(len(lines), 'mark')} changed since the last run:"
    return [heading, *(f"  {line}" for line in lines[:LISTED]), *more]


def _changes(before: Snapshot, now: Snapshot) -> list[str]:
    """The greatest fall comes first."""
    terms = [name for name, value in now.terms.items() if before.terms.get(name) != value]
    found = []
    for id in before.marks.keys() | now.marks.keys():
        old, new = before.marks.get(id, Mark()), now.marks.get(id, Mark())
        if str(old) != str(new):
            rise = new.share - old.share
            verb = "fell" if rise < 0 and new.status != "excused" else "went"
            line = f"{id} {verb} from {old} to {new}: {', '.join(_causes(old, new, terms))}."
            found.append((verb != "fell", rise, one_line(line)))
    return [line for *_, line in sorted(found)]


def _causes(old: Mark, new: Mark, terms: list[str]) -> list[str]:
    was, now = (set(mark.grounds.get(ATTEMPTS, ())) for mark in (old, new))
    causes = ["a new attempt"] * bool(now - was) + ["an attempt that is gone"] * bool(was - now)
    if not (old.grounds and new.grounds):
        return causes or ["the roster"]
    changed = [name for name, value in new.grounds.items() if old.grounds.get(name) != value]
    causes += [name for name in changed if name not in (ATTEMPTS, EARNED)]
    if EARNED in changed:
        causes += terms
    return causes or terms or ["grading the same work again"]
