"""Find the first place where a returned value differs from the expected one."""

import math
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from grader.kit.declare import Near, Tolerance

NESTED = (dict, list, tuple, np.ndarray)
SIX_DIGITS = 1e-5  # with room for the errors of float32 to add up


class Difference(NamedTuple):
    kind: Literal["value", "type", "shape", "length", "missing", "extra"]
    expected: Any
    actual: Any
    path: tuple[Any, ...] = ()
    """The keys and indices that lead to these two parts."""
    key: Any = None
    """The key that is missing or extra."""


def first_difference(
    expected: Any, actual: Any, tolerance: Tolerance, nan_matches: bool = False
) -> Difference | None:
    """Compare values, not types: shape before contents, with no broadcasting."""
    if isinstance(expected, np.ndarray) and (array := as_array(actual)) is not None:
        return _in_arrays(expected, array, tolerance, nan_matches)
    if isinstance(expected, list | tuple | np.ndarray):
        if not isinstance(actual, list | tuple | np.ndarray):
            return Difference("type", expected, actual)
        if len(expected) != len(actual):
            return Difference("length", expected, actual)
        keys: Any = range(len(expected))
    elif isinstance(expected, dict):
        if not isinstance(actual, dict):
            return Difference("type", expected, actual)
        if expected.keys() != actual.keys():
            return _in_keys(expected, actual)
        keys = sorted(expected, key=str)
    else:
        return _in_scalars(expected, actual, tolerance, nan_matches)
    for key in keys:
        if inner := first_difference(expected[key], actual[key], tolerance, nan_matches):
            return inner._replace(path=(key, *inner.path))
    return None


def is_close(expected: Any, actual: Any, first: Difference, tolerance: Tolerance) -> bool:
    """Whether it is right to about six digits, counted from the largest number beside each."""
    if first.kind != "value" or not is_number(first.actual):
        return False
    return all(_is_close(*pair, tolerance) for pair in _innermost(expected, actual))


def _innermost(expected: Any, actual: Any) -> Iterator[tuple[Any, Any]]:
    """Each array, row or lone number of an answer, with what stands in its place."""
    keys = _keys(expected)
    if keys == _keys(actual) and any(isinstance(expected[key], NESTED) for key in keys):
        for key in keys:
            yield from _innermost(expected[key], actual[key])
    else:
        yield expected, actual


def _keys(value: Any) -> Any:
    return (
        value.keys()
        if isinstance(value, dict)
        else range(len(value) if isinstance(value, list | tuple) else 0)
    )


def _is_close(expected: Any, actual: Any, tolerance: Tolerance) -> bool:
    numbers = as_array([*expected.values()] if isinstance(expected, dict) else expected)
    largest = 0 if numbers is None else np.abs(numbers[np.isfinite(numbers)]).max(initial=0)
    # An absolute tolerance says that terms cancel, so that even the largest may have lost digits.
    absolute = max(tolerance.absolute, SIX_DIGITS / 10 * max(largest, bool(tolerance.absolute)))
    loose = Tolerance("six digits", max(tolerance.relative, SIX_DIGITS), absolute)
    return not first_difference(expected, actual, loose)


def as_array(value: Any) -> np.ndarray | None:
    """Return a rectangle of numbers as an array, and anything else as None."""
    if isinstance(value, np.ndarray):
        return value
    if not isinstance(value, list | tuple):
        return None
    try:
        # As objects first: numpy would pad every string to the length of the longest.
        items = np.array(value, dtype=object)
        return items.astype(float) if all(map(is_number, items.flat)) else None
    except ValueError, OverflowError:
        return None


def is_number(value: object) -> bool:
    return isinstance(value, int | float)


def _in_arrays(
    expected: np.ndarray, actual: np.ndarray, tolerance: Tolerance, nan_matches: bool
) -> Difference | None:
    if expected.shape != actual.shape:
        return Difference("shape", expected, actual)
    with np.errstate(all="ignore"):  # np.isclose takes three times as long on small arrays
        off = np.abs(actual - expected) - tolerance.relative * np.abs(expected)
    close = (off <= tolerance.absolute) | (actual == expected)
    if nan_matches:
        close |= np.isnan(actual) & np.isnan(expected)
    if close.all():
        return None
    index = tuple(int(i) for i in np.unravel_index(close.argmin(), close.shape))
    return Difference("value", float(expected[index]), float(actual[index]), index)


def _in_keys(expected: dict[Any, Any], actual: dict[Any, Any]) -> Difference:
    if missing := expected.keys() - actual.keys():
        return Difference("missing", expected, actual, key=min(missing, key=str))
    return Difference("extra", expected, actual, key=min(actual.keys() - expected.keys(), key=str))


def _in_scalars(
    expected: Any, actual: Any, tolerance: Tolerance, nan_matches: bool
) -> Difference | None:
    if isinstance(expected, Near) or (is_number(expected) and not isinstance(expected, bool)):
        if not is_number(actual):
            return Difference("type", expected, actual)
        same = _same_number(expected, actual, tolerance) or (
            nan_matches and expected != expected and actual != actual
        )
    elif type(expected) is not type(actual):
        return Difference("type", expected, actual)
    else:
        same = expected == actual
    return None if same else Difference("value", expected, actual)


def _same_number(expected: Near | float, actual: float, tolerance: Tolerance) -> bool:
    if isinstance(expected, int):
        return expected == actual
    target, within = (
        (expected.value, expected.within) if isinstance(expected, Near) else (expected, 0)
    )
    allowed = max(within, tolerance.absolute + tolerance.relative * abs(target))
    if not math.isfinite(target):
        return target == actual
    try:
        return bool(abs(actual - target) <= allowed)
    except OverflowError:
        return False
