"""Write values as text: whole, to be pasted as Python, or short, to be read."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from grader.judge.compare import Difference
from grader.kit.base import Kit
from grader.kit.declare import Case, Exercise, Near
from grader.runtime.arguments import Built
from grader.runtime.wire import Opaque

WIDTH = 64
LONGEST_CALL = 1500
SURELY_TOO_LONG = 20_000  # bytes, packed
MARK = "\0"  # repr() never leaves this character in its output


def call_text(kit: Kit, exercise: Exercise, index: int, case: Case) -> str:
    """A call as Python that can be pasted at the end of the learner's file."""
    keywords = [f"{name}={python(value)}" for name, value in case.kwargs.items()]
    public = kit.check(exercise, index).cases
    # Without an array, it may be short to write however large, as [0.1] * 4000 is.
    has_array = any(isinstance(argument, np.ndarray) for argument in case.args)
    if len(case.packed) < SURELY_TOO_LONG or case not in public or not has_array:
        text = f"{exercise.name}({', '.join([*map(python, case.args), *keywords])})"
        if len(text) <= LONGEST_CALL or case not in public:
            return text
    where = f"{exercise.lesson!r}, {exercise.name!r}, {index}, {public.index(case)}"
    arguments = ", ".join([f"*arguments({where})", *keywords])
    return f"from grader import arguments  # too large to print\n{exercise.name}({arguments})"


def python(value: Any) -> str:
    """Write an argument as the Python that makes it."""
    if isinstance(value, np.ndarray) and not value.size:
        return f"np.zeros({value.shape})"
    if isinstance(value, np.ndarray):
        return f"np.array({python(value.tolist())})".replace("float('inf')", "np.inf")
    if isinstance(value, list):
        items = [python(item) for item in value]
        if len(items) > 6 and len(set(items)) == 1 and not isinstance(value[0], list | dict):
            return f"[{items[0]}] * {len(items)}"
        return f"[{', '.join(items)}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(python, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {python(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Built):
        return f"{value.function}({', '.join(map(python, value.args))})"
    if isinstance(value, float):
        return repr(float(value)).replace("inf", "float('inf')")
    return repr(value)


def brief(value: Any, digits: int = 6, width: int = WIDTH) -> str:
    """Write a value for reading, cut to the width."""
    text = _text(value, None, digits, width)
    return text if len(text) <= width else text[: width - 3] + "..."


def subscripts(path: tuple[Any, ...]) -> str:
    return "".join(f"[{brief(key)}]" for key in path)


def digits_to_tell_apart(difference: Difference) -> int:
    same = brief(difference.expected) == brief(difference.actual)
    return 17 if same and difference.kind == "value" else 6


class Contrast(NamedTuple):
    where: str
    expected: str
    actual: str
    column: int | None


def contrast(expected: Any, actual: Any, difference: Difference) -> Contrast:
    """Show the largest parts of two values that fit on a line and hold their first difference."""
    digits = digits_to_tell_apart(difference)
    path = difference.path
    for depth, key in enumerate(path):
        wanted = _text(expected, None, digits, WIDTH)
        got = _text(actual, path[depth:], digits, WIDTH)
        if max(len(wanted), len(got)) <= WIDTH:
            return Contrast(subscripts(path[:depth]), wanted, got.replace(MARK, ""), got.find(MARK))
        expected, actual = expected[key], actual[key]
    where = subscripts(path)
    if isinstance(expected, str) and isinstance(actual, str):
        return _contrast_texts(where, expected, actual)
    return Contrast(where, brief(expected, digits), brief(actual, digits), None)


def common_prefix(first: str, second: str) -> int:
    differing = (i for i, (a, b) in enumerate(zip(first, second)) if a != b)
    return next(differing, min(len(first), len(second)))


def _contrast_texts(where: str, expected: str, actual: str) -> Contrast:
    index = common_prefix(expected, actual)
    if max(len(expected), len(actual)) > WIDTH - 2:
        start = max(0, index - 24)
        where += f"[{start}:{start + 48}]"
        expected, actual = expected[start : start + 48], actual[start : start + 48]
        index -= start
    return Contrast(where, repr(expected), repr(actual), len(repr(actual[:index])) - 1)


def _text(value: Any, marked: tuple[Any, ...] | None, digits: int, width: int) -> str:
    """Write only a little more than the width, however large the value is."""
    text = ""
    for piece in _pieces(value, marked, digits):
        text += piece
        if len(text) > width:
            break
    return text


def _pieces(value: Any, marked: tuple[Any, ...] | None, digits: int) -> Iterator[str]:
    if marked == ():
        yield MARK
    if not isinstance(value, dict | list | tuple | np.ndarray):
        yield _scalar(value, digits)
        return
    is_dict = isinstance(value, dict)
    yield "{" if is_dict else "["
    for position, key in enumerate(sorted(value, key=str) if is_dict else range(len(value))):
        yield (", " if position else "") + (f"{_scalar(key, digits)}: " if is_dict else "")
        yield from _pieces(value[key], marked[1:] if marked and marked[0] == key else None, digits)
    yield "}" if is_dict else "]"


def _scalar(value: Any, digits: int) -> str:
    if isinstance(value, Near | Opaque):
        return value.text.replace(MARK, "")
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}") + 0.0)
    if isinstance(value, int) and abs(value) >= 10**4000:  # repr() refuses such numbers
        return f"<a number of about {round(math.log10(abs(value)))} digits>"
    return repr(value)
