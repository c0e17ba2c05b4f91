"""Results as platforms take them: Gradescope, Classroom 50 and a job's summary on GitHub."""

import os
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from grader.reports import insights
from grader.reports.summary import headline, mark
from grader.reports.terminal import STATUSES, as_text, explanation, notes, points
from grader.reports.text import one_line
from grader.result import ExerciseResult, LearnerResult, LessonResult, Results

LIMIT = 2**20  # past it, GitHub drops the whole summary
CUT = b"\n\nThe rest does not fit here. It is in report.html.\n"
LOOKS_LISTED = 200
CLASSROOM_VARIABLES = {
    "classroom": "CLASSROOM",
    "assignment": "ASSIGNMENT",
    "submission": "SUBMISSION_TAG",
    "commit": "COMMIT_URL",
    "release": "RELEASE_URL",
    "owner": "OWNER",
}


def gradescope(learner: LearnerResult) -> dict[str, Any]:
    """What was not graded gets no score, and the learner is told before anything else."""
    return {
        "output": f"{STATUSES.get(learner.status, '')}\n{as_text(notes(learner))}".strip(),
        "output_format": "text",
        "extra_data": {"status": learner.status},
        "tests": [_test(one, exercise) for one in learner.lessons for exercise in one.exercises],
    }


def _test(lesson: LessonResult, exercise: ExerciseResult) -> dict[str, Any]:
    passed = exercise.status == "passed"
    test = {
        "name": f"{lesson.id}.{exercise.name}",
        "status": "passed" if passed else "failed",
        "output": "" if passed else as_text(explanation(lesson.file, exercise)),
        "output_format": "text",
    }
    points = {"score": exercise.score, "max_score": exercise.max_score}
    return test if exercise.score is None else test | points


def classroom50(learner: LearnerResult) -> dict[str, Any]:
    """Every test needs a number there, so the name of one that was not graded gives the reason."""
    tests = [
        {
            "test-name": f"{lesson.id}.{exercise.name}"
            + (f" (not graded: {one_line(exercise.message)})" if exercise.score is None else ""),
            "passed": exercise.status == "passed",
            "score": exercise.score or 0,
            "max-score": exercise.max_score,
        }
        for lesson in learner.lessons
        for exercise in lesson.exercises
    ]
    given = {field: os.environ.get(name, "") for field, name in CLASSROOM_VARIABLES.items()}
    return given | {
        "schema": "classroom50/result/v1",
        "review": os.environ.get("REVIEW_URL") or given["commit"],
        "assignment_type": "individual",  # the runner stamps the true one, and the commit's time
        "datetime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "score": sum(exercise.score or 0 for exercise in learner.exercises),
        "max-score": learner.max_score,
        "tests": tests,
    }


def add_to_job_summary(lines: Iterable[str]) -> None:
    if not (name := os.environ.get("GITHUB_STEP_SUMMARY")):
        return
    with Path(name).open("ab") as file:
        text, room = "\n".join([*lines, ""]).encode(), LIMIT - file.tell() - len(CUT)
        if room > 0:
            file.write(text if len(text) <= room else text[:room].rpartition(b"\n")[0] + CUT)


def class_markdown(results: Results) -> Iterator[str]:
    yield from ("## Class results", "", headline(results))
    looks = insights.needing_a_look(results)[:LOOKS_LISTED]
    yield from _table(["Needing a look", "Why"], looks)
    hardest = (
        (one.exercise, f"{one.share:.0%}" if one.tried else "", one.tried, one.untried)
        for one in insights.hardest(results)
    )
    yield from _table(["Hardest exercises", "Points earned", "Tried", "Did not try"], hardest)
    mistakes = (
        (one.exercise, one.id, f"{one.call} {one.explanation}".strip(), len(one.learners))
        for one in insights.common_mistakes(results)
    )
    yield from _table(["Exercise", "Common mistake", "Explanation", "Learners"], mistakes)
    rows = (
        (one.id, one.name, mark(one), " ".join(map(str, one.adjustments)))
        for one in results.learners
    )
    yield from _table(["Learner", "Name", "Score", "Adjustments"], rows)


def learner_markdown(learner: LearnerResult) -> Iterator[str]:
    yield from (f"## Advisory score: {points(learner)}", "", "Only your instructor's run counts.")
    yield from _table(["Lesson", "Score"], ((one.id, points(one)) for one in learner.lessons))


def _table(headings: list[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    lines = [f"| {' | '.join(map(_text, row))} |" for row in rows]
    if lines:
        yield from ("", f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", *lines)


def _text(value: object) -> str:
    """A character written by its number is never markup."""
    return re.sub(
        r"[!#$&*:<>@\[\\\]_`|~]|\.(?=\w)", lambda m: f"&#{ord(m[0])};", one_line(str(value))
    )
