"""`check(softmax)`: judge a live function, in the learner's own process and with no limits."""

from __future__ import annotations

import linecache
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from grader.errors import BadInput
from grader.judge.attempt import Attempt
from grader.judge.marking import NOTHING_TO_SHOW, explain, mark_public
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.kit.locate import open_kit
from grader.learning.report import questions_answered
from grader.limits import Limits
from grader.notebooks.imports_used import forbidden_imports, is_own_file
from grader.reports.markup import lines_as_html
from grader.reports.terminal import Line, as_text, explanation, points, wrapped
from grader.result import ExerciseResult
from grader.worker.allowed import refusal
from grader.worker.calls import Direct

_passed: set[Exercise] = set()
_open_kit = cache(open_kit)


@dataclass
class Checked:
    result: ExerciseResult
    html: str

    @property
    def passed(self) -> bool:
        return self.result.status == "passed"

    def __repr__(self) -> str:
        return f"<{self.result.name}: {self.result.status}, {points(self.result)}>"

    def _ipython_display_(self) -> None:
        """It has been shown already, so that every check in a cell is, not only the last."""


def check(function: Callable[..., Any], name: str = "", kit: str | Path | None = None) -> Checked:
    """Run an exercise's public checks on this function, and show the result.

    The exercise is found by the function's name, unless `name` gives another.
    """
    if not callable(function):
        raise TypeError("check needs the function itself, as in check(softmax), not its result.")
    lessons = _open_kit(Path(kit) if kit else None)
    try:
        exercise = lessons.exercise(name or getattr(function, "__name__", ""))
    except BadInput as error:
        raise ValueError(str(error)) from None
    attempt = Attempt(lessons, exercise, Direct(function, _find_line), 0).run()
    result = mark_public(attempt, set())
    if result.status not in NOTHING_TO_SHOW:
        explain(result, attempt, set(), Limits().output)
    lines = _report(lessons, exercise, result)
    for module in forbidden_imports(function):
        warning = f"This will fail when it is graded, where {refusal(module)}"
        lines += [Line(), *wrapped(warning.replace(" here", ""), colour="yellow")]
    checked = Checked(result, lines_as_html(lines))
    _show(checked, lines)
    return checked


def _report(kit: Kit, exercise: Exercise, result: ExerciseResult) -> list[Line]:
    if result.status != "passed":
        _passed.discard(exercise)
        return list(explanation(None, result))
    _passed.add(exercise)
    lines = [Line(f"{exercise.name} passes its public checks, {points(result)}.", "green", True)]
    if _passed.issuperset(kit.lesson(exercise.lesson).exercises):
        lines += questions_answered(kit, exercise.lesson)
    return lines


def _show(checked: Checked, lines: list[Line]) -> None:
    text = as_text(lines)
    if (ipython := sys.modules.get("IPython")) and ipython.get_ipython():
        ipython.display.display({"text/html": checked.html, "text/plain": text}, raw=True)
    else:
        print(text)


def _find_line(file: str, number: int) -> tuple[str, str] | None:
    if not is_own_file(file):
        return None
    is_cell = re.search(r"ipykernel_\d+|ipython-input", file)
    place = "its cell" if is_cell else Path(file).name
    return f"{place}, line {number}", linecache.getline(file, number)
