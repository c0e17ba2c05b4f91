"""What `grade class` prints when it is done."""

from collections.abc import Iterator
from pathlib import Path

from grader.reports.terminal import Line, points, wrapped
from grader.reports.text import counted, one_line
from grader.result import LearnerResult, Results

LISTED = 30


def why_review(learner: LearnerResult) -> str:
    return next((e.message for e in learner.exercises if e.status == "ungraded"), "")


def class_summary(results: Results, graded: int, left_out: int, folder: Path) -> Iterator[Line]:
    learners = results.learners
    if len(learners) <= LISTED:
        width = min(50, max(len(one_line(learner.id)) for learner in learners))
        for learner in learners:
            mark = points(learner) if learner.status == "graded" else learner.status
            yield Line(f"{one_line(learner.id):{width}}  {mark:>12}")
        yield Line()
    reused = len(learners) - graded
    kept = f" {reused} had not changed, so their results were kept." if reused else ""
    yield from wrapped(f"Graded {graded} of {counted(len(learners), 'learner')}.{kept}")
    if scores := [learner.score for learner in learners if learner.score is not None]:
        yield Line(f"Mean score: {sum(scores) / len(scores):.1f} of {learners[0].max_score}.")
    if missing := sum(learner.status == "missing" for learner in learners):
        yield Line(f"{counted(missing, 'learner')} handed in no lesson.", "yellow")
    review = [learner for learner in learners if learner.status == "needs_review"]
    if review:
        yield Line(f"{counted(len(review), 'learner')} got no total. Have a look:", "yellow")
    for learner in review[:LISTED]:
        yield from wrapped(f"{learner.id}: {why_review(learner)}", "    ", first="  ")
    if left_out:
        yield from wrapped(
            f"Left out: {counted(left_out, 'learner')} graded here before, who are not among "
            "these submissions. Their results come back when their work does.",
            colour="yellow",
        )
    yield from wrapped(f"The results are in {folder}.")
