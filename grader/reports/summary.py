"""What `grade class` prints when it is done."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from grader.reports.insights import needing_a_look
from grader.reports.terminal import Line, points, wrapped
from grader.reports.text import counted, one_line
from grader.result import LearnerResult, Results

LISTED = 30
LOOKS_LISTED = 10


def headline(results: Results) -> str:
    learners = results.learners
    statuses = Counter(learner.status.replace("_", " ") for learner in learners)
    counts = ", ".join(f"{count} {status}" for status, count in sorted(statuses.items()))
    text = f"{counted(len(learners), 'learner')}: {counts}."
    if scores := [learner.score for learner in learners if learner.score is not None]:
        text += f" Mean score: {sum(scores) / len(scores):.1f} of {learners[0].max_score}."
    return text


def mark(learner: LearnerResult) -> str:
    return points(learner) if learner.status == "graded" else learner.status


def class_summary(
    results: Results, graded: int, absent: int, left_out: int, folder: Path
) -> Iterator[Line]:
    learners = results.learners
    if len(learners) <= LISTED:
        width = min(50, max(len(one_line(learner.id)) for learner in learners))
        for learner in learners:
            flags = "  late" * learner.late + "  adjusted" * bool(learner.adjustments)
            yield Line(f"{one_line(learner.id):{width}}  {mark(learner):>12}{flags}")
        yield Line()
    yield from wrapped(headline(results))
    if reused := len(learners) - graded:
        yield from wrapped(
            f"Graded {graded} of {len(learners)} now. {reused} had not changed, so their results "
            "were kept."
        )
    if looks := needing_a_look(results):
        yield Line(f"Needing a look ({len(looks)}):", "yellow")
    for id, why in looks[:LOOKS_LISTED]:
        yield from wrapped(f"{id}: {why}", "    ", first="  ")
    if absent:
        words = f"For {counted(absent, 'learner')}, work that was graded here before is not among "
        yield from wrapped(f"{words}these submissions. Its marks stand.", colour="yellow")
    if left_out:
        words = f"Left out: {counted(left_out, 'id')} graded here before, but now neither among "
        yield from wrapped(f"{words}the submissions nor a row of the roster.", colour="yellow")
    yield from wrapped(f"Open {folder / 'report.html'} for more.")
