"""Run one file's top-level statements, and carry on after any that fails."""

import ast
import builtins
import linecache
from collections.abc import Iterator
from functools import cached_property
from types import CodeType
from typing import TYPE_CHECKING, Any

from grader.runtime.failures import NO_ACCESS, Lost, describe, let_go
from grader.runtime.messages import Note, Raised, Running, clip, spot
from grader.runtime.source import Source
from grader.runtime.statements import (
    Statement,
    instructions,
    only_called,
    split_lines,
    statements,
    syntax_advice,
)

if TYPE_CHECKING:
    from grader.runtime.loader import Program

BUILTINS = frozenset(name for name in vars(builtins) if not name.startswith("_"))
RESTORED = (
    "The function was put back for grading, but your own code cannot call it after that line, so "
    "choose another name there."
)


class Loading:
    def __init__(self, program: Program, source: Source, namespace: dict[str, Any]) -> None:
        self.program, self.source, self.namespace = program, source, namespace
        start = program.start
        self.lessons = [id for id, one in start.modules.items() if one.path == source.path]
        self.own = {name for id in self.lessons for name in start.lessons.get(id, ())}
        self.exercises = {name for names in start.lessons.values() for name in names}
        # Another lesson's function may have been pasted here, and the same bug with it.
        self.stand_ins = {
            one.name: one
            for one in program.stand_ins
            if one.lesson in self.lessons or one.name not in self.own
        }
        self.standing_in: dict[str, object] = {}
        self.answers: set[str] = set()
        self.stubs: set[str] = set()
        self.redefined_at: dict[str, str] = {}
        self.overwritten: dict[str, tuple[object, str]] = {}
        """Each function whose name was given to something else, with the place of that."""
        # Cells can be run in any order, so what one needs may stand in a later one.
        self.too_early: list[tuple[Statement, str, str]] | None = [] if source.is_notebook else None

    def run(self) -> None:
        self._place_stand_ins(self.own)
        for file, text in self._cells():
            lines = self.program.lines[file] = split_lines(text)
            linecache.cache[file] = 0, None, [f"{line}\n" for line in lines], file
            for statement in statements(text, file):
                self._run(statement, file, clip(f"{file}, line {statement.line}"))
        early, self.too_early = self.too_early, None
        for statement, file, place in early or ():
            if self.answers.isdisjoint(statement.names):
                self._run(statement, file, place)
        for name, place in self.redefined_at.items():
            message = f"{place}: {name} is defined more than once. This one counts."
            self._note(message, bears_on_marks=True)
        self._restore_functions()

    def _restore_functions(self) -> None:
        """Scratch lines such as `sum = 0` or `loss = loss(x)` must not break right answers."""
        names = (BUILTINS & self.namespace.keys()) | self.overwritten.keys()
        if not (taken := {name for name in names if not callable(self.namespace.get(name))}):
            return
        for name in sorted(taken & (self.exercises | only_called(self._definitions()))):
            if name in self.overwritten:
                self.namespace[name], place = self.overwritten[name]
                self._note(f"{place} gives the name {name} to something else. {RESTORED}")
            else:
                del self.namespace[name]

    def _cells(self) -> Iterator[tuple[str, str]]:
        """The name and the text of each."""
        path = self.source.path
        for cell in self.source.cells:
            yield path if cell.number is None else f"{path}, cell {cell.number}", cell.text

    def _definitions(self) -> Iterator[Statement]:
        for file, text in self._cells():
            for one in statements(text, file):
                if one.kind == "definition" and isinstance(one.code, CodeType):
                    yield one

    @cached_property
    def _needed(self) -> set[str]:
        """The exercises, and the names that any function reads."""
        codes = (one.code for one in self._definitions() if isinstance(one.code, CodeType))
        steps = (one for code in codes for one in instructions(code))
        return self.own | {one.argval for one in steps if one.opname == "LOAD_GLOBAL"}

    def _run(self, statement: Statement, file: str, place: str) -> None:
        if statement.kind == "stub" and statement.names[0] in self.answers:
            self._note(f"{place}: this empty copy of {statement.names[0]} was passed over.")
        elif isinstance(statement.code, SyntaxError):
            self._fail(statement, place, self._syntax_error(statement.code, file))
        elif reason := self.program.start.stopped.get(place):
            self._fail(statement, place, Raised("unusable", message=clip(f"{place} {reason}")))
        else:
            if is_timed := statement.runs_code and self.program.loading:
                self.program.tell(Running(clip(self.source.path), place))
            before = dict(self.namespace)
            try:
                self._execute(statement, statement.code)
            except BaseException as error:
                if isinstance(error, MemoryError) and is_timed:
                    self.program.tell(Running(clip(self.source.path), place, True))
                if isinstance(error, NameError) and self.too_early is not None:
                    self.too_early.append((statement, file, place))
                else:
                    self._fail(statement, place, describe(error, self.program.find_line))
                    let_go(error)
            else:
                self._track(statement, place)
            for name, value in before.items():
                if callable(value) and not callable(self.namespace.get(name)):
                    self.overwritten[name] = value, place
            if is_timed:
                self.program.tell(Running())
        defined = statement.names if statement.kind != "other" else ()
        self._place_stand_ins(self.own.union(defined) if self.stand_ins else set())

    def _execute(self, statement: Statement, code: CodeType) -> None:
        name = self.namespace.get("__name__")
        # A notebook's main guard holds, but its classes must know where they can be found.
        if is_guard := self.source.is_notebook and _asks_if_main(statement, code):
            self.namespace["__name__"] = "__main__"
        try:
            exec(code, self.namespace)
        finally:
            if is_guard:
                self.namespace["__name__"] = name

    def _place_stand_ins(self, names: set[str]) -> None:
        for name in names & self.stand_ins.keys():
            own = self.namespace.get(name)
            if name not in self.standing_in or own is not self.standing_in[name]:
                function = self.program.stand_in_for(self.stand_ins[name], own)
                self.namespace[name] = self.standing_in[name] = function

    def _track(self, statement: Statement, place: str) -> None:
        """Remember which exercises have a stub, which an answer, and which more than one."""
        for name in self.exercises.intersection(statement.names):
            if statement.kind == "stub":
                self.stubs.add(name)
            elif statement.kind == "definition":
                if name in self.stubs or name in self.answers:
                    self.redefined_at[name] = place
                self.answers.add(name)

    def _fail(self, statement: Statement, place: str, cause: Raised) -> None:
        for name in statement.names:
            if name not in self.namespace or (name in self.stubs and name not in self.answers):
                self.namespace[name] = Lost(cause)
                if name in self.own:
                    place = ""  # the exercise's own result tells all
        bound = {*statement.names}
        if isinstance(statement.code, CodeType):
            steps = instructions(statement.code)
            bound |= {one.argval for one in steps if one.opname == "STORE_NAME"}
        is_needed = bool(bound and bound & self._needed)
        if cause.kind == "unusable":
            self._note(cause.message, None, is_needed)
        elif cause.kind == "exception" and place:
            refused = place if cause.message.endswith(NO_ACCESS) and not statement.names else None
            self._note(f"{place} was skipped. {cause.name}: {cause.message}", refused, is_needed)

    def _syntax_error(self, error: SyntaxError, file: str) -> Raised:
        place, text = self.program.find_line(file, error.lineno or 1) or (file, "")
        indent = len(text) - len(text.lstrip())
        caret = " " * max(0, min((error.offset or 1) - 1 - indent, 190)) + "^"
        lines = [clip(line, 200) for line in (place, f"    {text.strip()}", f"    {caret}")]
        advice = syntax_advice(text)
        name, message = ("SyntaxError", advice) if advice else (type(error).__name__, error.msg)
        return Raised("exception", name, clip(message), lines, spot(file, error.lineno or 1))

    def _note(self, text: str, refused: str | None = None, bears_on_marks: bool = False) -> None:
        self.program.tell(Note(clip(self.source.path), clip(text), refused, bears_on_marks))


def _asks_if_main(statement: Statement, code: CodeType) -> bool:
    if not statement.node or "__name__" not in code.co_names:
        return False
    parts = ast.walk(statement.node)
    return any(isinstance(part, ast.Constant) and part.value == "__main__" for part in parts)
