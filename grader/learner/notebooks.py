"""In a notebook: `check(softmax)` on a live function, and importing another notebook."""

import html
import linecache
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from grader.errors import BadInput
from grader.grading import grade
from grader.intake.entries import Unreadable
from grader.intake.files import files_at
from grader.intake.sources import read_source
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.kit.locate import open_kit
from grader.learner.guidance import questions_answered
from grader.learner.workspace import Upkeep, find_workspace
from grader.reports.terminal import Line, as_text, explanation, points, wrapped
from grader.reports.text import printable
from grader.result import ExerciseResult
from grader.runners.base import Limits
from grader.runners.here import LiveRunner, load_here
from grader.runners.processes import start_runner
from grader.runtime.libraries import DUMMIES, LIBRARIES, refusal
from grader.runtime.messages import Start
from grader.runtime.statements import instructions

COLOURS = {"green": "#1a8a3c", "red": "#d93f3f", "yellow": "#b36b00", "cyan": "#2a7fd4"}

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
    own, libraries = _reached(function)
    functions = {(one.lesson, one.name): own[one.name] for one in lessons.order if one.name in own}
    runner = LiveRunner(functions | {(exercise.lesson, exercise.name): function}, _find_line)
    [result] = grade(runner.submission, lessons, runner, [exercise]).exercises
    lines = _report(lessons, exercise, result)
    for module in libraries:
        warning = f"This will fail when it is graded, where {refusal(module)}"
        lines += [Line(), *wrapped(warning.replace(" here", ""), colour="yellow")]
    with suppress(BadInput):  # a notebook need not be in a workspace
        if not lessons.has_reference:
            lines += Upkeep(find_workspace(lessons), lessons).correction(exercise.lesson)
    checked = Checked(result, _as_html(lines))
    _show(checked, lines)
    return checked


def _report(kit: Kit, exercise: Exercise, result: ExerciseResult) -> list[Line]:
    if result.status != "passed":
        _passed.discard(exercise)
        return list(explanation(None, result))
    _passed.add(exercise)
    lines = [Line(f"{exercise.name} passes its public checks, {points(result)}.", "green", True)]
    lines += wrapped(result.message, colour="yellow")
    if _passed.issuperset(kit.lesson(exercise.lesson).exercises):
        lines += questions_answered(kit, exercise.lesson)
    return lines


def _as_html(lines: list[Line]) -> str:
    spans = "\n".join(map(_span, lines))
    return f'<pre style="white-space:pre;overflow-x:auto">{spans}</pre>'


def _span(line: Line) -> str:
    style = f"color:{COLOURS[line.colour]};" if line.colour else ""
    style += "font-weight:bold" if line.bold else ""
    text = html.escape(printable(line.text))
    return f'<span style="{style}">{text}</span>' if style else text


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


class NotebookImporter:
    """It stands last in line, so a .py file of the same name wins."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for folder in path or ["."]:
            notebook = Path(folder, f"{name.rpartition('.')[2]}.ipynb")
            if notebook.is_file():
                return ModuleSpec(name, self, origin=str(notebook.resolve()))  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        """Load it as grading does, with the files beside it to import from."""
        assert module.__spec__ and module.__spec__.origin
        path = Path(module.__spec__.origin)
        try:
            modules = {path.stem: read_source(*files_at(path))}
        except Unreadable as error:
            raise ImportError(f"{path} {error}.") from None
        for other in (*path.parent.glob("*.py"), *path.parent.glob("*.ipynb")):
            with suppress(Unreadable):
                modules.setdefault(other.stem, read_source(*files_at(other)))
        start = Start(modules, _open_kit(None).exercise_names, {})
        with closing(start_runner(Limits())) as runner:
            program = load_here(start, [path.stem], runner)
        sys.modules[module.__name__] = program.load(path.stem)


def allow_importing_notebooks() -> None:
    if not any(isinstance(finder, NotebookImporter) for finder in sys.meta_path):
        sys.meta_path.append(NotebookImporter())


def _reached(function: object) -> tuple[dict[str, Callable[..., Any]], list[str]]:
    """The learner's functions that it uses, by name, and the libraries that grading refuses."""
    names: set[str] = set()
    functions = [function] if isinstance(function, FunctionType) else []
    for reached in functions:
        for instruction in instructions(reached.__code__):
            if instruction.opname == "IMPORT_NAME":
                names.add(instruction.argval)
            elif instruction.opname == "LOAD_GLOBAL":
                value = reached.__globals__.get(instruction.argval)
                if isinstance(value, ModuleType) and is_own_module(vars(value)):
                    found = [vars(value).get(name) for name in reached.__code__.co_names]
                else:
                    found = [value]
                for one in found:
                    if not (isinstance(one, FunctionType) and is_own_module(one.__globals__)):
                        names.add(_home(one))
                    elif one not in functions:
                        functions.append(one)
    tops = {name.partition(".")[0] for name in names} - LIBRARIES - DUMMIES - {""}
    own = {top for top in tops & sys.modules.keys() if is_own_module(vars(sys.modules[top]))}
    return {one.__name__: one for one in functions}, sorted(tops - own)


def is_own_module(namespace: dict[str, object]) -> bool:
    return is_own_file(str(namespace.get("__file__", "")))


def is_own_file(file: str) -> bool:
    """Whether this is a cell or a file of the learner's, and not part of what is installed."""
    installed = (sys.prefix, sys.base_prefix, "<frozen", __file__.rpartition("learner")[0])
    return not file.startswith(installed) and "-packages" not in file


def _home(value: object) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    return str(getattr(value, "__module__", None) or type(value).__module__)
