"""Run code in this process, with no limits and no confinement: only for the user's own code."""

import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from types import FunctionType, ModuleType
from typing import Any, Protocol

from grader.runners.base import Allowance, Limits, Runner, Stopped, Worker
from grader.runtime.calls import nowhere, run_cases
from grader.runtime.failures import FindLine
from grader.runtime.loader import Program, reference
from grader.runtime.messages import ENCODER, Edited, Outcome, Probe, StandIn, Start, TryEdits
from grader.runtime.source import Cell, Source
from grader.runtime.standins import copy_of, in_place_of, redirected
from grader.submission import Submission


class Confined(Protocol):
    """A copy of live functions in a worker that has limits."""

    def try_edits(
        self, name: str, cases: list[bytes], allowance: Allowance, probe: TryEdits
    ) -> list[Outcome]: ...

    def close(self) -> None: ...


class LiveRunner:
    """Runs functions that exist already, such as a notebook's. It is its own worker."""

    def __init__(
        self,
        functions: dict[tuple[str, str], Callable[..., object]],
        find_line: FindLine = nowhere,
        confine: Callable[[], Confined] | None = None,
    ) -> None:
        """`functions` holds them by lesson and name. Without `confine`, no edit is tried."""
        self._confine = confine
        self._confined: Confined | None = None
        self.limits = Limits()
        self.stand_ins: Sequence[StandIn] = ()
        self.used: set[str] = set()
        self.notes: dict[str, list[str]] = {}
        self._functions, self._find_line = functions, find_line
        text = "\n".join(f"from {lesson} import {name}" for lesson, name in functions)
        modules = {lesson: Source(lesson, (Cell(text),)) for lesson, _ in functions}
        self.submission = Submission(id="live", modules=modules)

    def worker(self, start: Start, budget: Allowance, private: bool = False) -> Worker:
        return LiveRunner(self._functions, self._find_line, self._confine)

    def call(
        self,
        lesson: str,
        name: str,
        cases: list[bytes],
        allowance: Allowance,
        probe: Probe | None = None,
    ) -> list[Outcome]:
        if isinstance(probe, TryEdits):  # an edit may take all memory, and nothing here limits it
            if not self._confine:
                return [Outcome(ENCODER.encode(Edited({}, [])))] * len(cases)
            self._confined = self._confined or self._confine()
            return self._confined.try_edits(name, cases, allowance, probe)
        with ExitStack() as standing_in:
            for one in self.stand_ins:
                if isinstance(own := self._functions.get((one.lesson, one.name)), FunctionType):
                    used = partial(self.used.add, one.name)
                    stand_in = in_place_of(copy_of(own), cache(partial(reference, one)), used)
                    standing_in.enter_context(redirected(own, stand_in))
            function = self._functions.get((lesson, name))
            return run_cases(function, cases, self._find_line, self.limits.output, probe)

    def unconfined(self) -> str:
        return "they run in this process"

    def take_over(self, other: Worker) -> None:
        other.close()

    def close(self) -> None:
        if self._confined:
            self._confined.close()
        self._confined = None


class OpenProgram(Program):
    """A program for debugging: pdb is the real one, and a call has the terminal."""

    def _import(self, name: str, *args: Any, **kwargs: Any) -> Any:
        if name in ("pdb", "ipdb"):
            return import_module(name if find_spec(name) else "pdb")
        return super()._import(name, *args, **kwargs)

    def load(self, name: str) -> ModuleType:
        """Scratch code may reach a breakpoint while it loads, when there is no terminal."""
        from pdb import Pdb

        before = Pdb.set_trace, sys.breakpointhook
        Pdb.set_trace = sys.breakpointhook = lambda *args, **kwargs: None  # type: ignore[method-assign]
        try:
            return super().load(name)
        finally:
            Pdb.set_trace, sys.breakpointhook = before  # type: ignore[method-assign]

    def call_openly(
        self, lesson: str, name: str, packed: bytes, around: AbstractContextManager[object]
    ) -> Outcome:
        function = self.function(lesson, name)
        streams = sys.stdin, sys.stdout, sys.stderr, warnings.showwarning

        def openly(*args: Any, **kwargs: Any) -> Any:
            sys.stdin, sys.stdout, sys.stderr, warnings.showwarning = streams
            with around:
                return function(*args, **kwargs)

        called = openly if callable(function) else function
        _, modes = self._modes[self.start.modules[lesson].path]
        return run_cases(called, [packed], self.find_line, modes=modes, interruptible=False)[0]


def load_here(
    start: Start, modules: Sequence[str], runner: Runner, program: Program | None = None
) -> Program:
    """A worker loads them first, to find the top-level statements that loop or crash."""
    with closing(runner.worker(start, Allowance(runner.limits.budget))) as worker:
        for module in modules:
            with suppress(Stopped):
                worker.call(module, "", [], Allowance(runner.limits.seconds))
    program, before = program or Program(start), dict(sys.modules)
    for module in modules:
        program.load(module)
    for name in start.modules.keys() - before.keys():  # the user's own imports stay as they were
        sys.modules.pop(name, None)
    sys.modules.update(before)
    return program
