"""Run one exercise's checks, and find which of them fail."""

import warnings
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from grader.judge.compare import Difference, first_difference, is_close
from grader.kit.base import Check, Kit
from grader.kit.declare import Case, Exercise
from grader.result import ExerciseResult
from grader.runners.base import Allowance, Stopped, Why, Worker
from grader.runtime.arguments import pack
from grader.runtime.messages import KeptState, Outcome, Probe, Raised
from grader.runtime.wire import NotPlain, decode, encode

UNCHANGED, PRECISION, RARE = "arguments left unchanged", "full precision", "rare inputs"
IN_TURN = "one call after another"
IMPLIED = (UNCHANGED, PRECISION, RARE, IN_TURN)
"""Edges that every exercise has. They have no cases of their own."""
BRIEFLY = 0.1  # of the time limit: for a first try, and for each edge once the limit is spent
REMEMBERED_REPLIES = 8
SAMPLES = 5  # sets of hidden cases that decide whether a failure is rare
RARE_IF_ORDINARY, RARE_IF_EDGE = 1 / 4, 1 / 2  # the most of them that may fail
NO_ARGUMENTS = pack((), {})


@dataclass
class Failure:
    """A check that failed, and the call that shows it."""

    title: str
    index: int
    """Which of the exercise's checks the case belongs to."""
    case: Case | None = None
    outcome: Outcome | None = None
    actual: Any = None
    difference: Difference | None = None
    stopped: Why | None = None
    after: Case | None = None
    """The call that must come first, where this one is right on its own."""

    @property
    def raised(self) -> Raised | None:
        return self.outcome.raised if self.outcome else None

    @property
    def size(self) -> int:
        return len(self.case.packed) if self.case else 0


