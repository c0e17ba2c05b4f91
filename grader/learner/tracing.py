"""Follow a call in this process statement by statement, and describe the values that it sets."""

import ast
import inspect
import sys
from collections import Counter
from collections.abc import Callable
from functools import cache
from types import CodeType, FrameType
from typing import Any, Self

import numpy as np

ROUNDS = 3  # of a loop, or calls of a helper
RESULT = "returns"


def shape_of(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.shape}"
    if isinstance(value, dict) and 0 < len(value) <= 8 and holds_arrays(value):
        arrays = {key: one.shape for key, one in value.items() if isinstance(one, np.ndarray)}
        return "{" + ", ".join(f"{key!r}: {arrays.get(key, '...')}" for key in value) + "}"
    if isinstance(value, tuple) and 0 < len(value) <= 4:
        return f"({', '.join(map(shape_of, value))})"
    if isinstance(value, list | tuple | dict | set) and value:
        return f"{type(value).__name__} of {len(value)}"
    return "function" if callable(value) else type(value).__name__


def holds_arrays(value: object, depth: int = 3) -> bool:
    parts = [*value.values()] if isinstance(value, dict) else value
    if depth and isinstance(parts, list | tuple):
        return any(holds_arrays(part, depth - 1) for part in parts[:8])
    return isinstance(value, np.ndarray)


class Tracer:
    """A statement is reported the first few times that it runs. Subclasses say what to do then."""

    def __init__(self, follows: Callable[[FrameType], bool], describe: Callable[[Any], str]):
        self._follows, self._describe = follows, describe
        self._runs: Counter[tuple[CodeType, int]] = Counter()

    def begins(self, frame: FrameType, lines: range) -> None:
        """A statement is about to run, or a function has been called."""

    def ran(self, frame: FrameType, line: int, values: dict[str, str]) -> None:
        """It has run, and has set or changed these."""

    def skips(self) -> None:
        """Statements that have been seen often enough run again."""

    def __enter__(self) -> Self:
        self._before = sys.gettrace()
        sys.settrace(self._called)
        return self

    def __exit__(self, *exception: object) -> None:
        sys.settrace(self._before)

    def _is_reported(self, frame: FrameType, lines: range) -> bool:
        self._runs[frame.f_code, lines.start] += 1
        if is_reported := self._runs[frame.f_code, lines.start] <= ROUNDS:
            self.begins(frame, lines)
        else:
            self.skips()
        return is_reported

    def _called(self, frame: FrameType, event: str, value: Any) -> Any:
        if frame.f_code.co_name.startswith("<") or not self._follows(frame):
            return None
        statements, known = _statements(frame.f_code), dict[str, str]()
        first = range(frame.f_code.co_firstlineno, frame.f_code.co_firstlineno + 1)
        current, sets = statements.get(first.start, (first, set()))
        if not (is_reported := self._is_reported(frame, current)):
            return None
        raised = False

        def report(**more: str) -> None:
            now = {name: self._describe(one) for name, one in frame.f_locals.items()}
            new = {name: x for name, x in now.items() if name in sets or known.get(name) != x}
            known.update(now)
            self.ran(frame, current.start, new | more)

        def step(frame: FrameType, event: str, value: Any) -> Any:
            nonlocal current, sets, is_reported, raised
            number = frame.f_lineno
            lines, names = statements.get(number, (range(number, number + 1), set()))
            # Python may give no line event for a return that follows a loop.
            if event in ("line", "return") and lines != current:
                if raised or not is_reported:
                    sets = set()
                if is_reported or self._runs[frame.f_code, lines.start] < ROUNDS:
                    report()
                current, sets, is_reported = lines, names, self._is_reported(frame, lines)
            if event == "return":
                sets = set()
                report(**({} if raised else {RESULT: self._describe(value)}))
            raised = event == "exception"
            return step

        return step


@cache
def _statements(code: CodeType) -> dict[int, tuple[range, set[str]]]:
    """For each line, all the lines of its statement or head, and the names that it assigns."""
    try:
        source, start = inspect.getsourcelines(code)
        indented = source[0][0].isspace()
        tree = ast.parse("\n" * (start - 1 - indented) + "if 1:\n" * indented + "".join(source))
    except OSError, SyntaxError:  # each line then stands for itself
        return {}
    found: dict[int, tuple[range, set[str]]] = {}
    for node in ast.walk(tree):  # outer ones first, so that the innermost has the line
        if isinstance(node, ast.stmt):
            body = getattr(node, "body", None)
            last = max(node.lineno, body[0].lineno - 1) if body else node.end_lineno or 0
            targets = getattr(node, "targets", [node.target] if hasattr(node, "target") else [])
            parts = [] if body else [part for target in targets for part in ast.walk(target)]
            names = {x.id for x in parts if isinstance(x, ast.Name) and type(x.ctx) is ast.Store}
            lines = range(node.lineno, last + 1)
            found |= dict.fromkeys(lines, (lines, names))
    return found
