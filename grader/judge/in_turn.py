"""Where a function keeps something between calls, see that one call cannot spoil another."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from grader.judge.run import IN_TURN, PRECISION, Failure, Run, examine
from grader.kit.base import SMALL
from grader.kit.declare import Case
from grader.runners.base import Allowance, Stopped
from grader.runtime.arguments import pack
from grader.runtime.messages import Outcome, ThenCall

ORDINARY_CASES, EDGE_CASES = 6, 2


def checked_in_turn(run: Run) -> Run:
    """Run the public checks, and this one too if the module has changed in the course of them."""
    run.public_checks()
    with suppress(Stopped):
        is_due = not run.failed_ordinary and run.has_kept_state(anywhere=False)
        if is_due and (failure := next(_failures(run, Allowance(run.seconds)), None)):
            run.failures[IN_TURN] = failure
    return run


def spoils_itself(run: Run, case: Case) -> bool:
    """Whether this call is right the first time, and wrong when it is made again."""
    with suppress(Stopped):
        return bool(_after_one_of([case], run, case, Allowance(run.seconds)))
    return False


def _failures(run: Run, allowance: Allowance) -> Iterator[Failure]:
    for index in range(1 + len(run.exercise.edges)):
        check = run.kit.check(run.exercise, index, SMALL)  # no memo holds these yet
        count = EDGE_CASES if index else ORDINARY_CASES
        cases = [] if check.title in run.failures else check.cases[-count:]
        for case, other in zip(cases, cases[1:] + cases[:1]):
            if failure := _among([*_lookalikes(case, other)], run, case, allowance):
                yield replace(failure, index=index)


def _among(alike: list[Case], run: Run, case: Case, allowance: Allowance) -> Failure | None:
    """A lookalike may be invalid, so its result is not marked, and one that raises is left out."""
    outcomes = run.call([*alike, case, case], allowance)
    taken = [one for one, outcome in zip(alike, outcomes) if not outcome.raised]
    if any(_wrong(run, case, outcome) for outcome in outcomes[-2:]):
        return _after_one_of([case, *taken], run, case, allowance)
    [reused] = run.call([case], allowance, ThenCall([one.packed for one in taken]))
    return None if reused.raised or not reused.value else _wrong(run, case, reused)


def _after_one_of(calls: list[Case], run: Run, case: Case, allowance: Allowance) -> Failure | None:
    """Each pair gets a new process, so that nothing else can be the cause."""
    run.worker.close()
    for earlier in calls:
        first, second = run.call([earlier, case], allowance)
        run.worker.close()
        if earlier is case and _wrong(run, case, first):
            break  # this fault is of another kind, and for the other checks to find
        if failure := _wrong(run, case, second):
            return replace(failure, after=earlier)
    return None


def _wrong(run: Run, case: Case, outcome: Outcome) -> Failure | None:
    failure = examine(run.exercise, case, outcome, IN_TURN)
    return None if failure and failure.title == PRECISION else failure


def _lookalikes(case: Case, other: Case) -> Iterator[Case]:
    """Each argument in turn gets another shape, other contents, and its value in `other`."""
    given, others = by_place(case), by_place(other)
    for place, own in given.items():
        for value in (_regrouped(own), _altered(own), others.get(place, own)):
            if pack((value,), {}) != pack((own,), {}):
                changed = given | {place: value}
                args = [changed[position] for position in range(len(case.args))]
                alike = Case(*args, **{name: changed[name] for name in case.kwargs})
                alike.packed = pack(alike.args, alike.kwargs)
                yield alike


def by_place(case: Case) -> dict[int | str, Any]:
    """Its arguments, each under its position or its keyword."""
    return dict([*enumerate(case.args), *case.kwargs.items()])


def _altered(value: Any) -> Any:
    """It keeps its type, its length or shape, and its keys."""
    match value:
        case bool():
            return not value
        case int():
            return value + 1
        case float():
            return value / 2
        case np.ndarray():
            return np.roll(value, 1)
        case dict():
            return dict(zip(value, _altered([*value.values()])))
        case list() | tuple() if any(isinstance(x, dict | list | np.ndarray) for x in value):
            return type(value)(map(_altered, value))
        case list() | tuple() | str() | bytes():
            return value[1:] + value[:1]  # type: ignore[operator]
    return value


def _regrouped(value: Any) -> Any:
    """It keeps its members, and its number of axes."""
    if isinstance(value, np.ndarray):
        return value.reshape(value.shape[::-1])
    is_sequence = isinstance(value, list | str)
    return value + value[:1] if is_sequence else value
