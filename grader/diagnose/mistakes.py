"""Name a mistake by its behaviour. A wrong diagnosis is worse than none, so doubt means silence."""

from __future__ import annotations

from grader.diagnose.patterns import general_pattern
from grader.judge.compare import first_difference
from grader.judge.run import Run, examine
from grader.kit.base import Check
from grader.kit.declare import Case, Mistake, Tolerance
from grader.runtime.messages import Outcome
from grader.runtime.wire import NotPlain, decode

SECONDS = 1.0  # for each request that serves only to explain
Seen = list[tuple[Case, Outcome]]


def name_mistake(run: Run) -> Mistake | None:
    """Return the one known mistake that did what this code did on every input tried."""
    if any(failure.stopped for failure in run.failures.values()):
        return None
    failed = [failure.case for failure in run.failures.values()]
    # Most mistakes are ruled out by the first failure, so it comes first.
    seen = sorted(run.seen, key=lambda pair: pair[0] not in failed)
    suspects = [one for one in run.exercise.mistakes if _matches(run, one, seen)]
    suspects = [one for one in suspects if _fails_too(run, one)]
    if len(suspects) > 1 and run.failed_ordinary:
        seen += _on_the_edges(run)
        suspects = [one for one in suspects if _matches(run, one, seen)]
    return suspects[0] if len(suspects) == 1 else general_pattern(run)


def _on_the_edges(run: Run) -> Seen:
    """The edges were not run, because the ordinary inputs failed. They may tell two apart."""
    _, *edges = run.kit.checks(run.exercise)
    cases = [case for check in edges for case in check.cases]
    return run.try_check(Check("", 0, cases), SECONDS).seen


def _matches(run: Run, mistake: Mistake, seen: Seen) -> bool:
    # Any slip can raise TypeError every time, so then the kind of error alone proves nothing.
    exactly = all(outcome.raised for _, outcome in seen)
    tolerance = run.exercise.tolerance
    tolerance = tolerance._replace(relative=max(tolerance.relative, 1e-9))
    return all(
        _same(run.kit.mistaken(mistake, case), outcome, tolerance, exactly)
        for case, outcome in seen
    )


def _fails_too(run: Run, mistake: Mistake) -> bool:
    """Code that is only just wrong comes close to every mistake that is right on these inputs."""
    return all(
        examine(run.exercise, one.case, run.kit.mistaken(mistake, one.case))
        for one in run.failures.values()
        if one.case and one.difference
    )


def _same(known: Outcome, found: Outcome, tolerance: Tolerance, exactly: bool) -> bool:
    if known.raised and found.raised:
        same_words = known.raised.message == found.raised.message
        return known.raised.name == found.raised.name and (same_words or not exactly)
    if known.raised or found.raised or known.changed != found.changed:
        return False
    if known.value == found.value:
        return True
    try:
        return not first_difference(decode(known.value), decode(found.value), tolerance, True)
    except NotPlain:
        return False
