"""Run one exercise's checks, and score what was found."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from grader.judge.findings import UNCHANGED, Finding, examine, size
from grader.kit.base import Check, Kit, Trial
from grader.kit.declare import Exercise
from grader.runners.session import Allowance, Caller, Session, Stopped
from grader.runtime.messages import Outcome

ORDINARY_SHARE = 0.6
BRIEFLY = 0.1  # of the time limit: for a first try, and for each edge once the limit is spent


@dataclass
class Attempt:
    """One run of an exercise: on its public cases, or with a seed on its hidden ones."""

    kit: Kit
    exercise: Exercise
    runner: Caller
    seconds: float
    findings: dict[str, Finding] = field(default_factory=dict)
    """The smallest failure of each check that failed, by title."""
    seen: list[tuple[Trial, Outcome]] = field(default_factory=list)

    @property
    def failed_ordinary(self) -> bool:
        return any(f.index == 0 and f.check != UNCHANGED for f in self.findings.values())

    def run(self, seed: int | None = None, skip: Collection[str] = ()) -> Attempt:
        indices = range(1 + len(self.exercise.edges))
        checks = (self.kit.check(self.exercise, index, seed) for index in indices)
        wanted = (check for check in checks if check.trials and check.title not in skip)
        allowance = Allowance(self.seconds)
        if seed is None:  # most work that fails at all fails here, and then no edge counts
            self._one_by_one([*islice(wanted, 1)], allowance)
        if not self.failed_ordinary and not self._together(rest := list(wanted)):
            self._one_by_one(rest, allowance)
        return self

    def _together(self, checks: list[Check]) -> bool:
        """Try several checks in one request, which is quicker. Return whether that settled them."""
        if len(checks) < 2:
            return False
        trials = [trial for check in checks for trial in check.trials]
        try:
            outcomes = self.call(trials, Allowance(self.seconds * BRIEFLY))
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
                self.record(check, self.call(check.trials, allowance))
            except Stopped as stop:
                self.findings[check.title] = Finding(check.title, check.index, stopped=stop.why)
                allowance.seconds = 0 if stop.why == "asleep" else allowance.seconds
            if self.failed_ordinary:
                return

    def record(self, check: Check, outcomes: Iterable[Outcome]) -> None:
        for trial, outcome in zip(check.trials, outcomes):
            self.seen.append((trial, outcome))
            if finding := examine(check, trial, outcome, self.exercise.tolerance):
                self._keep(finding)
            elif outcome.changed is not None:
                self._keep(Finding(UNCHANGED, check.index, trial, outcome))

    def call(
        self, trials: list[Trial], allowance: Allowance, max_lines: int | None = None
    ) -> list[Outcome]:
        cases = [trial.packed for trial in trials]
        exercise = self.exercise
        return self.runner.call(exercise.lesson, exercise.name, cases, allowance, max_lines)

    def _keep(self, finding: Finding) -> None:
        kept = self.findings.get(finding.check)
        if kept is None or size(finding) < size(kept):
            self.findings[finding.check] = finding


def public_attempt(kit: Kit, exercise: Exercise, session: Session) -> Attempt:
    return Attempt(kit, exercise, session, session.limits.seconds * exercise.time_factor).run()


def score(public: Attempt, hidden: Attempt | None) -> int:
    attempts = [public, hidden] if hidden else [public]
    if any(attempt.failed_ordinary for attempt in attempts):
        return 0
    points = public.exercise.points
    failed = {title for attempt in attempts for title in attempt.findings}
    if not failed:
        return points
    edges = len(public.exercise.edges) + (UNCHANGED in failed or _takes_mutable(public))
    ordinary = int(points * ORDINARY_SHARE)
    return ordinary + (points - ordinary) * (edges - len(failed)) // edges


def _takes_mutable(attempt: Attempt) -> bool:
    case = attempt.seen[0][0].case
    arguments = (*case.args, *case.kwargs.values())
    return any(isinstance(argument, list | dict | np.ndarray) for argument in arguments)
