"""The runner in a browser, which has one process and no threads. It is for the user's own code.

An alarm stops Python code that runs too long. What no alarm can reach, such as one long call of
numpy, is ended by the page. It then starts Python again and says where the last one was.
"""

import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import FrameType

from msgspec.structs import replace

from grader.runners.base import Allowance, Limits, Stopped, Why, Worker
from grader.runners.notes import STATEMENT_STOPPED, Notes
from grader.runners.refusals import refuse_while
from grader.runtime.failures import Looping
from grader.runtime.loader import Program
from grader.runtime.messages import Call, Note, Outcome, Probe, Running, StandIn, Start
from grader.runtime.serve import prepare, reset

Alarm = Callable[[str, float], object]
"""Is told what is about to run, and sends SIGALRM from so many seconds on. With 0 it stops."""


class BrowserRunner:
    def __init__(self, limits: Limits, alarm: Alarm) -> None:
        self.limits, self.set_alarm = limits, alarm
        self.ended: Mapping[str, Why] = {}
        """What was running when the page had to end Python, on this very work."""
        self.has_rung = False
        self._program: Program | None = None
        prepare()
        refuse_while(lambda: self._program is not None)
        signal.signal(signal.SIGALRM, self._ring)

    def worker(self, start: Start, budget: Allowance, private: bool = False) -> Worker:
        return BrowserWorker(self, start)

    def unconfined(self) -> str:
        return "they run in the same process as the judge"

    def close(self) -> None:
        pass

    @contextmanager
    def running(self, program: Program, what: str, seconds: float) -> Iterator[None]:
        self._program, self.has_rung = program, False
        self.set_alarm(what, seconds)
        try:
            yield
        finally:
            self._program = None
            self.set_alarm("", 0)

    def _ring(self, number: int, frame: FrameType | None) -> None:
        """Only the learner's code is interrupted, so that ours can always tidy up after it."""
        while frame and self._program:
            if frame.f_code.co_filename in self._program.lines:
                self.has_rung = True
                raise Looping
            frame = frame.f_back


class BrowserWorker:
    def __init__(self, runner: BrowserRunner, start: Start) -> None:
        self.stand_ins: Sequence[StandIn] = ()
        self.used: set[str] = set()
        self._notes = Notes({source.path for source in start.modules.values()})
        self.notes = self._notes.by_file
        self._runner, self._start = runner, start
        self._program: Program | None = None
        self._loaded: set[str] = set()
        self._statement = ""

    def call(
        self,
        lesson: str,
        name: str,
        cases: list[bytes],
        allowance: Allowance,
        probe: Probe | None = None,
    ) -> list[Outcome]:
        program, runner = self.loaded(lesson), self._runner
        if why := runner.ended.get(name):
            raise Stopped(why)
        reset()
        with runner.running(program, name, max(allowance.seconds, 0.001)):
            outcomes = program.call(Call(0, lesson, name, cases, probe))
        if runner.has_rung:
            allowance.seconds = 0
            raise Stopped("slow")
        self.used |= program.used
        return outcomes

    def loaded(self, lesson: str) -> Program:
        """A statement that has to be stopped is left out, and loading begins again."""
        while True:
            if not self._program or self._program.stand_ins != list(self.stand_ins):
                ended = {place: STATEMENT_STOPPED[why] for place, why in self._runner.ended.items()}
                start = replace(self._start, stopped=self._start.stopped | ended)
                self._program, self._loaded = Program(start, self._told, self.stand_ins), set()
            if lesson in self._loaded:
                return self._program
            reset()
            stopped = len(self._start.stopped)
            with self._runner.running(self._program, "", 0):
                self._program.load(lesson)
            self._loaded.add(lesson)
            if len(self._start.stopped) > stopped:
                self.close()

    def take_over(self, other: Worker) -> None:
        other.close()

    def close(self) -> None:
        self._program = None

    def _told(self, message: Running | Note) -> None:
        runner = self._runner
        if isinstance(message, Note):
            if not runner.has_rung:
                self._notes.add(message)
            return
        if runner.has_rung:
            self._start.stopped[self._statement] = STATEMENT_STOPPED["slow"]
        if message.place and message.is_out_of_memory:
            self._start.stopped[message.place] = STATEMENT_STOPPED["memory"]
        self._statement, runner.has_rung = message.place or "", False
        runner.set_alarm(self._statement, runner.limits.scratch_seconds * bool(message.place))
