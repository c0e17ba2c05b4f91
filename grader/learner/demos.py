"""Run one demo.

A demo is a function `demo` in the kit's demos/LESSON.py. Its parameters say what it needs:
`console` to draw on, `borrow` for a later lesson's function, any of the options, and exercises
or provided functions by their names.
"""

import inspect
import sys
import unicodedata
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from decimal import Decimal
from fractions import Fraction
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np

from grader.errors import BadInput, GraderFault
from grader.grading import grade, show_none
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.kit.live import KitModules
from grader.learner.demo_options import OPTIONS
from grader.learner.guidance import first_to_mend
from grader.learner.pace import Pace
from grader.result import ExerciseResult
from grader.runners.base import Runner
from grader.runners.here import load_here
from grader.runtime.calls import PLAIN, Printed, nowhere
from grader.runtime.failures import FindLine, Unusable, describe
from grader.runtime.messages import Start
from grader.runtime.standins import Function as Function  # for a kit's demos too
from grader.runtime.wire import WasArray
from grader.submission import Submission
from grader.writing import replace_file

MAX_CORPUS = 20 * 2**20
RECORDED = "demos/recorded"  # LESSON.html, which a site shows in place of running the demo
# With markup off, a corpus or a prompt is never taken for anything but text.
CONSOLE: dict[str, Any] = {"width": 80, "markup": False, "emoji": False, "highlight": False}
EXPORTS: dict[str, Callable[[Any, str], str]] = {
    ".svg": lambda console, title: console.export_svg(title=title),
    ".html": lambda console, title: console.export_html(inline_styles=True),
    ".txt": lambda console, title: console.export_text(),
}


class Reference:
    """Gives a demo the reference's functions."""

    def __init__(self, kit: Kit, lesson: str) -> None:
        self.kit, self.lesson = kit, lesson
        self.find_line: FindLine = nowhere
        self.running: AbstractContextManager[None] = nullcontext()
        self.flawed: list[str] = []
        """The learner's exercises that it is given, though they fail an edge check."""

    def require(self, names: list[str]) -> dict[str, Function]:
        return {name: self.borrow(name) for name in names}

    def borrow(self, name: str) -> Function:
        return self.kit.reference(lesson_of(self.kit, name, self.lesson), name)


class Learners(Reference):
    """Gives it the learner's. For a lesson that a handout left out, the kit has answers."""

    OURS = " To see it run on ours, add --reference."
    RESET = "`grade reset`"

    def __init__(self, work: Submission, kit: Kit, runner: Runner, lesson: str, pace: Pace) -> None:
        super().__init__(kit, lesson)
        self.running = self.pace = pace
        self._work, self._runner = work, runner

    def require(self, names: list[str]) -> dict[str, Function]:
        homes = {name: id for name in names if (id := lesson_of(self.kit, name, self.lesson))}
        if unsolved := self._unsolved(homes):
            places = ", ".join(f"{name} in {self.kit.exercise(name).lesson}" for name in unsolved)
            ours = self.OURS * self.kit.has_reference
            raise BadInput(f"This demo runs your code. First solve {places}.{ours}")
        left_out = {name: self.kit.reference("", name) for name in names if name not in homes}
        return left_out | self._own(homes)

    def borrow(self, name: str) -> Function:
        """The learner's function if it works, else the reference's."""
        home = {name: lesson_of(self.kit, name, self.lesson)}
        if home[name] and not self._unsolved(home):
            return self._own(home)[name]
        try:
            return super().borrow(name)
        except BadInput:  # a handout has no reference, so the learner is told what to solve
            return self.require([name])[name]

    def _unsolved(self, homes: dict[str, str]) -> list[str]:
        """A missed edge is no reason to keep a demo from running."""
        named = (one for one in self.kit.order if homes.get(one.name) == one.lesson)
        if not (wanted := [one for one in named if one not in self.pace.borrowed]):
            return []
        results = grade(self._work, self.kit, self._runner, wanted, shown=show_none).exercises
        self.flawed += [x.name for x in results if x.score and x.status != "passed"]
        # What passed with the reference in place of a helper would call the learner's here.
        helpers = {name for result in results for name in result.assuming} - homes.keys()
        first = self._unsolved({name: self.kit.exercise(name).lesson for name in helpers})
        failing = (self._cause(one, x) for one, x in zip(wanted, results) if not x.score)
        return [*dict.fromkeys([*first, *failing])]

    def _cause(self, exercise: Exercise, result: ExerciseResult) -> str:
        if result.caused_by:
            [result] = first_to_mend(exercise, self._work, self.kit, self._runner).exercises
        return result.name

    def _own(self, homes: dict[str, str]) -> dict[str, Function]:
        functions = self._written(homes)
        for name, id in homes.items():
            exercises = (one for one in self.kit.lesson(id).exercises if one.name == name)
            sample = next((self.kit.check(one, 0).cases[-1].expected for one in exercises), None)
            functions[name] = _like_the_reference(functions[name], sample)
        return functions

    def _written(self, homes: dict[str, str]) -> dict[str, Function]:
        lessons = [id for id in dict.fromkeys(homes.values()) if id in self._work.modules]
        start = Start(self._work.modules, self.kit.exercise_names, {})
        program = load_here(start, lessons, self._runner)
        self.find_line = program.find_line
        sys.setrecursionlimit(PLAIN.recursion_limit)
        for one in self.kit.order:
            if program.has_loaded(one.lesson):
                self.pace.follow(one, program.function(one.lesson, one.name))
        functions = {}
        for name, id in homes.items():
            if id not in lessons or not (function := program.function(id, name)):
                raise BadInput(f"{name} came with {id}, but is gone. {self.RESET} brings it back.")
            functions[name] = function
        return functions


