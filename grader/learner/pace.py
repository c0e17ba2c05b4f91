"""Tell a learner which of their functions makes a demo crawl, and put ours in its place."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Collection
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from types import FunctionType
from typing import Any

from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.reports.terminal import as_text, wrapped
from grader.runtime.standins import Function, copy_of, in_place_of, redirected

PATIENCE = 2  # seconds in one function, without those that it calls, before it is looked at
CRAWLING = 10  # times the reference's time
STRIKES = 4
SLOW = (
    "Your {name} is slow: here it takes over {ratio} times as long as ours, which makes this demo "
    "crawl. That costs no points. Look for a loop that does more than it must, or that goes over "
    "an array. To have ours in its place, run the demo with {offer}."
)


@dataclass(eq=False)
class Call:
    exercise: Exercise
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    start: float
    end: float | None = None


class Pace:
    """A call may last for minutes, so a thread of its own keeps an eye on the times."""

    def __init__(self, kit: Kit, borrowed: Collection[str], offer: str = "--borrow {}") -> None:
        self.borrowed = {kit.exercise(name) for name in borrowed}
        self._ours = {one: kit.reference(one.lesson, one.name) for one in self.borrowed}
        self._kit, self._offer = kit, offer
        self._followed: set[FunctionType] = set()
        self._redirections = ExitStack()
        self._running: list[Call] = []
        self._latest: dict[Exercise, Call] = {}
        self._spent: Counter[Exercise] = Counter()
        self._since = 0
        self._done = threading.Event()

    def __enter__(self) -> None:
        if self._kit.has_reference:
            threading.Thread(target=self._look_on, daemon=True).start()

    def __exit__(self, *exception: object) -> None:
        self._done.set()
        self._redirections.close()

    def follow(self, exercise: Exercise, function: object) -> None:
        """From now on, time this function or replace it, whoever calls it."""
        if not isinstance(function, FunctionType) or function in self._followed:
            return
        self._followed.add(function)
        if exercise in self.borrowed:
            target = in_place_of(copy_of(function), lambda: self._ours[exercise], lambda: None)
        else:
            target = self._timed(exercise, function)
        self._redirections.enter_context(redirected(function, target))

    def _timed(self, exercise: Exercise, function: FunctionType) -> Function:
        """While it runs it is itself again, so no recursion pays in frames or in time."""
        own = function.__code__, function.__kwdefaults__

        def timed(*args: Any, **kwargs: Any) -> Any:
            forwarding = function.__code__, function.__kwdefaults__
            call = Call(exercise, args, kwargs, self._charge())
            self._running.append(call)
            try:
                function.__code__, function.__kwdefaults__ = own
                return function(*args, **kwargs)
            finally:
                function.__code__, function.__kwdefaults__ = forwarding
                call.end = self._charge()
                self._latest[exercise] = self._running.pop()

        return timed

    def _charge(self) -> float:
        """Give the time since the last charge to the function that was running."""
        now = time.perf_counter_ns()
        for call in self._running[-1:]:
            self._spent[call.exercise] += now - self._since
        self._since = now
        return now / 1e9

    def _look_on(self) -> None:
        """A busy machine can hold up any one call, so several in a row must be slow."""
        ours = cache(self._time_ours)
        strikes: Counter[Exercise] = Counter()
        settled: set[Exercise] = set()
        while not self._done.wait(PATIENCE / 4):
            now = self._charge()
            calls = {call.exercise: call for call in [*self._running]} | self._latest
            for exercise, call in calls.items():
                if exercise in settled or self._spent[exercise] < PATIENCE * 1e9:
                    continue
                ratio = ((call.end or now) - call.start) / ours(call)
                strikes[exercise] += ratio > CRAWLING
                if strikes[exercise] == STRIKES:
                    offer = self._offer.format(exercise.name)
                    words = SLOW.format(name=exercise.name, ratio=f"{ratio:,.0f}", offer=offer)
                    print(f"\n{as_text(wrapped(words))}", file=sys.stderr, flush=True)
                if strikes[exercise] == STRIKES or (call.end and ratio <= CRAWLING):
                    settled.add(exercise)

    def _time_ours(self, call: Call) -> float:
        """A call that takes a function, or may change its arguments, cannot be made twice."""
        if not call.exercise.may_change and not any(map(callable, call.args)):
            with suppress(Exception):  # theirs may take more than the spec asks for
                reference = self._kit.reference(call.exercise.lesson, call.exercise.name)
                start = time.thread_time()
                reference(*call.args, **call.kwargs)
                return max(time.thread_time() - start, 1e-5)
        return float("inf")
