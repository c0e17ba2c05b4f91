"""Grade one submission: a public run, from which all feedback is made, then a hidden run."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

from grader.errors import GraderFault
from grader.intake.outline import Outline
from grader.judge.attempt import Attempt
from grader.judge.causes import exercises_called, passes_with_reference, with_reference
from grader.judge.findings import Finding
from grader.judge.marking import (
    NOTHING_TO_SHOW,
    add_hidden,
    add_notebook_advice,
    blame,
    explain,
    leading,
    mark_public,
    unmarked,
)
from grader.judge.search import SECONDS
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.limits import Limits
from grader.result import (
    ExerciseResult,
    LearnerResult,
    LessonResult,
    Status,
    learner_result,
    lesson_result,
)
from grader.submission import Submission
from grader.worker.launch import Launcher
from grader.worker.messages import Start
from grader.worker.session import Allowance, Session, Stopped

Shown = Callable[[Sequence[ExerciseResult]], Sequence[ExerciseResult]]
"""Picks the results that someone will read, and that are therefore worth explaining."""


@dataclass
class Judge:
    kit: Kit
    launcher: Launcher
    limits: Limits = Limits()  # noqa: RUF009 (it is frozen)
    seed: int | None = None

    def grade(
        self, submission: Submission, ids: Sequence[str] | None = None, shown: Shown = list
    ) -> LearnerResult:
        lessons = self.grade_lessons(submission, ids or self.kit.ids, shown)
        return learner_result(submission.id, lessons, submission.notes, submission.handed_in)

    def grade_lessons(
        self, submission: Submission, ids: Sequence[str], shown: Shown = list
    ) -> list[LessonResult]:
        grading = Grading(self, submission)
        exercises = [exercise for id in ids for exercise in self.kit.lesson(id).exercises]
        grading.run_public(exercises, shown)
        if self.seed is not None:
            grading.find_public_examples(grading.run_hidden(self.seed), shown)
        return [grading.lesson(id) for id in ids]


class Grading:
    """What is known about one submission so far."""

    def __init__(self, judge: Judge, submission: Submission) -> None:
        self.kit, self.launcher, self.limits = judge.kit, judge.launcher, judge.limits
        self.submission = submission
        self.start = Start(submission.modules, self.kit.exercise_names, {}, self.limits)
        self.absent = set(self.kit.ids) - set(submission.modules)
        self.attempts: dict[Exercise, Attempt] = {}
        self.results: dict[Exercise, ExerciseResult] = {}
        self.outside: dict[Exercise, Status] = {}
        self.outlines = {name: Outline(source) for name, source in submission.modules.items()}
        self.notes: dict[str, list[str]] = {}

    def run_public(self, exercises: list[Exercise], shown: Shown) -> None:
        with closing(Session(self.launcher, self.start)) as session:
            for exercise in exercises:
                with self._faults_are_ours(exercise):
                    self.results[exercise] = self._public(exercise, session)
            self.notes = {file: list(notes) for file, notes in session.notes.items()}
            if any(result.status not in NOTHING_TO_SHOW for result in self.results.values()):
                with closing(
                    Session(self.launcher, with_reference(self.kit, self.start))
                ) as mended:
                    self._explain_shown(shown, session, mended)

    def run_hidden(self, seed: int) -> dict[Exercise, Finding]:
        """Return the failures of exercises that passed in public."""
        surprises = {}
        # Another fork, because code can keep an input and print it later.
        with closing(Session(self.launcher, self.start)) as session:
            for exercise, public in self.attempts.items():
                if self.results[exercise].score is not None and not public.failed_ordinary:
                    with self._faults_are_ours(exercise):
                        hidden = Attempt(self.kit, exercise, session, public.seconds)
                        hidden.run(seed, skip=public.findings)
                        add_hidden(self.results[exercise], public, hidden)
                        if not public.findings and (finding := leading(hidden)):
                            surprises[exercise] = finding
        return surprises

    def find_public_examples(self, surprises: dict[Exercise, Finding], shown: Shown) -> None:
        """A hidden input is never shown, but further public cases of its check may fail too."""
        with closing(Session(self.launcher, self.start)) as session:
            for exercise, finding in surprises.items():
                result = self.results[exercise]
                if not finding.stopped and shown([result]):
                    with suppress(GraderFault, Stopped):
                        more = Attempt(self.kit, exercise, session, SECONDS)
                        check = self.kit.small_check(exercise, finding.index)
                        more.record(check, more.call(check.trials, Allowance(SECONDS)))
                        if more.findings:
                            explain(result, more, self.absent, self.limits.output)

    def lesson(self, id: str) -> LessonResult:
        source, unusable = self.submission.modules.get(id), self.submission.unusable.get(id)
        file = source.path if source else unusable.path if unusable else None
        results = [self.results[exercise] for exercise in self.kit.lesson(id).exercises]
        if source and source.is_notebook:
            for result in results:
                add_notebook_advice(result, source)
        return lesson_result(id, file, results, self.notes.get(file or "", []))

    def _public(self, exercise: Exercise, session: Session) -> ExerciseResult:
        if unusable := self.submission.unusable.get(exercise.lesson):
            return unmarked(exercise, "ungraded", unusable.reason)
        if exercise.lesson in self.absent:
            return unmarked(exercise, "missing", f"No file was found for {exercise.lesson}.")
        if fault := self.kit.lesson(exercise.lesson).fault:
            raise GraderFault(fault)
        self.attempts[exercise] = self._attempt(exercise, session)
        return mark_public(self.attempts[exercise], self.absent)

    def _explain_shown(self, shown: Shown, session: Session, mended: Session) -> None:
        unexplained = {id(self.results[exercise]): exercise for exercise in self.attempts}
        # What is shown can move on to a root cause, once that has been found.
        while wanted := [r for r in shown([*self.results.values()]) if id(r) in unexplained]:
            for result in wanted:
                exercise = unexplained.pop(id(result))
                if result.status not in NOTHING_TO_SHOW:
                    with suppress(GraderFault):  # an explanation never changes a score
                        self._explain(exercise, session, mended)

    def _explain(self, exercise: Exercise, session: Session, mended: Session) -> None:
        result, attempt = self.results[exercise], self.attempts[exercise]
        called = exercises_called(self.kit, self.outlines, exercise)
        statuses = {other: self._status(other, session) for other in called}
        failing = [other for other in called if statuses[other] not in ("passed", "ungraded")]
        has_reference = failing and self.kit.solution(exercise.lesson)
        if has_reference and passes_with_reference(attempt, failing, mended):
            cause = failing[-1]  # the furthest from this one
            blame(result, cause, statuses[cause], cause.lesson == exercise.lesson)
            return
        explain(result, attempt, self.absent, self.limits.output)
        if failing and statuses[failing[-1]] != "todo":
            result.message += f"\nIt calls {failing[-1].name}, which fails too. Start there."

    def _status(self, exercise: Exercise, session: Session) -> Status:
        """An exercise's public status, even if its lesson is not being graded."""
        if exercise in self.results:
            return self.results[exercise].status
        if exercise not in self.outside:
            result = mark_public(self._attempt(exercise, session), self.absent)
            self.outside[exercise] = result.status
        return self.outside[exercise]

    def _attempt(self, exercise: Exercise, session: Session) -> Attempt:
        seconds = self.limits.seconds * exercise.time_factor
        return Attempt(self.kit, exercise, session, seconds).run()

    @contextmanager
    def _faults_are_ours(self, exercise: Exercise) -> Iterator[None]:
        try:
            yield
        except GraderFault as fault:
            self.results[exercise] = unmarked(exercise, "ungraded", str(fault))
            self.results[exercise].grader_fault = True
