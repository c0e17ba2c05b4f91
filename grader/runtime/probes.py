"""Ways to look into a call. Each gives the bytes of the outcome's value."""

import ast
import reprlib
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count
from types import FrameType
from typing import Any

import numpy as np

from grader.runtime.arguments import Arguments, arrays_in
from grader.runtime.editing import try_edits
from grader.runtime.failures import FindLine, Looping, last_own_frame, spot_of
from grader.runtime.messages import (
    ENCODER,
    Follow,
    InFloat32,
    KeptState,
    Probe,
    ShowValues,
    StopLoops,
    ThenCall,
    TryEdits,
    clip,
)
from grader.runtime.steps import follow
from grader.runtime.wire import encode

MOST_VALUES = 6
SHORT = reprlib.Repr()
SHORT.maxlevel, SHORT.maxstring = 2, 40


def run_probe(
    probe: Probe, function: Callable[..., Any], packed: bytes, find_line: FindLine
) -> bytes:
    match probe:
        case TryEdits():
            return ENCODER.encode(try_edits(function, packed, probe))
        case Follow(exercises):
            return ENCODER.encode(follow(function, packed, exercises))
        case StopLoops(lines):
            return encode(_stopping_loops(function, Arguments(packed), find_line, lines))
        case ShowValues():
            return ENCODER.encode(_values_at_error(function, Arguments(packed), find_line))
        case KeptState():  # only a program that can be loaded again says yes
            return encode(False)
        case ThenCall(cases):
            return _changed_by(map(Arguments, cases), function, Arguments(packed))
        case InFloat32():
            arguments = Arguments(packed)
            given = [*arguments.args, *arguments.kwargs.values()]
            # With no floats there is nothing to widen, and a function among them has its own type.
            if any(map(callable, given)) or all(x.dtype.kind != "f" for x in arrays_in(given)):
                return encode(False)
            result = function(*_narrowed(arguments.args), **_narrowed(arguments.kwargs))
            return encode(any(array.dtype == np.float64 for array in arrays_in(result)))


def _changed_by(later: Iterable[Arguments], function: Callable[..., Any], own: Arguments) -> bytes:
    before = encode(result := function(*own.args, **own.kwargs))
    for arguments in later:
        function(*arguments.args, **arguments.kwargs)
        if (after := encode(result)) != before:
            return after
    return b""


def _stopping_loops(
    function: Callable[..., Any], arguments: Arguments, find_line: FindLine, most: int
) -> Any:
    def enter(frame: FrameType, *_: Any) -> Any:
        lines = count()  # for each call apart, so that the one that loops is the one stopped

        def step(*_: Any) -> Any:
            if next(lines) > most:
                raise Looping
            return step

        return step if find_line(frame.f_code.co_filename, 1) else None

    before = sys.gettrace()
    sys.settrace(enter)
    try:
        return function(*arguments.args, **arguments.kwargs)
    finally:
        sys.settrace(before)


def _values_at_error(
    function: Callable[..., Any], arguments: Arguments, find_line: FindLine
) -> list[str]:
    """A line for each operand of the expression that raises."""
    try:
        function(*arguments.args, **arguments.kwargs)
        return []
    except Exception as error:
        if not (traceback := last_own_frame(error, find_line)):
            return []
    where, frame, lines = spot_of(traceback), traceback.tb_frame, {}
    for text, node in _operands(where.text, where.start, where.end):
        with suppress(Exception):
            value = eval(ast.unparse(node), frame.f_globals | dict(frame.f_locals))
            if not callable(value) and not isinstance(value, type(sys)):
                lines[text] = clip(f"{clip(text, 30)} is {_described(value)}", 150)
    return [*lines.values()][:MOST_VALUES]


def _operands(line: str, start: int, end: int) -> Iterator[tuple[str, ast.expr]]:
    for text in (line[start:end], line, f"{line} pass"):
        try:
            [statement] = ast.parse(text).body
        except SyntaxError, ValueError:
            continue
        top = statement.value if isinstance(statement, ast.Expr) else statement
        for part in ast.iter_child_nodes(top):
            node = part.value if isinstance(part, ast.keyword | ast.Starred) else part
            is_method = part is getattr(top, "func", None) and isinstance(part, ast.Attribute)
            node = node.value if is_method else node  # type: ignore[attr-defined]
            if isinstance(node, ast.expr) and not isinstance(node, ast.Constant):
                yield ast.unparse(node), node
        return


def _described(value: Any) -> str:
    if isinstance(value, np.ndarray):
        numbers = (
            f": {SHORT.repr(value.round(4).tolist())}"
            if value.size <= 4 and value.dtype.kind in "if"
            else ""
        )
        return f"an array of shape {value.shape}, {value.dtype}{numbers}"
    if isinstance(value, dict) and [*arrays_in(value)]:
        return f"a dict with the keys {SHORT.repr([*value])}"
    if isinstance(value, list | tuple) and (len(value) > SHORT.maxlist or [*arrays_in(value)]):
        return f"a {type(value).__name__} of length {len(value)}"
    text = SHORT.repr(value.item() if isinstance(value, np.generic) else value)
    return f"a {type(value).__name__}" if " at 0x" in text or text.startswith("<") else text


def _narrowed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _narrowed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_narrowed, value))
    is_wide = isinstance(value, np.ndarray) and value.dtype == np.float64
    return value.astype(np.float32) if is_wide else value
