"""A worker in another process: hold it to its limits, and replace the process as needed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Self

from msgspec.structs import replace

from grader.errors import GraderFault
from grader.runners.base import Allowance, Limits, Stopped
from grader.runners.channel import TICK, Channel, Meter
from grader.runners.notes import STATEMENT_STOPPED, Notes
from grader.runners.processes import Process
from grader.runtime.messages import Call, Done, Load, Note, Outcome, Probe, Running, StandIn, Start

GRACE = 0.25  # for each top-level statement once its file's share of time is spent
STALLED_REPLY = 0.5  # a worker writes a reply in one go, so it never sleeps halfway through
INTERPRETER_MEGABYTES = 150
MAX_REFUSED = 10_000


class SupervisedWorker:
    _channel: Channel
    _meter: Meter

    def __init__(
        self,
        launch: Callable[[], Process],
        limits: Limits,
        start: Start,
        budget: Allowance,
        private: bool,
    ) -> None:
        self.stand_ins: Sequence[StandIn] = ()
        self.used: set[str] = set()
        self._launch, self._limits, self._start, self._budget = launch, limits, start, budget
        self._stopped = {} if private else start.stopped
        self._files = {source.path for source in start.modules.values()}
        self._notes = Notes(self._files)
        self.notes = self._notes.by_file
        self._process: Process | None = None
        self._loaded: tuple[list[StandIn], set[str]] = [], set()
        """The lessons that its process has loaded, with these stand-ins."""
        self._requests = 0
        self._scratch: dict[str, float] = defaultdict(float)
        self._finished: set[str | None] = set()
        self._statement = Running()

    def call(
        self,
        lesson: str,
        name: str,
        cases: list[bytes],
        allowance: Allowance,
        probe: Probe | None = None,
    ) -> list[Outcome]:
        # A crash or a lack of memory may be an earlier exercise's doing, and a stall the
        # machine's, so each gets a second try in a new process.
        retried, seconds = False, allowance.seconds
        while self._budget.seconds > 0:
            allowance.seconds = seconds
            try:
                self._load(lesson)
                done = self._ask(Call(0, lesson, name, cases, probe), allowance)
                if len(done.outcomes) != len(cases):
                    raise Stopped("garbled")
            except Stopped as stop:
                self.close()
                place = self._statement.place
                if stop.why != "budget" and place and place not in self._stopped:
                    self._stopped[place] = STATEMENT_STOPPED[stop.why]
                    self._budget.seconds -= TICK
                    continue
                if retried or stop.why in ("slow", "budget"):
                    raise
            else:
                self.used.update(one.name for one in self.stand_ins if one.name in done.used)
                if not any(o.raised and o.raised.name == "MemoryError" for o in done.outcomes):
                    return done.outcomes
                self.close()
                if retried:
                    return done.outcomes
            retried = True
        raise Stopped("budget")

    def take_over(self, other: Self) -> None:
        if other._process:
            self._process, self._channel, self._meter = other._process, other._channel, other._meter
            self._loaded, self._requests = other._loaded, other._requests
            other._process = None

    def close(self) -> None:
        if self._process:
            self._process.end()
        self._process = None

    def _load(self, lesson: str) -> None:
        if not self._process:
            try:
                self._process = self._launch()
            except OSError as error:
                raise GraderFault(f"A worker could not be started: {error}") from error
            self._channel = Channel(self._process.connection)
            self._meter, self._loaded = Meter(self._process.pid), ([], set())
            self._channel.send(replace(self._start, stopped=self._start.stopped | self._stopped))
        if self._loaded[0] != (stand_ins := list(self.stand_ins)):
            self._loaded = stand_ins, set()
        if lesson not in self._loaded[1]:
            seconds = max(self._limits.seconds, Limits().seconds)
            self._ask(Load(0, lesson, stand_ins), Allowance(seconds))
            self._loaded[1].add(lesson)

    def _ask(self, request: Load | Call, allowance: Allowance) -> Done:
        self._statement = Running()
        request.number = self._requests = self._requests + 1
        self._channel.send(request)
        self._meter.begin()
        idle = stalled = in_statement = 0.0
        patience = allowance.seconds
        while True:
            reply = self._channel.receive()
            use = self._meter.read(has_spoken=reply is not None)
            self._budget.seconds -= use.since_last
            if isinstance(reply, Done) and reply.number == request.number:
                return reply
            if isinstance(reply, Note):
                self._note(reply)
            elif isinstance(reply, Running) and isinstance(request, Load):
                if reply.is_out_of_memory:
                    self._statement = reply
                    raise Stopped("memory")
                if in_statement:
                    self._finished.add(self._statement.place)
                self._statement, in_statement = reply, 0.0
            elif reply:
                raise Stopped("garbled")
            if use.megabytes > self._limits.megabytes + INTERPRETER_MEGABYTES:
                raise Stopped("memory")
            if self._statement.place:
                in_statement += use.cpu + use.idle
                self._charge_statement(use.cpu + use.idle, in_statement)
                continue
            allowance.seconds -= use.cpu
            idle += use.idle
            stalled += use.idle if self._channel.stalled else 0
            if stalled > STALLED_REPLY:
                raise Stopped("garbled")
            if allowance.seconds < 0 or idle > patience:
                raise Stopped("slow" if allowance.seconds < 0 else "asleep")

    def _charge_statement(self, seconds: float, so_far: float) -> None:
        share, file = self._limits.scratch_seconds, self._statement.file
        file = file if file in self._files else ""  # a made-up name brings no fresh share
        if self._budget.seconds < 0:
            raise Stopped("budget")
        if self._statement.place in self._finished:  # it was paid for in an earlier process
            too_long = so_far > 2 * share
        else:
            self._scratch[file] += seconds
            too_long = self._scratch[file] > share and so_far > GRACE
        if too_long:
            raise Stopped("slow")

    def _note(self, note: Note) -> None:
        if note.refused and len(self._stopped) < MAX_REFUSED:  # it must not run unconfined later
            self._stopped.setdefault(note.refused, note.text.removeprefix(note.refused).strip())
        self._notes.add(note)
