"""Follow one call statement by statement, and sum up each value that it makes on the way."""

import ast
import sys
import zlib
from collections.abc import Collection
from functools import lru_cache
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from grader.runtime.arguments import Arguments
from grader.runtime.editing import TooLong, definition
from grader.runtime.messages import Signature, Step, spot

MAX_STEPS = 400
STAND_FOR = {"nan": 0.123, "posinf": 45.6, "neginf": -78.9}


def signature(value: Any, depth: int = 4) -> Signature:
    """Its shape, without axes of length 1, and a sum in which each place has its own weight."""
    if isinstance(value, dict) and depth:
        value = [(str(key), item) for key, item in sorted(value.items(), key=lambda x: str(x[0]))]
    if isinstance(value, list | tuple) and depth:
        if {*map(type, value)} == {float}:
            return signature(np.array(value))
        parts = [signature(item, depth - 1) for item in value[:300]]
        shapes = {shape for shape, _ in parts}
        if len(shapes) == 1 and not isinstance(value[0], str | dict):
            try:
                return signature(np.array(value, dtype=float))
            except TypeError, ValueError, OverflowError:
                pass
        return (len(value),), signature(np.array([total for _, total in parts]))[1]
    if isinstance(value, np.ndarray | np.generic | int | float):
        try:
            numbers = np.asarray(value, dtype=float)
        except TypeError, ValueError, OverflowError:
            return (), 0.0
        if not np.isfinite(numbers).all():  # nan_to_num is slow, and seldom needed
            numbers = np.nan_to_num(numbers, **STAND_FOR)  # type: ignore[call-overload]
        total = float(numbers.ravel() @ _weights(numbers.size))
        return tuple(n for n in numbers.shape if n != 1), total
    return (), float(zlib.crc32(value.encode(errors="replace")) if isinstance(value, str) else 0)


@lru_cache(maxsize=64)
def _weights(size: int) -> np.ndarray:
    return np.asarray(2 + np.cos(np.arange(size) * 1.7))


def follow(function: object, packed: bytes, exercises: Collection[str]) -> list[Step]:
    """Each variable that it sets and each exercise that it calls. The last step is its result."""
    if not isinstance(function, FunctionType) or not (node := definition(function)):
        return []
    follower, arguments = Follower(function, node, exercises), Arguments(packed)
    before = sys.gettrace()
    sys.settrace(follower.enter)
    try:
        function(*arguments.args, **arguments.kwargs)
    except Exception, TooLong:
        return []
    finally:
        sys.settrace(before)
    return follower.steps if len(follower.steps) < MAX_STEPS else []


class Follower:
    def __init__(self, function: FunctionType, node: ast.FunctionDef, exercises: Collection[str]):
        self.steps: list[Step] = []
        self._code, self._exercises = function.__code__, exercises
        self._frame: FrameType | None = None
        self._statement: ast.stmt | None = None
        self._values: dict[str, tuple[object, Signature]] = {}
        self._set_by: dict[str, int] = {}
        self._statements: dict[int, ast.stmt] = {}
        for part in ast.walk(node):  # outer ones first, so that the innermost has the line
            if isinstance(part, ast.stmt):
                lines = range(part.lineno, (part.end_lineno or 0) + 1)
                self._statements |= dict.fromkeys(lines, part)

    def enter(self, frame: FrameType, event: str, value: Any) -> Any:
        if self._frame is None and frame.f_code is self._code:
            self._frame = frame
            self._changed(frame)
            return self._line
        caller, code = frame.f_back, frame.f_code
        while caller and caller.f_code.co_name.startswith("<"):  # a comprehension
            caller = caller.f_back
        if caller is self._frame and code.co_name in self._exercises:
            names = code.co_varnames[: code.co_argcount]
            self._add(code.co_name, [signature(frame.f_locals.get(x)) for x in names], True)
        return None

    def _line(self, frame: FrameType, event: str, value: Any) -> Any:
        statement = self._statements.get(frame.f_lineno)
        if len(self.steps) >= MAX_STEPS:
            raise TooLong
        if statement is not self._statement or event == "return":
            changed = self._changed(frame)
            first = len(self.steps)
            for name in changed:
                self._add(name, [self._values[name][1]])
            self._set_by |= {name: first + at for at, name in enumerate(changed)}
            self._statement = statement  # a return after a loop may come with no line event
            if event == "return":
                self._add("", [signature(value)])
        return self._line

    def _changed(self, frame: FrameType) -> list[str]:
        changed = []
        for name, value in list(frame.f_locals.items()):
            old, before = self._values.get(name, (self, None))
            if value is not old or isinstance(value, np.ndarray | list):  # those change in place
                self._values[name] = value, signature(value)
                changed += [name] * (self._values[name][1] != before)
        return changed

    def _add(self, name: str, values: list[Signature], is_call: bool = False) -> None:
        if node := self._statement:
            head = getattr(node, "iter", None) or getattr(node, "test", None) or node
            read = dict.fromkeys(
                x.id for x in ast.walk(head) if isinstance(x, ast.Name) and _is_read(x, node)
            )
            inputs = [self._set_by[x] for x in read if x in self._set_by]
            where = spot(self._code.co_filename, node.lineno)
            self.steps.append(Step(where, name[:80], values, inputs, is_call))


def _is_read(name: ast.Name, statement: ast.stmt) -> bool:
    return isinstance(name.ctx, ast.Load) or isinstance(statement, ast.AugAssign)
