"""Run one submission's calls in a worker, within its limits, replacing the worker as needed."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, Protocol

from grader.errors import GraderFault
from grader.runners.channel import TICK, Channel, Garbled, HungUp, Meter
from grader.runners.launch import Runner, Worker
from grader.runtime.messages import MAX_TEXT, Call, Compiled, Done, Note, Outcome, Running, Start

Why = Literal["slow", "asleep", "memory", "crash", "garbled", "budget"]

GRACE = 0.25  # for each top-level statement once its file's share of time is spent
STALLED_REPLY = 0.5  # a worker writes a reply in one go, so it never sleeps halfway through
INTERPRETER_MEGABYTES = 150
MAX_NOTES = 6
MAX_COMPILED = 2**21
MAX_INTERIM_REPLIES = 50_000
STATEMENT_STOPPED: dict[Why, str] = {
    "slow": "stopped, because code outside functions took too long.",
    "asleep": "stopped, because code outside functions took too long.",
    "memory": "skipped, because it used too much memory.",
    "crash": "skipped, because it ended Python.",
    "garbled": "skipped, because it interfered with the grader.",
}


class Stopped(Exception):
    """A call gave no outcomes."""

    def __init__(self, why: Why) -> None:
        self.why: Why = why


@dataclass
class Allowance:
    """CPU seconds left."""

    seconds: float


class Caller(Protocol):
    def call(
        self,
        module: str,
        function: str,
        cases: list[bytes],
        allowance: Allowance,
        max_lines: int | None = None,
    ) -> list[Outcome]: ...


class Session:
    """`start.stopped` grows as top-level statements are found that must not run again."""

    def __init__(self, launcher: Runner, start: Start) -> None:
        self.notes: dict[str, list[str]] = defaultdict(list)
        self.replaced: list[tuple[str, str]] = []
        self.launcher = launcher
        self.start = start
        self.limits = start.limits
        self._worker: Worker | None = None
        self._calls = 0
        self._room_for_code = MAX_COMPILED
        self._spent = 0.0
        self._scratch: dict[str, float] = defaultdict(float)
        self._finished: set[str | None] = set()
        self._statement = Running()

    def call(
        self,
        module: str,
        function: str,
        cases: list[bytes],
        allowance: Allowance,
        max_lines: int | None = None,
    ) -> list[Outcome]:
        # A crash or a lack of memory may be an earlier exercise's doing, and a stall the
        # machine's, so each gets a second try in a new worker.
        retried = False
        seconds = allowance.seconds
        while self._spent < self.limits.budget:
            allowance.seconds = seconds
            self._calls += 1
            try:
                outcomes = self._ask(
                    Call(self._calls, module, function, cases, max_lines, self.replaced), allowance
                )
            except Stopped as stop:
                self.close()
                place = self._statement.place
                if place and place not in self.start.stopped:
                    self.start.stopped[place] = STATEMENT_STOPPED[stop.why]
                    self._spent += TICK
                    continue
                if retried or stop.why == "slow":
                    raise
            else:
                if not any(o.raised and o.raised.name == "MemoryError" for o in outcomes):
                    return outcomes
                self.close()
                if retried:
                    return outcomes
            retried = True
        raise Stopped("budget")

    def close(self) -> None:
        if self._worker:
            self._worker.end()
            self._worker = None

    def _ask(self, call: Call, allowance: Allowance) -> list[Outcome]:
        self._statement = Running()
        if not self._worker:
            try:
                self._worker = self.launcher.launch()
            except OSError as error:
                raise GraderFault(f"A worker could not be started: {error}") from error
            self._channel = Channel(self._worker.connection)
            self._channel.send(self.start)
        self._channel.send(call)
        try:
            done = self._wait(Meter(self._worker.pid), allowance)
        except HungUp:
            raise Stopped("crash") from None
        except Garbled:
            raise Stopped("garbled") from None
        if done.number != call.number or len(done.outcomes) != len(call.cases):
            raise Stopped("garbled")
        return done.outcomes

    def _wait(self, meter: Meter, allowance: Allowance) -> Done:
        idle = stalled = in_statement = 0.0
        patience = allowance.seconds
        replies = 0
        while not isinstance(reply := self._channel.receive(TICK), Done):
            if reply:
                replies += 1
                if replies > MAX_INTERIM_REPLIES:
                    raise Garbled
                if isinstance(reply, Note):
                    self._note(reply)
                elif isinstance(reply, Compiled):
                    self._keep(reply)
                else:
                    self._finished.add(self._statement.place)
                    self._statement, in_statement = reply, 0.0
            use = meter.read()
            self._spent += use.cpu + use.idle
            if use.megabytes > self.limits.megabytes + INTERPRETER_MEGABYTES:
                raise Stopped("memory")
            if self._statement.place:
                in_statement += use.cpu + use.idle
                self._charge_statement(use.cpu + use.idle, in_statement)
                continue
            allowance.seconds -= use.cpu
            idle += use.idle
            stalled += use.idle if self._channel.stalled else 0
            if stalled > STALLED_REPLY:
                raise Garbled
            if allowance.seconds < 0 or idle > patience:
                raise Stopped("slow" if allowance.seconds < 0 else "asleep")
        return reply

    def _charge_statement(self, seconds: float, so_far: float) -> None:
        share, file = self.limits.scratch_seconds, self._statement.file
        if self._statement.place in self._finished:  # it was paid for in an earlier worker
            too_long = so_far > 2 * share
        else:
            self._scratch[file] += seconds
            too_long = self._scratch[file] > share and so_far > GRACE
        if too_long or self._spent > 2 * self.limits.budget:
            raise Stopped("slow")

    def _keep(self, compiled: Compiled) -> None:
        self._room_for_code -= len(compiled.statements) + MAX_TEXT
        if self._room_for_code > 0:
            self.start.compiled.setdefault(compiled.file, compiled.statements)

    def _note(self, note: Note) -> None:
        if any(source.path == note.file for source in self.start.modules.values()):
            notes = self.notes[note.file]
            if note.text not in notes and len(notes) < MAX_NOTES:
                notes.append(note.text)
