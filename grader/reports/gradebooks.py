"""Fill in a gradebook that was downloaded from Canvas or Moodle."""

import codecs
import csv
import io
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from grader.errors import BadInput
from grader.intake.tables import Table, as_key, read_table
from grader.kit.base import find_lesson
from grader.reports.tables import as_cell
from grader.result import TOTAL, LearnerResult, Results, learner_result

CANVAS_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)")
CANVAS_IDENTITY = (
    *("student", "lastname", "firstname", "id", "sis user id", "sis login id"),
    *("integration id", "root account", "section"),
)
"""In the order that Canvas demands."""
NO_DATE = "-"  # Moodle reads it back, and it is no formula
MOODLE_DATE = re.compile(r"^'?-$|\d{4}|\d:\d\d")
NUMBER = re.compile(r"(?P<whole>\d+|\d{1,3}(?:[.,' ]\d{3})+?)(?:(?P<mark>[.,])(?P<part>\d+))?")
THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class Gradebook(NamedTuple):
    table: Table
    grade: int
    """The position of the column to fill in."""
    kept: list[int]
    """The columns that the platform needs. Any other could overwrite newer grades or feedback."""
    preamble: list[list[str]]
    rows: list[Row]
    encoding: str


class Row(NamedTuple):
    cells: list[str]
    ids: list[str]
    """The platform's own id first."""
    maximum: str


class Filled(NamedTuple):
    content: bytes
    written: int
    left_out: list[str]
    advice: str
    """For when nothing was written."""


def read_canvas(path: Path, column: str | None) -> Gradebook:
    table = read_table(path, {"id", "section"}.issubset, "Student, ID and Section, as Canvas gives")
    assignments = {
        at: found
        for at, title in enumerate(table.header)
        if (found := CANVAS_ASSIGNMENT.fullmatch(title.strip()))
    }
    wanted = [
        at
        for at, found in assignments.items()
        if column is None or as_key(column) in map(as_key, (found[0], *found.groups()))
    ]
    if len(wanted) != 1:
        titles = "; ".join(found[0] for found in assignments.values()) or "none, so create it first"
        raise BadInput(f"Name one assignment with --column. {path} has: {titles}.")
    [grade] = wanted
    identity = _columns(table, *CANVAS_IDENTITY)
    points = [row for _, row in table.rows if as_key(row[identity[0]]) == "points possible"]
    if not points:
        raise BadInput(f"{path} has no row of Points Possible. Export it from Canvas again.")
    if THOUSANDS.fullmatch(maximum := points[0][grade].strip()):
        raise _ambiguous(maximum)
    keys = _columns(table, "id", "sis user id", "sis login id")
    rows = [Row(row, _ids(row, keys), maximum) for _, row in table.rows]
    return Gradebook(table, grade, [*identity, grade], points, rows, _encoding(path))


def read_moodle(path: Path, column: str | None) -> Gradebook:
    """Its headers follow the site's language. The id comes first, the maximum after the grade."""
    name = as_key(column or "grade")
    wanted = f"{column or 'Grade'}. If it is in another language, name that column with --column"
    table = read_table(path, lambda cells: name in cells, wanted)
    grade = table.column(name) or 0
    keys = _columns(table, "id number", "username", "email address")
    id, maximum = table.column("identifier") or 0, table.column("maximum grade") or grade + 1
    rows = [
        Row(
            row, [*re.findall(r"\d+|$", row[id])[:1], *_ids(row, keys)], [*row, ""][maximum].strip()
        )
        for _, row in table.rows
    ]
    if table.column("scale") is not None or any("\n" in row.maximum for row in rows):
        raise BadInput(
            "This assignment is graded on a scale, which a score cannot be turned into. In Moodle, "
            "set its grade type to Point, and download the worksheet again."
        )
    for row in rows if name == "grade" else ():  # in English, a comma is no decimal mark
        if "," in row.maximum and THOUSANDS.fullmatch(row.maximum):
            raise _ambiguous(row.maximum)
    modified = _columns(table, "last modified (grade)") or [
        at
        for at in range(grade + 2, len(table.header))
        if all(MOODLE_DATE.search(row.cells[at]) for row in rows)
    ]
    kept = sorted({id, *_columns(table, "full name"), grade, *modified})
    return Gradebook(table, grade, kept, [], rows, _encoding(path))


def _ambiguous(maximum: str) -> BadInput:
    return BadInput(
        f"The assignment's maximum, {maximum}, may hold thousands or decimals. Write it as 1000 or "
        "as 1.00, or use the file as you downloaded it."
    )


def _encoding(path: Path) -> str:
    """The upload has a byte-order mark only if the download had one."""
    return "utf-8-sig" if path.read_bytes().startswith(codecs.BOM_UTF8) else "utf-8"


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
        if learner.status == "excused" or all(x.status == "excused" for x in part.exercises):
            part.status, part.score = "excused", None
        for field in ("lessons", "status", "score", "max_score"):
            setattr(learner, field, getattr(part, field))
    return results.learners


