"""Grade one submission: a public run, from which all feedback is made, then a hidden run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

from grader.errors import BadInput, GraderFault, as_fault
from grader.intake.outline import Outline
from grader.judge.attempt import Attempt, public_attempt
from grader.judge.explaining import Explainer, Shown
from grader.judge.findings import Finding
from grader.judge.marking import (
    add_hidden,
    add_notebook_advice,
    leading,
    mark_public,
)
from grader.judge.score import unmarked
from grader.judge.search import SECONDS
from grader.judge.wording import BEGUN
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.result import (
    TO_DO,
    ExerciseResult,
    LearnerResult,
    LessonResult,
    learner_result,
    lesson_result,
)
from grader.runners.launch import Runner
from grader.runners.session import Allowance, Session, Stopped
from grader.runtime.limits import Limits
from grader.runtime.messages import Start
from grader.submission import Submission


@dataclass
class Judge:
    kit: Kit
    launcher: Runner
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
            grading.add_public_examples(grading.run_hidden(self.seed), shown)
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
        self.outlines = {name: Outline(source) for name, source in submission.modules.items()}
        self.notes: dict[str, list[str]] = {}

    def run_public(self, exercises: list[Exercise], shown: Shown) -> None:
        with closing(Session(self.launcher, self.start)) as session:
            for exercise in exercises:
                with self._faults_are_ours(exercise):
                    self.results[exercise] = self._public(exercise, session)
            self.notes = {file: list(notes) for file, notes in session.notes.items()}
            with closing(self._explainer(session)) as explainer:
                explainer.explain_shown(self.attempts, shown)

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

    def add_public_examples(self, surprises: dict[Exercise, Finding], shown: Shown) -> None:
        with closing(Session(self.launcher, self.start)) as session:
            for exercise, finding in surprises.items():
                if not finding.stopped and shown([self.results[exercise]]):
                    self._explainer(session).try_more_cases(exercise, finding.index)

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
        if self._is_stub(exercise, session):
            return unmarked(exercise, "todo", TO_DO)
        self.attempts[exercise] = public_attempt(self.kit, exercise, session)
        result = mark_public(self.attempts[exercise], self.absent)
        if result.status == "todo" and exercise.name in self.outlines[exercise.lesson].answered:
            result.message = BEGUN
        return result

    def _is_stub(self, exercise: Exercise, session: Session) -> bool:
        """One call settles what looks like a stub, and saves making all of its cases."""
        outline, name = self.outlines[exercise.lesson], exercise.name
        if name in outline.defined and name not in outline.answered:
            with suppress(Stopped):
                cases = [self.kit.any_case(exercise)]
                [outcome] = session.call(exercise.lesson, name, cases, Allowance(SECONDS))
                raised = outcome.raised
                return raised is not None and (raised.kind, raised.name) == ("todo", name)
        return False

    def _explainer(self, session: Session) -> Explainer:
        return Explainer(self.kit, session, self.outlines, self.results)

    @contextmanager
    def _faults_are_ours(self, exercise: Exercise) -> Iterator[None]:
        try:
            yield
        except BadInput:
            raise
        except Exception as error:  # it must cost nobody a mark, nor stop a class
            self.results[exercise] = unmarked(exercise, "ungraded", as_fault(error))
            self.results[exercise].grader_fault = True
