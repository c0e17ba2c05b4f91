"""Find out whether a failure comes from elsewhere: a function it calls, or an earlier call."""

from __future__ import annotations

import re
from contextlib import closing, suppress
from functools import cache

from grader.intake.outline import Outline
from grader.judge.attempt import Attempt
from grader.judge.findings import Finding, is_wrong
from grader.kit.base import Check, Kit
from grader.kit.declare import Exercise
from grader.runners.session import Allowance, Session, Stopped
from grader.runtime.messages import REFERENCE, Start
from grader.submission import Cell, Source

SHARE_OF_LIMIT = 0.3
MAX_FUNCTIONS = 100


def exercises_called(kit: Kit, outlines: dict[str, Outline], exercise: Exercise) -> list[Exercise]:
    """The other exercises whose names its code mentions, directly or through other functions."""
    reached = [(exercise.lesson, exercise.name)]
    for module, name in reached:
        outline = outlines[module]
        visible = [module, *sorted(outline.imported.intersection(outlines))]
        for word in sorted(outline.mentions.get(name, ()))[:MAX_FUNCTIONS]:
            homes = (home for home in visible if word in outlines[home].mentions)
            if (home := next(homes, None)) and (home, word) not in reached:
                reached.append((home, word))
        del reached[MAX_FUNCTIONS:]
    return [
        kit.lesson(module).exercise(name)
        for module, name in reached[1:]
        if module in kit.ids and name in kit.exercise_names[module]
    ]


def with_reference(kit: Kit, session: Session) -> Session:
    """A worker that also holds the reference. Nothing that it says is kept but pass or fail."""
    start = session.start
    modules = start.modules | _reference_modules(kit)
    own = Start(modules, start.lessons, dict(start.stopped), start.limits, dict(start.compiled))
    return Session(session.launcher, own)


def passes_with_reference(attempt: Attempt, replaced: list[Exercise], session: Session) -> bool:
    session.replaced = [(exercise.lesson, exercise.name) for exercise in replaced]
    again = Attempt(attempt.kit, attempt.exercise, session, attempt.seconds * SHARE_OF_LIMIT)
    # Where it is at fault itself, the one call that failed is usually enough to show it.
    for finding in attempt.findings.values():
        with suppress(Stopped):
            _repeat(finding, again)
    return not again.findings and not again.run().findings


def passes_alone(attempt: Attempt, finding: Finding, session: Session) -> bool:
    """Whether a call that failed is right when it is a worker's first."""
    if not finding.outcome or finding.stopped:
        return False
    # Most faults show in the very first call, which saves starting a worker.
    if is_wrong(*attempt.seen[0], attempt.exercise.tolerance):
        return False
    with closing(Session(session.launcher, session.start)) as fresh, suppress(Stopped):
        again = Attempt(attempt.kit, attempt.exercise, fresh, attempt.seconds * SHARE_OF_LIMIT)
        _repeat(finding, again)
        return not again.findings
    return False


def _repeat(finding: Finding, again: Attempt) -> None:
    if finding.trial and not finding.stopped:
        check = Check(finding.check, finding.index, [finding.trial])
        again.record(check, again.call(check.trials, Allowance(again.seconds)))


@cache
def _reference_modules(kit: Kit) -> dict[str, Source]:
    lesson_name = re.compile(rf"\b({'|'.join(map(re.escape, kit.ids))})\b")
    modules = {}
    for id in kit.ids:
        text = lesson_name.sub(rf"{REFERENCE}\1", kit.solution(id) or "")
        modules[REFERENCE + id] = Source(f"<{REFERENCE}{id}>", (Cell(text),))
    return modules
