"""Name a mistake by its behaviour. A wrong diagnosis is worse than none, so doubt means silence."""

import math
from collections.abc import Callable, Iterator, Sized
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from grader.diagnose.wording import ORDINALS
from grader.judge.compare import first_difference, is_number
from grader.judge.run import PRECISION, UNCHANGED, Run, examine
from grader.kit.base import Check
from grader.kit.declare import UNPUBLISHED, Case, Mistake, Tolerance
from grader.runtime.messages import Outcome
from grader.runtime.wire import NotPlain, decode, encode

SECONDS = 1.0  # for each request that serves only to explain
Seen = list[tuple[Case, Outcome]]
CLOSE = Tolerance("a pattern must fit to rounding error", relative=1e-8, absolute=1e-12)
ENOUGH = 3  # different wrong answers; fewer could fit by chance
LN_2 = math.log(2)
BASE = "Is a logarithm in the right base?"
FLOORS = (*(10.0**-digits for digits in (*range(5, 46), 100, 300)), 2.0**-23, 2.0**-52, 2.0**-1022)
CLAMPED = (
    "{0:.6g} is what the logarithm of {1:.3g} gives, so it seems that you add that number inside a "
    "log, or use it as a floor. That hides how small a probability really is. Take it out. If the "
    "probability then rounds to 0, work out its logarithm without computing the probability."
)
SHALLOW = (
    "The answers themselves are right. The inner parts of an argument stay shared with the caller, "
    "even after .copy(), dict() or list(), which copy only the outer container. Build a new inner "
    "part in place of the one that you change, or use copy.deepcopy."
)
Change = Callable[[Any, tuple[Any, ...]], Any]
"""Makes the wrong answer from the right one and the arguments."""


def name_mistake(run: Run) -> Mistake | None:
    if any(failure.stopped for failure in run.failures.values()):
        return None
    return from_catalogue(run) or _general_pattern(run) or _clamped_log(run) or _lost_digits(run)


def from_catalogue(run: Run) -> Mistake | None:
    """Return the one known mistake that did what this code did on every input tried."""
    failed = [failure.case for failure in run.failures.values()]
    # Most mistakes are ruled out by the first failure, so it comes first.
    seen = sorted(run.seen, key=lambda pair: pair[0] not in failed)
    suspects = [one for one in run.exercise.mistakes if _matches(run, one, seen)]
    suspects = [one for one in suspects if _fails_too(run, one)]
    if len(suspects) > 1 and run.failed_ordinary:
        seen += _on_the_edges(run)
        suspects = [one for one in suspects if _matches(run, one, seen)]
    return suspects[0] if len(suspects) == 1 else None


def _lost_digits(run: Run) -> Mistake | None:
    advice = "Look for float32, for rounding, or for a tiny number that is added or clamped to."
    return Mistake("lost-digits", advice, None) if list(run.failures) == [PRECISION] else None


def _clamped_log(run: Run) -> Mistake | None:
    """Results fall short only on extreme inputs, and one stops at the log of a usual floor."""
    failures = (examine(run.exercise, *pair) for pair in run.seen)
    sizes = []
    for difference in (x.difference for x in failures if x and x.title != PRECISION):
        if not difference or not isinstance(difference.actual, float):
            return None
        expected = getattr(difference.expected, "value", difference.expected)
        if not is_number(expected) or not abs(difference.actual) < abs(expected):
            return None
        sizes.append(difference.actual)
    for size, floor, log in product(sizes, FLOORS, (math.log, math.log2)):
        if not size.is_integer() and math.isclose(abs(size), -log(floor), rel_tol=1e-7):
            return Mistake("clamped-log", CLAMPED.format(size, floor), None)
    return None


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


class Sample(NamedTuple):
    args: tuple[Any, ...]
    expected: Any
    actual: Any


def _general_pattern(run: Run) -> Mistake | None:
    """A way of being wrong that any exercise can show. It counts only if it fits every case."""
    if list(run.failures) == [UNCHANGED]:
        outcome = run.failures[UNCHANGED].outcome
        advice = "The answers themselves are right. Build a new value, or work on a copy."
        is_inner = outcome and outcome.changed_inner
        return Mistake("changed-argument", SHALLOW if is_inner else advice, None)
    samples = _samples(run)
    if samples and all(sample.actual is None for sample in samples):
        return Mistake("returned-none", "", None)  # the verdict has said it all
    wrong = (s for s in samples if first_difference(s.expected, s.actual, CLOSE))
    distinct: dict[bytes, Sample] = {}
    while len(distinct) < ENOUGH:
        if not (sample := next(wrong, None)):
            return None
        distinct.setdefault(encode(sample.expected), sample)
    [first, *_] = distinct.values()
    for id, explanation, change in _patterns(first):
        if all(_fits(change, sample) for sample in (first, *samples)):
            return Mistake(id, explanation, None)
    return None


