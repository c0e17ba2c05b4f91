"""Run code in this process, with no limits and no confinement: only for the user's own code."""

import sys
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import cache, partial
from types import FunctionType

from grader.runners.base import Allowance, Limits, Runner, Stopped, Worker
from grader.runtime.calls import nowhere, run_cases
from grader.runtime.failures import FindLine
from grader.runtime.loader import Program, reference
from grader.runtime.messages import Outcome, Probe, StandIn, Start
from grader.runtime.source import Cell, Source
from grader.runtime.standins import copy_of, in_place_of, redirect
from grader.submission import Submission


class LiveRunner:
    """Runs functions that exist already, such as a notebook's. It is its own worker."""

    def __init__(
        self, functions: dict[tuple[str, str], Callable[..., object]], find_line: FindLine = nowhere
    ) -> None:
        """`functions` holds them by lesson and name."""
        self.limits = Limits()
        self.stand_ins: Sequence[StandIn] = ()
        self.used: set[str] = set()
        self.notes: dict[str, list[str]] = {}
        self._functions, self._find_line = functions, find_line
        text = "\n".join(f"from {lesson} import {name}" for lesson, name in functions)
        modules = {lesson: Source(lesson, (Cell(text),)) for lesson, _ in functions}
        self.submission = Submission(id="live", modules=modules)

    def worker(self, start: Start, budget: Allowance, private: bool = False) -> Worker:
        return LiveRunner(self._functions, self._find_line)

    def call(
        self,
        lesson: str,
        name: str,
        cases: list[bytes],
        allowance: Allowance,
        probe: Probe | None = None,
    ) -> list[Outcome]:
        originals = []
        try:
            for one in self.stand_ins:
                if isinstance(own := self._functions.get((one.lesson, one.name)), FunctionType):
                    originals.append((own, copy := copy_of(own)))
                    used = partial(self.used.add, one.name)
                    redirect(own, in_place_of(copy, cache(partial(reference, one)), used))
            function = self._functions.get((lesson, name))
            return run_cases(function, cases, self._find_line, self.limits.output, probe)
        finally:
            for own, copy in reversed(originals):
                own.__code__, own.__kwdefaults__ = copy.__code__, copy.__kwdefaults__

    def unconfined(self) -> str:
        return "they run in this process"

    def close(self) -> None:
        pass


def load_here(start: Start, modules: Sequence[str], runner: Runner) -> Program:
    """A worker loads them first, to find the top-level statements that loop or crash."""
    with closing(runner.worker(start, Allowance(runner.limits.budget))) as worker:
        for module in modules:
            with suppress(Stopped):
                worker.call(module, "", [], Allowance(runner.limits.seconds))
    program, before = Program(start), dict(sys.modules)
    for module in modules:
        program.load(module)
    for name in start.modules.keys() - before.keys():  # the user's own imports stay as they were
        sys.modules.pop(name, None)
    sys.modules.update(before)
    return program
