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


def class_summary(results: Results, remarks: list[str], folder: Path) -> Iterator[Line]:
    learners = results.learners
    if len(learners) <= LISTED:
        width = min(50, max(len(one_line(learner.id)) for learner in learners))
        for learner in learners:
            flags = "  late" * learner.late + "  adjusted" * bool(learner.adjustments)
            yield Line(f"{one_line(learner.id):{width}}  {mark(learner):>12}{flags}")
        yield Line()
    yield from wrapped(headline(results))
    for remark in remarks:
        yield from wrapped(remark)
    if looks := needing_a_look(results):
        yield Line(f"Needing a look ({len(looks)}):", "yellow")
    for id, why in looks[:LOOKS_LISTED]:
        yield from wrapped(f"{id}: {why}", "    ", first="  ")
    yield from wrapped(f"Open {folder / 'report.html'} for more.")