def lesson_of(kit: Kit, name: str, latest: str) -> str:
    """The lesson with this exercise or provided function, looking first at `latest`, or ""."""
    homes = (
        id
        for id in (latest, *kit.ids)
        if name in (*kit.exercise_names[id], *kit.lesson(id).provided)
    )
    return next(homes, "")


def options_of(demo: Function) -> list[str]:
    """An option has a default. Without one, the same name means an exercise."""
    parameters = inspect.signature(demo).parameters.values()
    return [x.name for x in parameters if x.name in OPTIONS and x.default is not x.empty]


def functions_of(demo: Function) -> list[str]:
    others = (*options_of(demo), "console", "borrow")
    return [name for name in inspect.signature(demo).parameters if name not in others]


def run_demo(functions: Reference, options: dict[str, Any], save: Path | None) -> None:
    from rich.console import Console  # here, so that a notebook's `check` does not wait for it

    demo = find_demo(functions.kit, functions.lesson)
    given = {name: value for name, value in options.items() if value is not None}
    for name in sorted(given.keys() - set(options_of(demo))):
        flag = name.replace("_", "-")
        raise BadInput(f"The demo of {functions.lesson} takes no --{flag}. Leave it out.")
    if save and save.suffix.lower() not in EXPORTS:
        raise BadInput(f"{save} should end in {' or '.join(EXPORTS)}.")
    if save and save.exists():
        raise BadInput(f"{save} exists already. Remove it, or name another file.")
    if "corpus" in given:
        given["corpus"] = read_corpus(Path(given["corpus"]))
    console = Console(record=bool(save), **CONSOLE)
    draw(demo, functions, given, console)
    if save:
        replace_file(save, EXPORTS[save.suffix.lower()](console, functions.lesson))
        console.print(f"Saved to {save}")


def draw(demo: Function, functions: Reference, options: dict[str, Any], console: object) -> None:
    parameters = inspect.signature(demo).parameters
    tools = {"console": console, "borrow": functions.borrow}
    given = options | {name: tool for name, tool in tools.items() if name in parameters}
    try:
        with functions.running:
            demo(**given, **functions.require(functions_of(demo)))
    except (Exception, Unusable) as error:
        raised = describe(error, functions.find_line)
        names = ", ".join(dict.fromkeys(functions.flawed))
        advice = f" First mend what still fails a check: {names}." if names else ""
        if raised.traceback and not isinstance(error, BrokenPipeError):
            what = f"{raised.traceback[-2]}. {raised.name}: {raised.message}"
            raise BadInput(f"Your code failed in {what}{'.' * bool(advice)}{advice}") from error
        if advice and not isinstance(error, BadInput | GraderFault | OSError):
            raise BadInput(f"The demo could not use what your code returned.{advice}") from error
        raise


def read_corpus(path: Path) -> str:
    if not path.is_file():
        raise BadInput(f"There is no file {path}. Check the path.")
    if path.stat().st_size > MAX_CORPUS:
        raise BadInput(f"{path} is larger than {MAX_CORPUS // 2**20} MB. Use a part of it.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from error
    if "\0" in text:  # as in UTF-16, which can pass for UTF-8
        raise BadInput(f"{path} holds NUL characters. Save it as plain UTF-8.")
    # Neither how an editor stores an accent nor how it ends a file is part of the text.
    return unicodedata.normalize("NFC", text).rstrip("\n")


def find_demo(kit: Kit, lesson: str) -> Callable[..., None]:
    path = kit.root / "demos" / f"{lesson}.py"
    if not path.is_file():
        raise BadInput(f"This kit has no demo for {lesson}.")
    try:
        demo: Callable[..., None] = KitModules(kit.root).load(path).demo
    except Exception as error:
        raise GraderFault(f"The demo in {path} cannot be loaded: {error!r}") from error
    return demo


def _like_the_reference(function: Any, sample: Any) -> Callable[..., Any]:
    """Full marks are enough, whatever it prints and whichever types it uses for `sample`'s."""
    unseen = Printed(0).stream

    def call(*args: Any, **kwargs: Any) -> Any:
        with redirect_stdout(unseen):
            return _like(function(*args, **kwargs), sample)

    return call


def _like(value: Any, sample: Any) -> Any:
    if type(value) in (int, float, str):
        return value
    if isinstance(sample, WasArray):  # of whole numbers or booleans
        return np.asarray(value).astype(np.array(sample).dtype) if sample else np.asarray(value)
    if isinstance(value, np.ndarray):
        return value.tolist() if isinstance(sample, list) and value.dtype.kind in "fU" else value
    if isinstance(sample, np.ndarray):
        return np.array(value, dtype=float)
    if isinstance(value, Mapping):
        samples = sample if isinstance(sample, dict) else {}
        return {key: _like(item, samples.get(key)) for key, item in value.items()}
    if isinstance(value, list | tuple | deque):
        parts = sample if isinstance(sample, list) and sample else [None]
        return list(map(_like, value, chain(parts, repeat(parts[-1])), strict=False))
    return float(value) if isinstance(value, Fraction | Decimal) else value
