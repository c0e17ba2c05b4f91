"""written.csv: the sheet in which the instructor marks written answers.

A row is known by its key alone, since a spreadsheet may reorder rows and rewrite any other cell.
A merge in git can leave a row twice. Its `revisions` then tell the newer from the older.
"""

import csv
import hashlib
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from grader.course.assignment import merge_by_rows
from grader.errors import BadInput
from grader.intake.answers import squeezed
from grader.intake.tables import as_key, read_table
from grader.kit.base import Kit
from grader.kit.declare import Question
from grader.reports.tables import FORMULA, as_cell
from grader.reports.text import counted
from grader.result import ExerciseResult, LessonResult, lesson_result
from grader.submission import Submission
from grader.writing import replace_file

FILE = "written.csv"
COLUMNS = (
    *("question", "learner", "answer", "max_points", "points", "comment"),
    *("state", "question_text", "model_answer", "key", "revisions"),
)
NEEDED = ("max_points", "points", "comment", "key")
KEY = re.compile(r"k[0-9a-f]{16}")  # the letter keeps a spreadsheet from seeing a number
HEADER = re.compile(rb'(?m)^(?:\xef\xbb\xbf)?"?question"?[,;\t]')
WHOLE = re.compile(r"(\d{1,9})(?:[.,]0*)?")
BREAK = " ¶ "
OUTDATED = "outdated"
MAX_SHOWN = 20_000  # a cell in Excel holds 32,767 characters
UNMARKED = "This answer has not been marked yet."
Row = dict[str, str]


class Sheet:
    def __init__(self, folder: Path, kit: Kit, ids: list[str]) -> None:
        self._path, self._kit = folder / FILE, kit
        self._is_used = any(kit.lesson(id).questions for id in ids)
        self._marks = _read(self._path)[0] if self._is_used else {}
        self._current: dict[str, tuple[Question, str, set[str]]] = {}
        """By key: the question, the answer and the learners whose answer it is."""

    def add_questions(
        self,
        lesson: LessonResult,
        work: Submission,
        authors: Mapping[Question, str],
        may_count: bool,
    ) -> LessonResult:
        """`authors` has the learner or the group that handed in each answer. An earlier attempt's
        answer gets a row only if it may count, as it does before a late one."""
        results = []
        for question in self._kit.lesson(lesson.id).questions:
            answer = work.answers.get(lesson.id, {}).get(question.number)
            result = ExerciseResult(
                name=question.name, status="todo", score=0, max_score=question.points
            )
            result.question, result.answer = question.text, answer or ""
            if answer:
                key = _key(question, authors[question], answer)
                if may_count:
                    self._current.setdefault(key, (question, answer, set()))[2].add(work.id)
                _mark(result, self._marks.get(key))
            elif unusable := work.unusable.get(lesson.id):
                result.status, result.score, result.message = "ungraded", None, unusable.reason
            elif answer is None and lesson.id in work.modules:
                work.doubts.append(
                    f"{lesson.file} has no place for {question.name}. Is the answer elsewhere?"
                )
            results.append(result)
        if not results:
            return lesson
        whole = lesson_result(lesson.id, lesson.file, [*lesson.exercises, *results], lesson.notes)
        whole.traits = lesson.traits
        return whole

    def save(self) -> list[str]:
        """Add the new answers, and return what the instructor should be told."""
        if not self._is_used:
            return []
        before, is_behind = _read(self._path)  # again, for marks that were saved meanwhile
        rows = {key: row | {"state": OUTDATED} for key, row in before.items() if _entered(row)}
        for key, (question, answer, learners) in self._current.items():
            rows[key] = self._row(question, answer, learners, before.get(key, {"key": key}))
        if is_behind or _gist(rows) != _gist(before) or not self._path.exists():
            self._write(list(rows.values()))
        waiting = sum(not self._marks.get(key, {}).get("points") for key in self._current)
        remark = f"{counted(waiting, 'written answer')} to mark in {self._path}. Then run again."
        return [remark] if waiting else []

    def _row(self, question: Question, answer: str, learners: set[str], old: Row) -> Row:
        if len(answer) > MAX_SHOWN:
            answer = f"{answer[:MAX_SHOWN]} [Cut here. The learner's file has the rest.]"
        is_like_number = not any(map(str.isalpha, answer))  # 1/2 would be shown as a date
        models = self._kit.lesson(question.lesson).answers
        return old | {
            "question": f"{question.lesson}.{question.name}",
            "learner": " ".join(sorted(learners)),
            "answer": "'" * is_like_number + answer,
            "max_points": old["max_points"] if old.get("points") else str(question.points),
            "state": "",
            "question_text": question.text,
            "model_answer": "".join(models[question.number - 1 : question.number]),
        }

    def _write(self, rows: list[Row]) -> None:
        merge_by_rows(self._path)
        columns = dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)])
        file = io.StringIO()
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        for row in sorted(rows, key=_place):
            writer.writerow(_as_written(row.get(name, "")) for name in columns)
        replace_file(self._path, file.getvalue().encode("utf-8-sig"))


def _as_written(cell: str) -> str:
    return as_cell(re.sub(r"\r\n?|\n", BREAK, cell))


