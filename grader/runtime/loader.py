"""Load a learner's modules from text, one top-level statement at a time."""

from __future__ import annotations

import builtins
import marshal
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from grader.runtime import libraries
from grader.runtime.failures import Lost, describe
from grader.runtime.libraries import LIBRARIES, STAND_INS, refusal
from grader.runtime.messages import REFERENCE, Compiled, Note, Raised, Running, Start, clip
from grader.runtime.statements import Statement, split_lines, statements, uncover_builtins
from grader.submission import Source


class Program:
    """The modules of one submission, and the imports between them."""

    def __init__(self, start: Start, tell: Callable[[Running | Note | Compiled], None]) -> None:
        self.start = start
        self.tell = tell
        self.loaded: dict[str, ModuleType] = {}
        self.lines: dict[str, list[str]] = {}
        self.overwritten: dict[tuple[str, str], Lost] = {}
        self.exercises = {name for names in start.lessons.values() for name in names}
        folders = (source.path.split("/")[:-1] for source in start.modules.values())
        self.packages = {"exercises"}.union(*folders)
        self.builtins = vars(builtins) | {
            "__import__": self.import_,
            "display": libraries.Anything(),
            "get_ipython": libraries.Anything(),
        }

    def function(self, module: str, name: str) -> Any:
        """Return what a lesson defines under this name, or None."""
        namespace = vars(self.module(module))
        lost = self.overwritten.get((self.start.modules[module].path, name))
        return namespace.get(name) if lost is None else lost

    def replace(self, functions: list[tuple[str, str]]) -> list[tuple[dict[str, Any], str, Any]]:
        """Put the reference's in their place, wherever they are held. Return what was there."""
        if not functions:
            return []
        right = {
            id(self.function(m, name)): self.function(REFERENCE + m, name) for m, name in functions
        }
        right.pop(id(None), None)
        namespaces = [vars(module) for module in self.loaded.values()]
        found = [
            (n, name, value) for n in namespaces for name, value in n.items() if id(value) in right
        ]
        for namespace, name, value in found:
            namespace[name] = right[id(value)]
        return found

    def find_line(self, file: str, number: int) -> tuple[str, str] | None:
        if (lines := self.lines.get(file)) is None:
            return None
        return f"{file}, line {number}", lines[number - 1] if 0 < number <= len(lines) else ""

    def module(self, name: str) -> ModuleType:
        source = self.start.modules.get(name)
        key = source.path if source else name  # one file may hold several lessons
        if key not in self.loaded:
            module = self.loaded[key] = sys.modules[name] = ModuleType(name)
            if source:
                vars(module).update(__builtins__=self.builtins, __file__=source.path)
                Loading(self, source, vars(module)).run()
            else:
                absent = Lost(Raised("prerequisite", name))
                vars(module).update(dict.fromkeys(self.start.lessons[name], absent))
        return self.loaded[key]

    def import_(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        first, *rest = name.split(".")
        if not level and first in LIBRARIES:
            return builtins.__import__(name, None, None, fromlist or ())
        if not level and first in STAND_INS:
            return libraries.module()
        if rest and not level and first not in self.packages:
            raise ModuleNotFoundError(refusal(name))
        top = inner = self._own(first, name)
        for part in rest:
            outer, inner = inner, self._own(part, name)
            vars(outer)[part] = inner
        for item in fromlist or ():
            if item not in vars(inner) and self._is_module(item):
                vars(inner)[item] = self.module(item)
        return inner if fromlist else top

    def _is_module(self, name: str) -> bool:
        return name in self.start.modules or name in self.start.lessons

    def _own(self, name: str, asked_for: str) -> ModuleType:
        if self._is_module(name):
            return self.module(name)
        if name in self.packages or not name:
            return self.loaded.setdefault(f"{name}/", ModuleType(name))
        raise ModuleNotFoundError(refusal(asked_for))


class Loading:
    """Runs one file's statements, and carries on after any that fails."""

    def __init__(self, program: Program, source: Source, namespace: dict[str, Any]) -> None:
        self.program = program
        self.source = source
        self.namespace = namespace
        self.answers: dict[str, Any] = {}
        self.stubs: set[str] = set()
        self.overwritten_at: dict[str, str] = {}
        # Cells can be run in any order, so what one needs may stand in a later one.
        self.too_early: list[tuple[Statement, str, str]] | None = [] if source.is_notebook else None

    def run(self) -> None:
        path, definitions = self.source.path, []
        for cell in self.source.cells:
            file = path if cell.number is None else f"{path}, cell {cell.number}"
            self.program.lines[file] = split_lines(cell.text)
            for statement in self._statements(cell.text, file):
                self._run(statement, file, clip(f"{file}, line {statement.line}"))
                if statement.kind == "definition":
                    definitions.append(statement.code)
        early, self.too_early = self.too_early, None
        for statement, file, place in early or ():
            if self.answers.keys().isdisjoint(statement.names):
                self._run(statement, file, place)
        uncover_builtins(self.namespace, definitions)
        for name, place in self.overwritten_at.items():
            message = f"{place} gives the name {name} to something else, so the function is gone."
            self.program.overwritten[path, name] = Lost(Raised("unusable", message=clip(message)))
            self.namespace[name] = self.answers[name]  # its callers are not at fault

    def _statements(self, text: str, file: str) -> list[Statement]:
        if compiled := self.program.start.compiled.get(file):
            return [Statement(*fields) for fields in marshal.loads(compiled)]
        found = list(statements(text, file))
        if not any(isinstance(statement.code, SyntaxError) for statement in found):
            self.program.tell(Compiled(clip(file), marshal.dumps([*map(tuple, found)])))
        return found

    def _run(self, statement: Statement, file: str, place: str) -> None:
        if statement.kind == "stub" and statement.names[0] in self.answers:
            self._note(f"{place}: this empty copy of {statement.names[0]} was passed over.")
        elif isinstance(statement.code, SyntaxError):
            self._fail(statement, place, self._syntax_error(statement.code, file))
        elif reason := self.program.start.stopped.get(place):
            self._fail(statement, place, Raised("unusable", message=clip(f"{place}: {reason}")))
        else:
            if statement.runs_code:
                self.program.tell(Running(clip(self.source.path), place))
            try:
                exec(statement.code, self.namespace)
            except BaseException as error:
                if isinstance(error, NameError) and self.too_early is not None:
                    self.too_early.append((statement, file, place))
                else:
                    self._fail(statement, place, describe(error, self.program.find_line))
            else:
                self._track(statement, place)
            if statement.runs_code:
                self.program.tell(Running())

    def _track(self, statement: Statement, place: str) -> None:
        """Remember each exercise's answer, and where its name is taken for something else."""
        for name in self.program.exercises.intersection(statement.names):
            if statement.kind == "stub":
                self.stubs.add(name)
            elif statement.kind == "definition":
                if name in self.stubs or name in self.answers:
                    self._note(f"{place}: {name} is defined more than once. This one counts.")
                self.answers[name] = self.namespace[name]
        for name in self.answers:
            if callable(self.namespace.get(name)):
                self.overwritten_at.pop(name, None)
            else:
                self.overwritten_at.setdefault(name, place)

    def _fail(self, statement: Statement, place: str, cause: Raised) -> None:
        for name in statement.names:
            if name not in self.namespace or (name in self.stubs and name not in self.answers):
                self.namespace[name] = Lost(cause)
                if name in self.program.start.lessons.get(self.namespace["__name__"], ()):
                    place = ""  # the exercise's own result tells all
        if cause.kind == "unusable":
            self._note(cause.message)
        elif cause.kind == "exception" and place:
            self._note(f"{place} was skipped. {cause.name}: {cause.message}")

    def _syntax_error(self, error: SyntaxError, file: str) -> Raised:
        place, text = self.program.find_line(file, error.lineno or 1) or (file, "")
        indent = len(text) - len(text.lstrip())
        caret = " " * max(0, min((error.offset or 1) - 1 - indent, 190)) + "^"
        lines = [clip(line, 200) for line in (place, f"    {text.strip()}", f"    {caret}")]
        return Raised("exception", type(error).__name__, clip(error.msg), lines)

    def _note(self, text: str) -> None:
        self.program.tell(Note(clip(self.source.path), clip(text)))