def fill(book: Gradebook, learners: list[LearnerResult], platform: str) -> Filled:
    """Only a total, or Canvas's EX, gets a row, so no grade in the gradebook is ever blanked."""
    written: dict[int, str] = {}
    left_out, advice = [], "Is it the right course?"
    for learner, places in zip(learners, _places(book, learners, platform)):
        free = [at for at in places if at not in written]
        if learner.platform == "canvas" and learner.id.startswith("anon_") and not places:
            left_out.append(f"{learner.id} (anonymous)")
            advice = (
                "Canvas hides who is who while an assignment is graded anonymously. Turn that off, "
                "download the submissions again, and grade them into a new folder."
            )
        elif learner.score is None and (learner.status, platform) != ("excused", "canvas"):
            left_out.append(f"{learner.id} ({learner.status.replace('_', ' ')})")
        elif learner.score is not None and not learner.max_score:
            left_out.append(f"{learner.id} (no points to earn)")
            advice = "Give an exercise some points in the settings."
        elif not free:
            left_out.append(f"{learner.id} (no row of their own in the gradebook)")
        else:
            for at in free:
                if (row := book.rows[at]).cells[book.grade].strip().upper() == "EX":
                    left_out.append(f"{learner.id} (excused)")
                elif learner.score is None:
                    written[at] = "EX"
                else:
                    written[at] = _scaled(learner.score / learner.max_score, row.maximum)
    return Filled(_upload(book, written), len(written), left_out, advice)


def _upload(book: Gradebook, grades: dict[int, str]) -> bytes:
    delimiter = ";" if book.table.delimiter == ";" else ","
    rows = [book.table.header, *book.preamble]
    for at, grade in sorted(grades.items()):
        rows.append(book.rows[at].cells.copy())
        rows[-1][book.grade] = grade
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(
        [cell if cell == NO_DATE else as_cell(cell, delimiter) for cell in cells]
        for cells in ([row[at].strip() for at in book.kept] for row in rows)
    )
    return file.getvalue().encode(book.encoding)


def _places(book: Gradebook, learners: list[LearnerResult], platform: str) -> list[list[int]]:
    """Each learner's row, or a group's rows. An id from this platform's download is its own."""
    own: dict[str, list[int]] = {}
    every: dict[str, list[int]] = {}
    for at, row in enumerate(book.rows):
        own.setdefault(row.ids[0], []).append(at)
        for id in {id.casefold() for id in row.ids if id}:
            every.setdefault(id, []).append(at)
    names = Counter(_as_folder(one.name) for one in learners if one.platform == "moodle")
    groups = _groups(book, set(names)) if platform == "moodle" else {}

    def places(learner: LearnerResult) -> list[int]:
        if learner.platform != platform:
            rows = every.get(learner.id.casefold(), [])
        elif alike := groups.get(name := _as_folder(learner.name)):  # its number is nobody's
            return [*alike.values()].pop() if len(alike) == names[name] == 1 else []
        else:
            rows = own.get(learner.id, [])
        return rows if len(rows) == 1 else []

    return [*map(places, learners)]


def _groups(book: Gradebook, names: set[str]) -> dict[str, dict[str, list[int]]]:
    """The members' rows, by a group's name in a download and then by its true name."""
    column = book.table.column("group")
    if column is None and book.table.column("grade") is None:
        # In any language, it stands between the learner's name and the grade.
        between = ((at, row.cells[at]) for at in range(2, book.grade) for row in book.rows)
        column = next((at for at, cell in between if cell and _as_folder(cell) in names), None)
    groups: dict[str, dict[str, list[int]]] = {}
    for at, row in enumerate(book.rows):
        if column is not None and (name := row.cells[column].strip()):
            groups.setdefault(_as_folder(name), {}).setdefault(name, []).append(at)
    return groups


def _as_folder(name: str) -> str:
    """In a download, Moodle makes underscores spaces, and drops what no file's name can hold."""
    return as_key(re.sub(r"""[&<>"`|':\\/]""", "", name))


def _columns(table: Table, *names: str) -> list[int]:
    return [at for name in names if (at := table.column(name)) is not None]


def _ids(row: list[str], columns: list[int]) -> list[str]:
    """A spreadsheet may have saved 1111 as 1111.0."""
    return [re.sub(r"^(\d+)\.0+$", r"\1", row[at].strip()) for at in columns]


def _scaled(share: float, maximum: str) -> str:
    """With the gradebook's own decimal mark, and digits enough never to pass the maximum."""
    found = NUMBER.fullmatch(" ".join(maximum.split()))
    top = float(re.sub(r"\D", "", found["whole"]) + "." + (found["part"] or "0")) if found else 0
    if not found or not top:
        raise BadInput(
            f"The assignment's maximum is '{maximum}'. Give it a number of points above 0."
        )
    digits = max(2, len((found["part"] or "").rstrip("0")))
    return f"{share * top:.{digits}f}".replace(".", found["mark"] or ".")
