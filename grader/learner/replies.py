"""What Python answers the web page: results and lines of text, as records for it to show."""

import re
from collections.abc import Iterable

from msgspec import Struct

from grader.diagnose.wording import marked_part
from grader.reports.terminal import FAILED, Line, findings, headline, next_to_do, notes, wrapped
from grader.reports.text import printable
from grader.result import ExerciseResult, LearnerResult, Status

RESET = "The Reset button"
COMMAND = re.compile(r"(`|^ +)grade ", re.MULTILINE)
NO_COMMAND = (
    "This page has no `grade` command. It checks your code as you type, and runs a demo, with no "
    "options, under Demo. For more, download your work and go on with it on your own computer."
)


class Paragraph(Struct):
    text: str
    colour: str | None
    bold: bool
    is_prose: bool


class Mark(Struct):
    """A part of a line in the editor. Its columns do not count the indent."""

    file: str
    line: int
    start: int
    end: int


class Verdict(Struct):
    name: str
    status: Status
    words: str
    findings: list[Paragraph]
    mark: Mark | None


class Checked(Struct):
    score: int
    max_score: int
    ungraded: int
    """The points that were neither won nor lost."""
    exercises: list[Verdict]
    next: str | None
    notes: list[Paragraph]
    after: list[Paragraph]
    """What to read once it has passed, or the failure in an earlier lesson that holds it up."""


class Reply(Struct, omit_defaults=True):
    checked: Checked | None = None
    paragraphs: list[Paragraph] = []
    files: dict[str, str] = {}
    """Files for the page to keep."""
    html: str = ""
    zip: str = ""
    error: str = ""


def checked(learner: LearnerResult, after: list[Line]) -> Checked:
    [lesson] = learner.lessons
    verdicts = [
        Verdict(one.name, one.status, headline(one), paragraphs(findings(one)), _mark(one))
        for one in lesson.exercises
    ]
    first = next((one.name for one in next_to_do(lesson.exercises)), None)
    said = paragraphs(notes(learner))
    score = sum(one.score or 0 for one in lesson.exercises)
    ungraded = sum(one.max_score for one in lesson.exercises if one.score is None)
    to_read = paragraphs(after)
    if any(COMMAND.search(one.text) for one in to_read if one.is_prose):
        to_read += paragraphs(wrapped(NO_COMMAND))
    return Checked(score, lesson.max_score, ungraded, verdicts, first, said, to_read)


def _mark(result: ExerciseResult) -> Mark | None:
    if not (result.status in FAILED and result.suspect and result.failure):
        return None
    return Mark(result.suspect.file, result.suspect.line, *marked_part(result.failure))


def paragraphs(lines: Iterable[Line]) -> list[Paragraph]:
    """Prose is put together again, so that the page can wrap it to its own width."""
    found: list[Paragraph] = []
    for line in lines:
        text = printable(line.text)
        if line.part_of_prose and line.part_of_prose > 1:
            found[-1].text += f" {text.strip()}"
        elif text or (found and found[-1].text):
            is_prose = bool(line.part_of_prose)
            found.append(
                Paragraph(text.strip() if is_prose else text, line.colour, line.bold, is_prose)
            )
    return found
