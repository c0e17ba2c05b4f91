"""`check(softmax)`: judge a live function, in the learner's own process and with no limits."""

from __future__ import annotations

import linecache
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.errors import BadInput
from grader.intake.entries import Unreadable
from grader.intake.files import files_at
from grader.intake.sources import read_source
from grader.judge.attempt import Attempt
from grader.judge.marking import NOTHING_TO_SHOW, explain, mark_public
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.kit.locate import open_kit
from grader.learner.guidance import questions_answered
from grader.reports.pages import lines_as_html
from grader.reports.terminal import Line, as_text, explanation, points, wrapped
from grader.result import ExerciseResult
from grader.runtime.calls import Direct
from grader.runtime.libraries import LIBRARIES, STAND_INS, refusal
from grader.runtime.limits import Limits
from grader.runtime.statements import (
    Statement,
    assigned,
    called_and_read,
    instructions,
    statements,
    uncover_builtins,
)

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
        """Run its imports, definitions and constants, but none of its checks and experiments."""
        assert module.__spec__ and module.__spec__.origin
        module.__file__ = module.__spec__.origin
        try:
            source = read_source(*files_at(Path(module.__file__)))
        except Unreadable as error:
            raise ImportError(f"{module.__file__} {error}.") from None
        found: list[tuple[str, Statement]] = []
        for cell in source.cells:
            file = f"{source.path}, cell {cell.number}"
            linecache.cache[file] = (len(cell.text), None, cell.text.splitlines(True), file)
            found += [(file, statement) for statement in statements(cell.text, file)]
        definitions = [one.code for _, one in found if one.kind == "definition"]
        needed = set.union(*called_and_read(definitions))
        defined: set[str] = set()
        for file, statement in found:
            try:
                if isinstance(code := statement.code, SyntaxError):
                    raise code
                if _is_wanted(statement, code, defined, needed):
                    exec(code, vars(module))
            except Exception as error:
                warnings.warn(f"{file}, line {statement.line} was skipped: {error}", stacklevel=1)
            if statement.kind != "import":
                defined.update(statement.names)
        uncover_builtins(vars(module), definitions)


def _is_wanted(statement: Statement, code: CodeType, defined: set[str], needed: set[str]) -> bool:
    """`defined` holds the functions so far, and `needed` the globals that any function uses."""
    if statement.kind == "assignment":
        return defined.isdisjoint(code.co_names) or bool(assigned(code) & needed - defined)
    if statement.kind == "stub":
        return defined.isdisjoint(statement.names)
    return statement.kind != "other"


def allow_importing_notebooks() -> None:
    if not any(isinstance(finder, NotebookImporter) for finder in sys.meta_path):
        sys.meta_path.append(NotebookImporter())


def forbidden_imports(function: object) -> list[str]:
    names: set[str] = set()
    functions = [function] if isinstance(function, FunctionType) else []
    for reached in functions:
        for instruction in instructions(reached.__code__):
            if instruction.opname == "IMPORT_NAME":
                names.add(instruction.argval)
            elif instruction.opname == "LOAD_GLOBAL":
                value = reached.__globals__.get(instruction.argval)
                is_own = isinstance(value, FunctionType) and is_own_module(value.__globals__)
                if not is_own:
                    names.add(_home(value))
                elif value not in functions:
                    functions.append(value)  # type: ignore[arg-type]
    tops = {name.partition(".")[0] for name in names} - LIBRARIES - STAND_INS - {""}
    return sorted(
        top for top in tops if top not in sys.modules or not is_own_module(vars(sys.modules[top]))
    )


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