def _samples(run: Run) -> list[Sample]:
    if any(outcome.raised for _, outcome in run.seen):
        return []
    try:
        return [
            Sample(case.args, case.expected, decode(outcome.value))
            for case, outcome in run.seen
            if case.published is UNPUBLISHED  # a published figure may be rounded
        ]
    except NotPlain:
        return []


def _fits(change: Change, sample: Sample) -> bool:
    try:
        return not first_difference(change(sample.expected, sample.args), sample.actual, CLOSE)
    except TypeError, ValueError, LookupError, ArithmeticError:  # it is for another kind of value
        return False


def _patterns(first: Sample) -> Iterator[tuple[str, str, Change]]:
    yield "sign", "Every result has the right size but the wrong sign.", _each(lambda x: -x)
    for factor, name in ((LN_2, "ln 2"), (1 / LN_2, "1 / ln 2")):
        words = f"Every result is {name} = {factor:.3f} times the right one. {BASE}"
        yield "factor-ln-2", words, _times(factor)
    yield "off-by-one", "Every result is 1 too large.", _each(lambda x: x + 1)
    yield "off-by-one", "Every result is 1 too small.", _each(lambda x: x - 1)
    yield "off-by-one", "Every result lacks its last item.", lambda value, _: value[:-1]
    yield "off-by-one", "Every result lacks its first item.", lambda value, _: value[1:]
    yield "reversed", "Every result is in reverse order.", lambda value, _: value[::-1]
    yield "transposed", "Every result has its rows and columns swapped.", _transposed
    for digits in range(8):
        words = f"Every result is rounded to {digits} decimals. Return it as it is."
        yield "rounded", words, _each(lambda x, digits=digits: np.round(x, digits))
    for position, argument in enumerate(first.args[: len(ORDINALS)]):
        if isinstance(argument, Sized):
            yield from _length_factors(position)
    if (ratio := _ratio(first.expected, first.actual)) and f"{ratio:.6g}" != "1":
        yield "factor", f"Every result is {ratio:.6g} times the right one.", _times(ratio)


def _length_factors(position: int) -> Iterator[tuple[str, str, Change]]:
    def scaled(factor: Callable[[int], float]) -> Change:
        return lambda value, args: _times(factor(len(args[position])))(value, args)

    where = f"where N is the length of the {ORDINALS[position]} argument."
    for name, question, factor in [
        ("N", "Did you take a sum for a mean?", lambda n: n),
        ("N - 1", "Did you take a sum for a mean?", lambda n: n - 1),
        ("1 / N", "Did you divide once too often?", lambda n: 1 / n),
        ("(N - 1) / N", "What do you count when you divide?", lambda n: (n - 1) / n),
        ("N / (N - 1)", "What do you count when you divide?", lambda n: n / (n - 1)),
    ]:
        words = f"Every result is {name} times the right one, {where} {question}"
        yield "factor-n", words, scaled(factor)


def _times(factor: float) -> Change:
    return _each(lambda x: x * factor)


def _each(change: Callable[..., Any]) -> Change:
    """Apply a change to every number in a value."""

    def apply(value: Any, args: tuple[Any, ...]) -> Any:
        if isinstance(value, dict):
            return {key: apply(item, args) for key, item in value.items()}
        if isinstance(value, list):
            return [apply(item, args) for item in value]
        return change(value) if is_number(value) or isinstance(value, np.ndarray) else value

    return apply


def _transposed(value: Any, args: tuple[Any, ...]) -> Any:
    if not isinstance(value, dict):
        return np.array(value, dtype=float).T if np.ndim(value) == 2 else value
    columns: dict[Any, dict[Any, Any]] = {}
    for first, row in value.items():
        for second, item in dict(row).items():
            columns.setdefault(second, {})[first] = item
    return columns


def _ratio(expected: Any, actual: Any) -> float | None:
    difference = first_difference(expected, actual, CLOSE)
    try:
        ratio = difference.actual / difference.expected if difference else None
    except TypeError, ValueError, ArithmeticError:
        return None
    return ratio if isinstance(ratio, float) and math.isfinite(ratio) else None
