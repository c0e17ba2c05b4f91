"""A page to return to one learner. It is made from their record alone."""

from collections.abc import Iterator

from grader.reports.markup import lines_as_html, page
from grader.reports.terminal import Line, explanation, notes, progress
from grader.result import TO_DO, LearnerResult

STATUSES = {
    "missing": "No lesson was found in what was handed in.",
    "needs_review": "Some of this could not be graded, so there is no total yet.",
}


def feedback_lines(learner: LearnerResult) -> Iterator[Line]:
    if learner.status in STATUSES:
        yield from (Line(STATUSES[learner.status], "yellow"), Line())
    yield from progress(learner)
    yield from notes(learner)
    for lesson in learner.lessons:
        for exercise in lesson.exercises:
            is_absent = exercise.status == "missing" and not lesson.file
            if exercise.message not in ("", TO_DO) and not is_absent:
                yield from (Line(), *explanation(lesson.file, exercise))


def feedback_page(learner: LearnerResult) -> str:
    title = f"Feedback for {learner.name or learner.id}"
    return page(title, "", lines_as_html(feedback_lines(learner)))
