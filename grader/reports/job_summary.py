"""The summary of a job on GitHub Actions, in Markdown."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.reports import insights
from grader.reports.summary import headline, mark
from grader.reports.terminal import points
from grader.reports.text import one_line
from grader.result import LearnerResult, Results

LIMIT = 2**20  # past it, GitHub drops the whole summary
CUT = b"\n\nThe rest does not fit here. It is in report.html.\n"
LOOKS_LISTED = 200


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
    hardest = ((one.exercise, f"{one.share:.0%}") for one in insights.hardest(results))
    yield from _table(["Hardest exercises", "Points earned"], hardest)
    mistakes = insights.common_mistakes(results)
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