@dataclass
class Run:
    """One exercise in one worker: on its public cases, or with a seed on its hidden ones."""

    kit: Kit
    exercise: Exercise
    worker: Worker
    seconds: float
    failures: dict[str, Failure] = field(default_factory=dict)
    """The smallest of each check that failed, by title."""
    seen: list[tuple[Case, Outcome]] = field(default_factory=list)
    shown: Failure | None = None
    """The failure whose call the explanation shows."""

    @property
    def failed_ordinary(self) -> bool:
        return any(one.index == 0 and one.title not in IMPLIED for one in self.failures.values())

    @property
    def leading(self) -> Failure | None:
        """The failure that gives the exercise its status."""

        def rank(failure: Failure) -> tuple[bool, bool, bool]:
            absent = bool(failure.raised and failure.raised.kind == "prerequisite")
            unfair = failure.stopped == "budget" or absent
            return not unfair, not failure.stopped, failure.title in IMPLIED

        return min(self.failures.values(), key=rank, default=None)

    def public_checks(self) -> Run:
        self._every_check()
        if self._starts_afresh():
            self._every_check()
        return self

    def hidden_checks(self, seed: int, public: Run) -> Run:
        self._hidden_checks(seed, public)
        if self._starts_afresh():
            self._hidden_checks(seed, public)
        return self

    def _starts_afresh(self) -> bool:
        """Forget failures that may come from what other calls left behind, such as in a memo."""
        with suppress(Stopped):
            if any(x.case for x in self.failures.values()) and self.has_kept_state(anywhere=True):
                self.worker.close()
                self.failures, self.seen = {}, []
                return True
        return False

    def has_kept_state(self, anywhere: bool) -> bool:
        lesson, name, probe = self.exercise.lesson, self.exercise.name, KeptState(anywhere)
        [outcome] = self.worker.call(lesson, name, [NO_ARGUMENTS], Allowance(1), probe)
        return outcome.value == encode(True)

    def _every_check(self, seed: int | None = None, skip: Collection[str] = ()) -> None:
        checks = self.kit.checks(self.exercise, seed)
        wanted = (check for check in checks if check.cases and check.title not in skip)
        allowance = Allowance(self.seconds)
        if seed is None:  # most work that fails at all fails here, and then no edge counts
            self._one_by_one([*islice(wanted, 1)], allowance)
        if not self.failed_ordinary and not self._together(rest := list(wanted)):
            self._one_by_one(rest, allowance)

    def _hidden_checks(self, seed: int, public: Run) -> None:
        """All that another seed might not have found counts together, as one edge."""
        skip, rare = {*public.failures}, None
        while True:
            self._every_check(seed, skip)
            was_cut_short = self.failed_ordinary
            for title, failure in list(self.failures.items()):
                if title in public.failures:
                    del self.failures[title]
                elif title in IMPLIED or self._is_rare(failure, seed):
                    rare = rare or replace(failure, title=RARE)
                    del self.failures[title]
                    skip.add(title)
            if self.failed_ordinary or not was_cut_short:
                break
        self.failures |= {RARE: rare} if rare else {}

    def _is_rare(self, failure: Failure, seed: int) -> bool:
        seeds: list[int | str] = [seed, *(f"{seed}+{more}" for more in range(1, SAMPLES))]
        cases = [
            case
            for one in seeds
            for case in self.kit.check(self.exercise, failure.index, one).cases
        ]
        room = len(cases) * (RARE_IF_EDGE if failure.index else RARE_IF_ORDINARY)
        for case in cases:
            try:
                [outcome] = self.call([case], Allowance(self.seconds * BRIEFLY))
                found = examine(self.exercise, case, outcome)
                room -= found is not None and found.title != PRECISION
            except Stopped as stop:
                room -= 1
                if stop.why == "budget":
                    failure.stopped = stop.why
                    return False
            if room < 0:
                return False
        return True

    def try_check(self, check: Check, seconds: float) -> Run:
        """A new run of just these cases. One that is stopped finds nothing."""
        more = Run(self.kit, self.exercise, self.worker, seconds)
        if check.cases:
            with suppress(Stopped):
                more.record(check, more.call(check.cases, Allowance(seconds)))
        return more

    def call(
        self, cases: list[Case], allowance: Allowance, probe: Probe | None = None
    ) -> list[Outcome]:
        packed, exercise = [case.packed for case in cases], self.exercise
        return self.worker.call(exercise.lesson, exercise.name, packed, allowance, probe)

    def record(self, check: Check, outcomes: Iterable[Outcome]) -> None:
        for case, outcome in zip(check.cases, outcomes):
            self.seen.append((case, outcome))
            known = None if check.index else self.failures.get(check.title)
            if known and known.size <= len(case.packed):  # it could change nothing
                continue
            failure = examine(self.exercise, case, outcome, check.title, check.index)
            if failure:
                self._keep(failure)
            is_right = not failure or failure.title == PRECISION
            if is_right and outcome.changed is not None and not self.exercise.may_change:
                self._keep(Failure(UNCHANGED, check.index, case, outcome))

    def _keep(self, failure: Failure) -> None:
        if failure.size < self.failures.setdefault(failure.title, failure).size:
            self.failures[failure.title] = failure

    def _together(self, checks: list[Check]) -> bool:
        """Try several checks in one request, which is quicker. Return whether that settled them."""
        if len(checks) < 2:
            return False
        cases = [case for check in checks for case in check.cases]
        try:
            outcomes = self.call(cases, Allowance(self.seconds * BRIEFLY))
        except Stopped:
            return False
        if any(outcome.raised for outcome in outcomes):
            return False
        remaining = iter(outcomes)
        for check in checks:
            if not self.failed_ordinary:
                self.record(check, remaining)
        return True

    def _one_by_one(self, checks: list[Check], allowance: Allowance) -> None:
        for check in checks:
            allowance.seconds = max(allowance.seconds, self.seconds * BRIEFLY)
            try:
                self.record(check, self.call(check.cases, allowance))
            except Stopped as stop:
                self.failures[check.title] = Failure(check.title, check.index, stopped=stop.why)
                allowance.seconds = 0 if stop.why == "asleep" else allowance.seconds
            if self.failed_ordinary:
                return


@dataclass
class Marked:
    """An exercise's result, with the runs that it comes from."""

    result: ExerciseResult
    public: Run | None = None
    hidden: Run | None = None
    replaced: list[Exercise] = field(default_factory=list)
    """The stand-ins of these runs, if they had any."""
    preface: str = ""
    postscript: str = ""
    """What the message says of earlier work that fails, before and after its explanation."""


def examine(
    exercise: Exercise, case: Case, outcome: Outcome, title: str = "", index: int = 0
) -> Failure | None:
    """Decide whether one call returned what it should, and if not, whether only digits are lost."""
    failure = failure_of(exercise, case, outcome)
    if failure:
        first = failure.difference
        is_near = first and is_close(case.expected, failure.actual, first, exercise.tolerance)
        failure.title, failure.index = PRECISION if is_near else title, index
    return failure


def failure_of(exercise: Exercise, case: Case, outcome: Outcome) -> Failure | None:
    if outcome.raised:
        return Failure("", 0, case, outcome)
    if outcome.value in case.right_replies:
        return None
    try:
        actual = decode(outcome.value)
    except NotPlain:
        return Failure("", 0, case, stopped="garbled")
    if case.view:
        try:
            with warnings.catch_warnings(action="ignore"):
                actual = decode(encode(case.view(actual)))
        except Exception:  # the result does not have the form that the view picks from
            return Failure("", 0, case, outcome, actual)
    if difference := first_difference(case.expected, actual, exercise.tolerance):
        return Failure("", 0, case, outcome, actual, difference)
    if len(case.right_replies) < REMEMBERED_REPLIES:
        case.right_replies.add(outcome.value)
    return None
