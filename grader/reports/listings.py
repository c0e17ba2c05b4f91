"""The parts of a learner's code that a page shows beside each failure."""

import re
from typing import NamedTuple

from grader.intake.tokens import function_at
from grader.reports.terminal import is_explained
from grader.result import ExerciseResult, LearnerResult
from grader.runtime.source import Cell, Source
from grader.submission import Submission

MOST_LINES = 60
MOST_COLUMNS = 300
MOST_CHARACTERS = 50_000  # of a function, that are searched for its end
AROUND = 5  # lines, where the suspect one is outside the exercise's function
DECORATORS = re.compile(r"(?:^@.*\n)+\Z", re.MULTILINE)
LONG_DOCSTRING = re.compile(r'[^"]*:\n\s*r?"""[^\n"]*(\n(?s:.*?))"""[ \t]*$', re.MULTILINE)


class Listing(NamedTuple):
    place: str
    lines: list[tuple[int, str]]
    """Each with its number in the file or cell. Numbers jump where lines are left out."""
    suspect: int | None


def listings(learner: LearnerResult, submission: Submission) -> dict[str, list[Listing]]:
    """By `lesson.exercise`."""
    return {
        f"{lesson.id}.{exercise.name}": _of_exercise(exercise, source, submission)
        for lesson in learner.lessons
        if (source := submission.modules.get(lesson.id))
        for exercise in lesson.exercises
        if is_explained(exercise) and not exercise.question and exercise.status != "ungraded"
    }


def _of_exercise(exercise: ExerciseResult, source: Source, submission: Submission) -> list[Listing]:
    found, suspect = [], exercise.suspect
    at = (suspect.file, suspect.cell) if suspect else None
    if definition := _last_definition(exercise.name, source):
        cell, numbers = definition
        is_within = suspect and at == (source.path, cell.number) and suspect.line in numbers
        line = suspect.line if suspect and is_within else None
        found.append(_listing(source, cell, numbers, line))
        if line:
            return found
    if suspect:
        near = [*range(suspect.line - AROUND, suspect.line + AROUND + 1)]
        found += [
            _listing(other, cell, near, suspect.line)
            for other in submission.modules.values()
            for cell in other.cells
            if at == (other.path, cell.number)
        ][:1]
    return found


def _last_definition(name: str, source: Source) -> tuple[Cell, list[int]] | None:
    """Its cell, and the numbers of its lines, without the body of its docstring."""
    for cell in reversed(source.cells):
        start = f"\n{cell.text}".rfind(f"\ndef {name}(")
        if start >= 0:
            text = function_at(cell.text[: start + MOST_CHARACTERS], start)
            first = cell.text.count("\n", 0, start) + 1
            numbers = [*range(first, first + text.count("\n") + 1)]
            if docstring := LONG_DOCSTRING.match(text):
                opening = text.count("\n", 0, docstring.start(1))
                del numbers[opening + 1 : opening + docstring[1].count("\n")]
            decorators = DECORATORS.search(cell.text, max(0, start - MOST_COLUMNS), start)
            above = decorators[0].count("\n") if decorators else 0
            return cell, [*range(first - above, first), *numbers]
    return None


def _listing(source: Source, cell: Cell, numbers: list[int], suspect: int | None) -> Listing:
    start = max(0, numbers.index(suspect) + AROUND - MOST_LINES) if suspect else 0
    texts = cell.text.split("\n", numbers[-1])
    lines = [
        (number, text if len(text := texts[number - 1]) <= MOST_COLUMNS else _cut(text))
        for number in numbers[start : start + MOST_LINES]
        if 0 < number <= len(texts)
    ]
    place = source.path + (f", cell {cell.number}" if cell.number else "")
    part = f" ({MOST_LINES} lines of the function)" * (len(numbers) > MOST_LINES)
    return Listing(place + part, lines, suspect)


def _cut(text: str) -> str:
    return f"{text[:MOST_COLUMNS]} ..."