def _key(question: Question, author: str, answer: str) -> str:
    parts = question.lesson, question.name, author, squeezed(answer)
    return "k" + hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def _mark(result: ExerciseResult, row: Row | None) -> None:
    """A mark that was given out of other points is scaled to today's. Halves round up."""
    if not row or not row["points"]:
        result.status, result.score, result.message = "ungraded", None, UNMARKED
        return
    points, top = int(row["points"]), int(row["max_points"])
    result.score = (2 * points * result.max_score + top) // (2 * top)
    result.status = "passed" if result.score == result.max_score else "wrong"
    result.message = row["comment"]


def _entered(row: Row) -> Row:
    """What a marker has typed, also in columns of their own."""
    ours = set(COLUMNS) - {"points", "comment"}
    return {name: cell for name, cell in row.items() if cell and name not in ours}


def _revisions(row: Row) -> str:
    """A short digest of each entry that runs have seen in this row, ending with today's."""
    seen = row.get("revisions", "").lower().split()
    entry = sorted((name, _as_written(cell)) for name, cell in _entered(row).items())
    now = "r" + hashlib.sha256(json.dumps(entry).encode()).hexdigest()[:6]
    return " ".join(seen if seen[-1:] == [now] or not (seen or entry) else [*seen, now])


def _gist(rows: dict[str, Row]) -> dict[str, tuple[str, str]]:
    """What the sheet is written again for. The rest may differ just by how it was saved."""
    return {key: (row.get("state", ""), row["max_points"]) for key, row in rows.items()}


def _place(row: Row) -> tuple[str, str, int, str, str, str]:
    question = row.get("question", "")
    lesson = question.partition(".")[0]
    return row["state"], lesson, len(question), question, row.get("learner", ""), row["key"]


def _read(path: Path) -> tuple[dict[str, Row], bool]:
    """The rows by their keys, and whether the file has repeats or unrecorded revisions."""
    if not path.exists():
        return {}, False
    versions: dict[str, dict[int, Row]] = defaultdict(dict)
    for line, row in _rows(path):
        try:
            row = _checked(row)
        except BadInput as error:
            raise BadInput(f"{path}, line {line}: {error}") from error
        versions[row["key"]][line] = row
    rows = {key: _folded(path, alike) for key, alike in versions.items()}
    return rows, any([*versions[key].values()] != [row] for key, row in rows.items())


def _folded(path: Path, versions: dict[int, Row]) -> Row:
    """One answer's rows, by line. One that another was revised from gives way to it."""
    pasts = {line: _revisions(row) for line, row in versions.items()}
    distinct = set(pasts.values())
    newest = [
        line
        for line, past in pasts.items()
        if not any(other != past and other.startswith(past) for other in distinct)
    ]
    folded = dict(versions[newest[0]])
    for line in newest[1:]:
        row = versions[line]
        for name, cell in _entered(row).items():
            if folded.get(name) and folded[name] != cell:
                raise BadInput(
                    f"{path}, line {line}: Line {newest[0]} is the same answer with another entry "
                    f"under {name}. Delete the row that should not count."
                )
        if row["points"]:
            folded["max_points"] = row["max_points"]
        folded |= _entered(row)
    return folded | {"revisions": _revisions(folded)}


def _rows(path: Path) -> Iterator[tuple[int, Row]]:
    """Where two markers saved the sheet in different forms, a merge puts one under the other."""
    starts = [0, *[header.start() for header in HEADER.finditer(path.read_bytes())][1:]]
    ours = {as_key(name): name for name in COLUMNS}
    for part in map(slice, starts, [*starts[1:], None], strict=False):
        table = read_table(path, {*map(as_key, NEEDED)}.issubset, ", ".join(NEEDED), part)
        names: list[str] = []
        for number, cell in enumerate(table.header, 1):
            name = ours.get(as_key(cell), cell.strip())
            names.append(name if name and name not in names else f"{name or 'column'} {number}")
        for line, cells in table.rows:
            yield line, {name: cell.strip() for name, cell in zip(names, cells)}


def _checked(row: Row) -> Row:
    if KEY.search(row["comment"]):
        raise BadInput("The comment that ends here has taken in other rows. Check its quotes.")
    if not KEY.fullmatch(key := row["key"].lower()):
        raise BadInput(
            "Its key is missing or damaged. Restore it, or delete the row: the next run adds a row "
            "for each answer that has none."
        )
    top, points = WHOLE.fullmatch(row["max_points"]), WHOLE.fullmatch(row["points"])
    if not top or not int(top[1]):
        raise BadInput("max_points should be the whole number that the answer is marked out of.")
    if row["points"] and not (points and int(points[1]) <= int(top[1])):
        raise BadInput(
            f"The points, {row['points'][:20]}, should be a whole number from 0 to {top[1]}."
        )
    comment = row["comment"].replace("\r\n", "\n").replace(BREAK, "\n")
    return row | {
        "key": key,
        "max_points": str(int(top[1])),
        "points": str(int(points[1])) if points else "",
        "comment": re.sub(f"(^|;)'{FORMULA}", r"\1", comment),  # as it was before `as_cell`
    }
