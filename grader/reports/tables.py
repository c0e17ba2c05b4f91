"""A class's marks for other programs to read: grades.csv and junit.xml."""

import csv
import io
import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, tostring

from grader.reports.text import one_line, printable
from grader.result import LearnerResult, Results, Status

FORMULA = r"(?=[\s\"]*[=+\-@＝＋－＠])"
JUNIT_TAGS: dict[Status, str] = {"error": "error", "ungraded": "skipped", "excused": "skipped"}
JUNIT_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def as_cell(text: str, delimiter: str = ",") -> str:
    """A spreadsheet set to the other delimiter starts a cell at each, even inside quotes."""
    other = ";" if delimiter == "," else ","
    return re.sub(f"(^|{other}){FORMULA}", r"\1'", one_line(text))


def grades_csv(results: Results) -> bytes:
    file = io.StringIO()
    lessons = results.learners[0].lessons
    columns = [as_cell(f"{lesson.id}.{e.name}") for lesson in lessons for e in lesson.exercises]
    csv.writer(file).writerow(
        ["id", "name", "status", "late", "score", "max_score", "adjusted", *columns]
    )
    rows = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    for learner in results.learners:
        scores = [
            None if learner.status == "missing" or e.status == "excused" else e.score
            for e in learner.exercises
        ]
        who = [as_cell(learner.id), as_cell(learner.name), learner.status]
        late = "late" if learner.late else ""
        adjusted = as_cell(" ".join(map(str, learner.adjustments)))
        rows.writerow([*who, late, learner.score, learner.max_score, adjusted, *scores])
    return file.getvalue().encode("utf-8-sig")  # Excel needs the mark to read accents


def adjustment_row(learner: str, exercise: str, value: int | str, attempt: str) -> str:
    """A line for adjustments.csv."""
    file = io.StringIO()
    csv.writer(file).writerow([as_cell(learner), exercise, value, "On appeal", attempt])
    return file.getvalue().rstrip()


def junit_xml(suites: Iterable[bytes]) -> bytes:
    head = b'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites time="0">\n'
    return b"".join([head, *suites, b"</testsuites>\n"])


def junit_suite(learner: LearnerResult) -> str:
    id = printable(learner.id)
    suite = Element("testsuite", name=id, tests=str(len(learner.exercises)), time="0")
    suite.tail = "\n"
    for lesson in learner.lessons:
        for exercise in lesson.exercises:
            # The name holds the learner too, because GitLab drops cases whose names repeat.
            name = f"{id}: {lesson.id}.{exercise.name}"
            case = SubElement(suite, "testcase", classname=id, time="0", name=name)
            case.tail = "\n"
            if exercise.status != "passed":
                text = printable(f"{exercise.status}: {exercise.message}")
                tag = JUNIT_TAGS.get(exercise.status, "failure")
                SubElement(case, tag, message=text).text = text
    for count, tag in JUNIT_COUNTS.items():
        suite.set(count, str(len([*suite.iter(tag)])))
    return tostring(suite, "unicode")
