"""Find the smallest call that fails as a check did, among those that its generator makes."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from grader.diagnose.mistakes import SECONDS
from grader.diagnose.show import python
from grader.judge.run import IMPLIED, Failure, Run
from grader.kit.base import SIMPLE, SMALL, Check
from grader.kit.declare import Case
from grader.kit.simple import LARGEST_SIMPLE
from grader.runners.base import Allowance, Stopped
from grader.runtime.messages import StopLoops

LOOPING_LINES = 10_000
SHORT = 60  # characters. Only for a longer call is it worth showing an edge's in its place.


def more_cases(run: Run, index: int) -> Run:
    """Further small public cases of a check. They come from its generator, so all are fair."""
    return run.try_check(run.kit.check(run.exercise, index, SMALL), SECONDS)


def smallest(run: Run, failure: Failure) -> Failure:
    """The kit keeps the cases that are tried, so a whole class shares the cost of making them."""
    if failure.stopped:
        return failure if failure.case or failure.stopped == "budget" else _locate(run, failure)
    more = more_cases(run, failure.index)
    run.seen += more.seen
    found = _shortest(run, failure, failure.index, (None, SMALL, SIMPLE[0]))
    if not more.failures:  # it needs a larger size, or something that only a fixed case has
        found = _shortest(run, found, failure.index, SIMPLE[1:])
    if found is failure and not more.failures and _length(failure.case) > SHORT:
        for index in range(1, 1 + len(run.exercise.edges)) if failure.index == 0 else ():
            found = _shortest(run, found, index, (None, SIMPLE[0]))
    if found.case and found.outcome and found is not failure:
        run.seen.append((found.case, found.outcome))  # a named mistake must explain this call too
    return found


def _shortest(run: Run, failure: Failure, index: int, seeds: Iterable[str | None]) -> Failure:
    """Among these public cases of a check, the shortest that fails in the same way."""
    cases = (case for seed in seeds for case in run.kit.check(run.exercise, index, seed).cases)
    limit = _length(failure.case)
    shorter = sorted((case for case in cases if _length(case) < limit), key=_length)
    title = "" if failure.title in IMPLIED else failure.title
    for case, outcome in run.try_check(Check(title, index, shorter), SECONDS).seen:
        alone = replace(run, failures={}, seen=[])
        alone.record(Check(title, index, [case]), [outcome])
        if (found := alone.failures.get(failure.title)) and _kind(found) == _kind(failure):
            return found
    return failure


@lru_cache(maxsize=10_000)
def _length(case: Case | None) -> int:
    """Of its arguments as they are written. A large one's bytes tell as much, and sooner."""
    if case and len(case.packed) <= LARGEST_SIMPLE:
        return len(python([case.args, case.kwargs]))
    return 2 * len(case.packed) if case else 0


def _kind(failure: Failure) -> object:
    return failure.stopped, failure.raised and (failure.raised.kind, failure.raised.name)


def _locate(run: Run, failure: Failure) -> Failure:
    """A check was stopped as a whole. Run its cases one by one, briefly, to see which did it."""
    allowance = Allowance(min(SECONDS, run.seconds / 10))
    probe = StopLoops(LOOPING_LINES) if failure.stopped == "slow" else None
    for case in sorted(
        run.kit.check(run.exercise, failure.index).cases, key=lambda c: len(c.packed)
    ):
        try:
            [outcome] = run.call([case], allowance, probe)
        except Stopped as stop:
            return replace(failure, case=case) if stop.why == failure.stopped else failure
        if outcome.raised and outcome.raised.kind == "looping":
            return replace(failure, case=case, outcome=outcome)
    return failure
