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
    top = max((learner.max_score for learner in learners), default=0)
    # Those who are excused from a part are scaled to the others' maximum.
    if scores := [
        x.score * top / x.max_score for x in learners if x.score is not None and x.max_score
    ]:
        text += f" Mean score: {sum(scores) / len(scores):.1f} of {top}."
    return text


def mark(learner: LearnerResult) -> str:
    return points(learner) if learner.status == "graded" else learner.status


def remark_lines(remarks: list[str]) -> Iterator[Line]:
    """One that is indented is an item of a list."""
    for remark in remarks:
        is_item = remark.startswith("  ")
        yield from wrapped(remark.strip(), "    ", first="  ") if is_item else wrapped(remark)


def class_summary(results: Results, remarks: list[str], folder: Path) -> Iterator[Line]:
    learners = results.learners
    if len(learners) <= LISTED:
        width = min(50, max(len(one_line(learner.id)) for learner in learners))
        for learner in learners:
            flags = "  late" * learner.late + "  adjusted" * learner.is_adjusted
            yield Line(f"{one_line(learner.id):{width}}  {mark(learner):>12}{flags}")
        yield Line()
    yield from wrapped(headline(results))
    yield from remark_lines(remarks)
    if looks := needing_a_look(results):
        yield Line(f"Needing a look ({len(looks)}):", "yellow")
    for id, why in looks[:LOOKS_LISTED]:
        yield from wrapped(f"{id}: {why}", "    ", first="  ")
    yield from wrapped(f"Open {folder / 'report.html'} for more.")
