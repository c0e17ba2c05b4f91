"""Fill in a gradebook that was downloaded from Canvas or Moodle."""

from __future__ import annotations

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

from grader.errors import BadInput
from grader.intake.tables import Table, as_key, read_table
from grader.kit.base import find_lesson
from grader.reports.tables import as_cell
from grader.result import TOTAL, LearnerResult, Results, learner_result

CANVAS_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)")
FREE_TEXT = {"student", "firstname", "lastname", "full name", "online text"}


class Gradebook(NamedTuple):
    table: Table
    grade: int
    """The position of the column to fill in."""
    preamble: list[list[str]]
    rows: list[Row]


class Row(NamedTuple):
    cells: list[str]
    ids: list[str]
    """The platform's own id first."""
    maximum: str


class Filled(NamedTuple):
    content: bytes
    written: int
    left_out: list[str]


def read_canvas(path: Path, column: str | None) -> Gradebook:
    table = read_table(path, {"id", "section"}.issubset, "Student, ID and Section, as Canvas gives")
    assignments = {
        at: found
        for at, title in enumerate(table.header)
        if (found := CANVAS_ASSIGNMENT.fullmatch(title.strip()))
    }
    wanted = [
        at for at, found in assignments.items() if column in (None, found[0], *found.groups())
    ]
    if len(wanted) != 1:
        titles = "; ".join(found[0] for found in assignments.values()) or "none, so create it first"
        raise BadInput(f"Name one assignment with --column. {path} has: {titles}.")
    [grade] = wanted
    student = table.column("student") or 0
    points = [row for _, row in table.rows if as_key(row[student]) == "points possible"]
    if not points:
        raise BadInput(f"{path} has no row of Points Possible. Export it from Canvas again.")
    keys = [table.column(name) for name in ("id", "sis user id", "sis login id")]
    rows = [Row(row, _cells(row, keys), points[0][grade]) for _, row in table.rows]
    return Gradebook(table, grade, points, rows)


def read_moodle(path: Path, column: str | None) -> Gradebook:
    """Its headers follow the site's language. The id comes first, the maximum after the grade."""
    name = as_key(column or "grade")
    wanted = f"{column or 'Grade'}. If it is in another language, name that column with --column"
    table = read_table(path, lambda cells: name in cells, wanted)
    grade = table.column(name) or 0
    keys = [table.column(name) for name in ("id number", "username", "email address")]
    id, maximum = table.column("identifier") or 0, table.column("maximum grade") or grade + 1
    rows = [
        Row(row, [re.sub(r"\D", "", row[id]), *_cells(row, keys)], [*row, ""][maximum])
        for _, row in table.rows
    ]
    return Gradebook(table, grade, [], rows)


def for_lessons(results: Results, names: list[str] | None) -> list[LearnerResult]:
    """Each learner's total over the named lessons, or over all."""
    ids = [lesson.id for lesson in results.learners[0].lessons]
    wanted = {find_lesson(name, ids) for name in names or ids}
    if len(wanted) == len(ids):
        return results.learners
    for learner in results.learners:
        if any(adjustment.what == TOTAL for adjustment in learner.adjustments):
            raise BadInput(
                f"The total of {learner.id} is adjusted, and cannot be split among lessons. "
                "Adjust a lesson in its place."
            )
        lessons = [lesson for lesson in learner.lessons if lesson.id in wanted]
        adjusted = {
            one.what.partition(".")[0] for one in learner.adjustments if one.after is not None
        }
        handed_in = any(lesson.file or lesson.id in adjusted for lesson in lessons)
        part = learner_result(learner.id, lessons, [], handed_in)
        for field in ("lessons", "status", "score", "max_score"):
            setattr(learner, field, getattr(part, field))
    return results.learners


def fill(book: Gradebook, learners: list[LearnerResult], platform: str) -> Filled:
    """Only those with a total get a row, so no grade in the gradebook is ever blanked."""
    written: dict[int, list[str]] = {}
    left_out = []
    for learner, places in zip(learners, _places(book, learners, platform)):
        if learner.score is None:
            left_out.append(f"{learner.id} ({learner.status.replace('_', ' ')})")
        elif len(places) != 1 or places[0] in written:
            left_out.append(f"{learner.id} (no row of their own in the gradebook)")
        elif (row := book.rows[places[0]]).cells[book.grade].strip().upper() == "EX":
            left_out.append(f"{learner.id} (excused)")
        else:
            named = zip(book.table.header, row.cells)
            cells = [as_cell(cell) if as_key(name) in FREE_TEXT else cell for name, cell in named]
            cells[book.grade] = _scaled(learner.score / learner.max_score, row.maximum)
            written[places[0]] = cells
    file = io.StringIO()
    rows = [book.table.header, *book.preamble, *(written[at] for at in sorted(written))]
    csv.writer(file, delimiter=book.table.delimiter).writerows(rows)
    return Filled(file.getvalue().encode("utf-8-sig"), len(written), left_out)


def _places(book: Gradebook, learners: list[LearnerResult], platform: str) -> list[list[int]]:
    """The rows that each learner could be. An id from this platform's download is its own id."""
    own: dict[str, list[int]] = {}
    every: dict[str, list[int]] = {}
    for at, row in enumerate(book.rows):
        own.setdefault(row.ids[0], []).append(at)
        for id in {id.casefold() for id in row.ids if id}:
            every.setdefault(id, []).append(at)
    column = book.table.column("group")
    groups = set() if column is None else {row.cells[column].strip() for row in book.rows} - {""}

    def places(learner: LearnerResult) -> list[int]:
        if learner.platform != platform:
            return every.get(learner.id.casefold(), [])
        return [] if learner.name in groups else own.get(learner.id, [])  # a group's id is nobody's

    return [*map(places, learners)]


def _cells(row: list[str], columns: list[int | None]) -> list[str]:
    return [row[at].strip() for at in columns if at is not None]


def _scaled(share: float, maximum: str) -> str:
    """Written with the decimal mark that the gradebook itself uses."""
    found = re.fullmatch(r"(\d[\d.,\s]*?)(?:([.,])(\d{1,2}|0{4,}))?", maximum.strip())
    top = float(re.sub(r"\D", "", found[1]) + "." + (found[3] or "0")) if found else 0
    if not found or not top:
        raise BadInput(
            f"The assignment's maximum is '{maximum}'. Give it a number of points above 0."
        )
    return f"{share * top:.2f}".replace(".", found[2] or ".")
