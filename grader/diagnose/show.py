"""Write values as text: whole, to be pasted as Python, or short, to be read."""

import math
import textwrap
from collections.abc import Iterator, Sized
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from grader.judge.compare import Difference
from grader.kit.base import PUBLIC, Kit
from grader.kit.declare import Case, Exercise, Near
from grader.runtime.arguments import Built, arrays_in
from grader.runtime.wire import Opaque, WasArray, WasTuple

WIDTH = 64
LONGEST_WEIGHTS, LONGEST_ARRAY, LONGEST_ARGUMENT = 160, 400, 800  # characters, written out
SURELY_TOO_LONG = 400  # numbers in an array
NO_BREAK = "\N{NO-BREAK SPACE}"
MARK = "\0"  # repr() never leaves this character in its output


def call_text(kit: Kit, exercise: Exercise, index: int, case: Case) -> str:
    """A call as Python that can be pasted at the end of the learner's file."""
    lines, texts = [], [_if_readable(argument) for argument in case.args]
    if None in texts and (address := _address(kit, exercise, index, case)):
        known = dict(enumerate(kit.parameters(exercise)))
        names = ["_" if text else known.get(at, f"given_{at}") for at, text in enumerate(texts)]
        texts = [text or name for text, name in zip(texts, names)]
        lines = ["from grader import arguments", *_fetching(names, address)]
        for name, argument in zip(names, case.args):
            if name != "_":
                comment = f"{name}: {_outline(argument)}"
                wrapped = textwrap.wrap(comment, 72, subsequent_indent="  ", max_lines=10)
                lines += [f"# {line}".replace(NO_BREAK, " ") for line in wrapped]
    written = [text or python(argument) for text, argument in zip(texts, case.args)]
    written += [f"{name}={python(value)}" for name, value in case.kwargs.items()]
    return "\n".join([*lines, f"{exercise.name}({', '.join(written)})"])


def _if_readable(argument: Any) -> str | None:
    sizes = [array.size for array in arrays_in(argument)]
    if sum(sizes) > SURELY_TOO_LONG:
        return None
    longest = LONGEST_ARRAY if isinstance(argument, np.ndarray) else LONGEST_WEIGHTS
    text = python(argument)
    return text if len(text) <= (longest if sizes else LONGEST_ARGUMENT) else None


def _address(kit: Kit, exercise: Exercise, index: int, case: Case) -> str | None:
    """What `grader.arguments` needs to find a case. A hidden or a typed one cannot be found."""
    for seed in PUBLIC:
        if case.packed in (cases := [x.packed for x in kit.check(exercise, index, seed).cases]):
            parts = exercise.lesson, exercise.name, index, cases.index(case.packed), seed
            return ", ".join(repr(part) for part in parts if part is not None)
    return None


def _fetching(names: list[str], address: str) -> list[str]:
    start = f"[{', '.join(names)}] = arguments("
    return [f"{start}{address})"] if len(start + address) < 75 else [start, f"    {address}", ")"]


def _outline(value: Any) -> str:
    """Arrays by name and shape. Parts that are alike are written once."""
    if isinstance(value, np.ndarray):
        return f"shape {value.shape}".replace(" ", NO_BREAK)
    if next(arrays_in(value), None) is None:
        text = brief(value, width=50) if not isinstance(value, Built) else f"{value.function}(...)"
        is_cut = text.endswith("...") and isinstance(value, Sized)
        return f"{text} (length {len(value)})" if is_cut else text
    if not isinstance(value, dict):
        runs = ((text, len([*run])) for text, run in groupby(map(_outline, value)))
        return f"[{', '.join(f'{count} times ' * (count > 1) + text for text, count in runs)}]"
    alike: dict[str, list[str]] = {}
    for key, item in value.items():
        alike.setdefault(_outline(item), []).append(repr(key))
    return "{" + "; ".join(f"{', '.join(keys)}: {text}" for text, keys in alike.items()) + "}"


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


def brief(value: Any, digits: int = 6, width: int = WIDTH, typed: bool = True) -> str:
    """Write a value for reading, cut to the width. Unless `typed`, every sequence is a list."""
    text = _text(value, None, digits, width, typed)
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
        expected, actual = _part(expected, key), _part(actual, key)
    where = subscripts(path)
    if isinstance(expected, str) and isinstance(actual, str):
        return _contrast_texts(where, expected, actual)
    return Contrast(where, brief(expected, digits), brief(actual, digits), None)


def _part(value: Any, key: Any) -> Any:
    is_row = isinstance(value, WasArray) and isinstance(value[key], list)
    return WasArray(value[key]) if is_row else value[key]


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


def _text(
    value: Any, marked: tuple[Any, ...] | None, digits: int, width: int, typed: bool = True
) -> str:
    """Write only a little more than the width, however large the value is."""
    text = ""
    for piece in _pieces(value, marked, digits, typed):
        text += piece
        if len(text) > width:
            break
    return text


def _pieces(value: Any, marked: tuple[Any, ...] | None, digits: int, typed: bool) -> Iterator[str]:
    if marked == ():
        yield MARK
    if not isinstance(value, dict | list | tuple | np.ndarray):
        yield _scalar(value, digits)
        return
    is_dict = isinstance(value, dict)
    opening, closing = "{}" if is_dict else "[]"
    if typed and isinstance(value, np.ndarray | WasArray):
        opening, closing, typed = "array([", "])", False
    elif typed and isinstance(value, tuple | WasTuple):
        opening, closing = "(", ",)" if len(value) == 1 else ")"
    yield opening
    for position, key in enumerate(sorted(value, key=str) if is_dict else range(len(value))):
        yield (", " if position else "") + (f"{_scalar(key, digits)}: " if is_dict else "")
        inner = marked[1:] if marked and marked[0] == key else None
        yield from _pieces(value[key], inner, digits, typed)
    yield closing


def _scalar(value: Any, digits: int) -> str:
    if isinstance(value, Near | Opaque):
        return value.text.replace(MARK, "")
    if isinstance(value, Built):
        return python(value)
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}") + 0.0)
    if isinstance(value, int) and abs(value) >= 10**4000:  # repr() refuses such numbers
        return f"<a number of about {round(math.log10(abs(value)))} digits>"
    return repr(value)
