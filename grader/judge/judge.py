"""Grade one submission: a public run, from which all feedback is made, then a hidden run."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from grader.errors import GraderFault
from grader.judge.attempt import Attempt
from grader.judge.marking import add_hidden, explain, mark_public, unmarked
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.limits import Limits
from grader.result import ExerciseResult, LearnerResult, LessonResult, learner_result, lesson_result
from grader.submission import Submission
from grader.worker.launch import Launcher
from grader.worker.messages import Start
from grader.worker.session import Session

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
            grading.run_hidden(self.seed)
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
        self.notes: dict[str, list[str]] = {}

    def run_public(self, exercises: list[Exercise], shown: Shown) -> None:
        with closing(Session(self.launcher, self.start)) as session:
            for exercise in exercises:
                with self._faults_are_ours(exercise):
                    self.results[exercise] = self._public(exercise, session)
            self.notes = {file: list(notes) for file, notes in session.notes.items()}
            wanted = set(map(id, shown(list(self.results.values()))))
            for exercise, attempt in self.attempts.items():
                if id(result := self.results[exercise]) in wanted:
                    with self._faults_are_ours(exercise):
                        explain(result, attempt, self.absent, self.limits.output)

    def run_hidden(self, seed: int) -> None:
        # Another fork, because code can keep an input and print it later.
        with closing(Session(self.launcher, self.start)) as session:
            for exercise, public in self.attempts.items():
                if self.results[exercise].score is not None and not public.failed_ordinary:
                    with self._faults_are_ours(exercise):
                        hidden = Attempt(self.kit, exercise, session, public.seconds)
                        hidden.run(seed, skip=public.findings)
                        add_hidden(self.results[exercise], public, hidden)

    def lesson(self, id: str) -> LessonResult:
        source, unusable = self.submission.modules.get(id), self.submission.unusable.get(id)
        file = source.path if source else unusable.path if unusable else None
        results = [self.results[exercise] for exercise in self.kit.lesson(id).exercises]
        return lesson_result(id, file, results, self.notes.get(file or "", []))

    def _public(self, exercise: Exercise, session: Session) -> ExerciseResult:
        if unusable := self.submission.unusable.get(exercise.lesson):
            return unmarked(exercise, "ungraded", unusable.reason)
        if exercise.lesson in self.absent:
            return unmarked(exercise, "missing", f"No file was found for {exercise.lesson}.")
        if fault := self.kit.lesson(exercise.lesson).fault:
            raise GraderFault(fault)
        attempt = Attempt(self.kit, exercise, session, self.limits.seconds * exercise.time_factor)
        self.attempts[exercise] = attempt.run()
        return mark_public(attempt, self.absent)

    @contextmanager
    def _faults_are_ours(self, exercise: Exercise) -> Iterator[None]:
        try:
            yield
        except GraderFault as fault:
            self.results[exercise] = unmarked(exercise, "ungraded", str(fault))
            self.results[exercise].grader_fault = True
