"""Name a mistake by its behaviour. A wrong diagnosis is worse than none, so doubt means silence."""

from __future__ import annotations

from contextlib import suppress

from grader.judge.attempt import Attempt
from grader.judge.compare import Tolerance, first_difference
from grader.judge.findings import is_wrong
from grader.judge.patterns import general_pattern
from grader.judge.search import SECONDS
from grader.kit.base import Trial
from grader.kit.declare import Mistake
from grader.runners.session import Allowance, Stopped
from grader.runtime.messages import Outcome
from grader.runtime.wire import NotPlain, decode

Seen = list[tuple[Trial, Outcome]]


def diagnose(attempt: Attempt) -> Mistake | None:
    """Return the one known mistake that did what this code did on every input tried."""
    if any(finding.stopped for finding in attempt.findings.values()):
        return None
    failed = [finding.trial for finding in attempt.findings.values()]
    # Most mistakes are ruled out by the first failure, so it comes first.
    seen = sorted(attempt.seen, key=lambda pair: pair[0] not in failed)
    suspects = [one for one in attempt.exercise.mistakes if _matches(attempt, one, seen)]
    suspects = [one for one in suspects if _fails_too(attempt, one)]
    if len(suspects) > 1 and attempt.failed_ordinary:
        seen += _on_the_edges(attempt)
        suspects = [one for one in suspects if _matches(attempt, one, seen)]
    return suspects[0] if len(suspects) == 1 else general_pattern(attempt)


def _on_the_edges(attempt: Attempt) -> Seen:
    """The edges were not run, because the ordinary inputs failed. They may tell two apart."""
    indices = range(1, 1 + len(attempt.exercise.edges))
    trials = [t for i in indices for t in attempt.kit.check(attempt.exercise, i, None).trials]
    with suppress(Stopped):
        return list(zip(trials, attempt.call(trials, Allowance(SECONDS)))) if trials else []
    return []


def _matches(attempt: Attempt, mistake: Mistake, seen: Seen) -> bool:
    # Any slip can raise TypeError every time, so then the kind of error alone proves nothing.
    exactly = all(outcome.raised for _, outcome in seen)
    tolerance = attempt.exercise.tolerance
    tolerance = tolerance._replace(relative=max(tolerance.relative, 1e-9))
    return all(
        _same(attempt.kit.mistaken(mistake, trial), outcome, tolerance, exactly)
        for trial, outcome in seen
    )


def _fails_too(attempt: Attempt, mistake: Mistake) -> bool:
    """Code that is only just wrong comes close to every mistake that is right on these inputs."""
    return all(
        is_wrong(one.trial, attempt.kit.mistaken(mistake, one.trial), attempt.exercise.tolerance)
        for one in attempt.findings.values()
        if one.trial and one.difference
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
