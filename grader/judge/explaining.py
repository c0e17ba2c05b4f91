"""Explain the failures that someone will read. Nothing here changes a score."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from grader.intake.outline import Outline
from grader.judge.attempt import Attempt, public_attempt
from grader.judge.causes import (
    exercises_called,
    passes_alone,
    passes_with_reference,
    with_reference,
)
from grader.judge.marking import NOTHING_TO_SHOW, advise, blame, explain, mark_public
from grader.judge.search import SECONDS
from grader.kit.base import Kit
from grader.kit.declare import Exercise, Mistake
from grader.result import ExerciseResult, Status
from grader.runners.session import Allowance, Session

Shown = Callable[[Sequence[ExerciseResult]], Sequence[ExerciseResult]]
"""Picks the results that someone will read, and that are therefore worth explaining."""

KEPT_STATE = Mistake(
    "kept-state",
    "On its own, this call gave the right result. Look for something that lasts from one call to "
    "the next, such as a global variable or a default argument like {}, or for stray randomness.",
    None,
)
UNSUITED = (
    "It passes when it calls the reference's {0} in place of yours. Your {0} passes its own "
    "checks, so look at what they leave open, such as a list where an array is needed."
)


class Explainer:
    """Its session must be one that has seen no hidden case."""

    def __init__(
        self,
        kit: Kit,
        session: Session,
        outlines: dict[str, Outline],
        results: dict[Exercise, ExerciseResult],
    ) -> None:
        self._kit = kit
        self._session = session
        self._outlines = outlines
        self._results = results
        self._statuses = {exercise: result.status for exercise, result in results.items()}
        self._absent = set(kit.ids) - set(outlines)
        self._mended: Session | None = None

    def explain_shown(self, attempts: dict[Exercise, Attempt], shown: Shown) -> None:
        unexplained = {id(self._results[one]): attempt for one, attempt in attempts.items()}
        # What is shown can move on to a root cause, once that has been found.
        while wanted := [r for r in shown([*self._results.values()]) if id(r) in unexplained]:
            for result in wanted:
                attempt = unexplained.pop(id(result))
                if result.status not in NOTHING_TO_SHOW:
                    with suppress(Exception):  # the plain verdict stands
                        self._explain(result, attempt)

    def try_more_cases(self, exercise: Exercise, index: int) -> None:
        """A hidden input is never shown, but further public cases of its check may fail too."""
        with suppress(Exception):
            more = Attempt(self._kit, exercise, self._session, SECONDS)
            check = self._kit.small_check(exercise, index)
            more.record(check, more.call(check.trials, Allowance(SECONDS)))
            if more.findings:
                explain(self._results[exercise], more, self._absent, self._session.limits.output)

    def close(self) -> None:
        if self._mended:
            self._mended.close()

    def _explain(self, result: ExerciseResult, attempt: Attempt) -> None:
        called = exercises_called(self._kit, self._outlines, attempt.exercise)
        failing = [other for other in called if self._status(other) not in ("passed", "ungraded")]
        cause = failing[-1] if failing else None  # the furthest from this one
        if cause and self._passes_without(attempt, failing):
            blame(result, cause, self._status(cause), cause.lesson == attempt.exercise.lesson)
            return
        finding = explain(result, attempt, self._absent, self._session.limits.output)
        if not result.mistake and passes_alone(attempt, finding, self._session):
            advise(result, KEPT_STATE)
        elif cause and self._status(cause) != "todo":
            result.message += f"\nIt calls {cause.name}, which fails too. Start there."
        elif called and not cause and not finding.stopped and self._passes_without(attempt, called):
            suspects = (one for one in reversed(called) if self._passes_without(attempt, [one]))
            if suspect := next(suspects, None):
                advise(result, Mistake("unsuited-result", UNSUITED.format(suspect.name), None))

    def _passes_without(self, attempt: Attempt, replaced: list[Exercise]) -> bool:
        """Whether it passes once the reference takes the place of these exercises."""
        if not self._kit.solution(attempt.exercise.lesson):
            return False
        self._mended = self._mended or with_reference(self._kit, self._session)
        return passes_with_reference(attempt, replaced, self._mended)

    def _status(self, exercise: Exercise) -> Status:
        """An exercise's public status, even if its lesson is not being graded."""
        if exercise not in self._statuses:
            attempt = public_attempt(self._kit, exercise, self._session)
            self._statuses[exercise] = mark_public(attempt, self._absent).status
        return self._statuses[exercise]
