"""The one way to grade: from a submission, a kit and a runner to a result."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

from msgspec.structs import replace

from grader.diagnose.explain import advise, explain, more_cases
from grader.diagnose.wording import BEGUN, NOTHING_TO_SHOW, add_notebook_advice, result_of
from grader.errors import BadInput, GraderFault, as_fault
from grader.judge.earlier import Dependencies, StandInWorker
from grader.judge.run import Run
from grader.judge.score import unmarked
from grader.kit.base import Kit
from grader.kit.declare import Exercise, Mistake
from grader.result import (
    TO_DO,
    ExerciseResult,
    LearnerResult,
    LessonResult,
    learner_result,
    lesson_result,
)
from grader.runners.base import Allowance, Runner, Stopped, Worker
from grader.runtime.messages import Start
from grader.submission import Submission

Shown = Callable[[Sequence[ExerciseResult]], Sequence[ExerciseResult]]
"""Picks the results that someone will read, and that are therefore worth explaining."""

EXPLAINING_FAILED = "A fault in explaining"
UNSUITED = (
    "It passes when it calls the reference's {0} in place of yours. Your {0} passes its own "
    "checks, so look at what they leave open, such as a list where an array is needed."
)


def grade(
    submission: Submission,
    kit: Kit,
    runner: Runner,
    only: Sequence[str | Exercise] | None = None,
    seed: int | None = None,
    shown: Shown = list,
) -> LearnerResult:
    """Grade `only` these lessons or exercises, or the whole course. A seed adds hidden cases."""
    chosen = set(only or kit.select(None))
    wanted = [one for one in kit.order if one in chosen or one.lesson in chosen]
    with ExitStack() as workers:
        grading = _Grading(submission, kit, runner, seed, workers)
        results = {exercise: grading.marked(exercise).result for exercise in wanted}
        ids = dict.fromkeys(exercise.lesson for exercise in wanted)
        lessons = [grading.lesson(id, results) for id in ids]
        unexplained = {id(result): exercise for exercise, result in results.items()}
        # What is shown can move on to a root cause, once that has been found.
        while next_ones := [r for r in shown([*results.values()]) if id(r) in unexplained]:
            for result in next_ones:
                grading.explain(unexplained.pop(id(result)))
    return learner_result(submission.id, lessons, submission.notes, submission.handed_in)


def show_none(results: Sequence[ExerciseResult]) -> Sequence[ExerciseResult]:
    return []


@dataclass
class _Marked:
    result: ExerciseResult
    public: Run | None = None
    hidden: Run | None = None


class _Grading:
    """What is known about one submission so far. Feedback comes from the public worker alone."""

    def __init__(
        self, submission: Submission, kit: Kit, runner: Runner, seed: int | None, workers: ExitStack
    ) -> None:
        self.submission, self.kit, self.runner, self.seed = submission, kit, runner, seed
        self.dependencies = Dependencies(submission, kit)
        self.absent = set(kit.ids) - set(submission.modules)
        self.budget = Allowance(runner.limits.budget)
        self.start = Start(submission.modules, kit.exercise_names, {}, runner.limits.output)
        self.public = workers.enter_context(closing(runner.worker(self.start, self.budget)))
        self.hidden = workers.enter_context(closing(self._private_worker()))
        self.stand_ins = StandInWorker(kit, workers.enter_context(closing(self._private_worker())))
        self._marked: dict[Exercise, _Marked] = {}

    def _private_worker(self) -> Worker:
        """It learns from the public worker which statements to skip, but tells it nothing."""
        return self.runner.worker(self.start, self.budget, private=True)

    def marked(self, exercise: Exercise) -> _Marked:
        if exercise not in self._marked:
            try:
                self._marked[exercise] = self._mark(exercise)
            except BadInput:
                raise
            except Exception as error:  # it must cost nobody a mark, nor stop a class
                result = replace(unmarked(exercise, "ungraded", as_fault(error)), grader_fault=True)
                self._marked[exercise] = _Marked(result)
        return self._marked[exercise]

    def _mark(self, exercise: Exercise) -> _Marked:
        if unusable := self.submission.unusable.get(exercise.lesson):
            return _Marked(unmarked(exercise, "ungraded", unusable.reason))
        if exercise.lesson in self.absent:
            return _Marked(
                unmarked(exercise, "missing", f"No file was found for {exercise.lesson}.")
            )
        if fault := self.kit.lesson(exercise.lesson).fault:
            raise GraderFault(fault)
        outline = self.dependencies.outlines[exercise.lesson]
        if exercise.name in outline.defined - outline.answered and self._is_stub(exercise):
            return _Marked(unmarked(exercise, "todo", TO_DO))
        seconds = self.runner.limits.seconds * exercise.time_factor
        marked = self._run(Run(self.kit, exercise, self.public, seconds), self.hidden)
        if marked.result.status == "todo" and exercise.name in outline.answered:
            marked.result.message = BEGUN
        return marked

    def _is_stub(self, exercise: Exercise) -> bool:
        """One call settles what looks like a stub, and saves making all of its cases."""
        with suppress(Stopped):
            cases = [self.kit.any_case(exercise)]
            [outcome] = self.public.call(exercise.lesson, exercise.name, cases, Allowance(1))
            raised = outcome.raised
            return raised is not None and (raised.kind, raised.name) == ("todo", exercise.name)
        return False

    def _run(self, public: Run, hidden_worker: Worker) -> _Marked:
        result, hidden = result_of(public.every_check(), None, self.absent), None
        if self.seed is not None and result.score is not None and not public.failed_ordinary:
            hidden = Run(self.kit, public.exercise, hidden_worker, public.seconds)
            result = result_of(public, hidden.every_check(self.seed, public.failures), self.absent)
        return _Marked(result, public, hidden)

    def lesson(self, id: str, results: dict[Exercise, ExerciseResult]) -> LessonResult:
        source, unusable = self.submission.modules.get(id), self.submission.unusable.get(id)
        file = source.path if source else unusable.path if unusable else None
        own = [result for exercise, result in results.items() if exercise.lesson == id]
        return lesson_result(id, file, own, list(self.public.notes.get(file or "", [])))

    def explain(self, exercise: Exercise) -> None:
        marked = self._marked[exercise]
        try:
            if marked.public and marked.result.status not in NOTHING_TO_SHOW:
                self._explain(marked.result, marked.public, marked.hidden)
        except Exception as error:  # the plain verdict stands, and the tests fail on this warning
            what = f"{EXPLAINING_FAILED} {exercise.name} ({type(error).__name__}) changed no mark."
            warnings.warn(f"{what} Please report it.", stacklevel=1)
        if (source := self.submission.modules.get(exercise.lesson)) and source.is_notebook:
            add_notebook_advice(marked.result, source)

    def _explain(self, result: ExerciseResult, run: Run, hidden: Run | None) -> None:
        if not run.failures:  # a hidden input is never shown, but more public ones may fail too
            if hidden and (failure := hidden.leading) and not failure.stopped:
                more = more_cases(run, failure.index)
                explain(result, more, self.absent, self.start.output, self._private_worker)
            return
        earlier = self.dependencies.earlier(run.exercise)
        failing = [x for x in earlier if self.marked(x).result.status not in ("passed", "ungraded")]
        passes = self._passes_with(run, failing)
        called = self.stand_ins.used(failing)
        if passes and self.kit.has_reference:
            cause = (called or failing)[0]
            place = "" if cause.lesson == run.exercise.lesson else f" in {cause.lesson}"
            is_stub = self.marked(cause).result.status == "todo"
            state = "is not written yet" if is_stub else "fails its own checks"
            result.caused_by = cause.name
            result.message = f"It fails only because it calls {cause.name}{place}, which {state}."
            return
        explain(result, run, self.absent, self.start.output, self._private_worker)
        if failing and called:
            result.message += f"\nIt calls {called[0].name}, which fails too. Start there."
        elif result.mistake != "kept-state" and result.status != "timeout":
            self._suspect_a_callee(result, run, earlier)

    def _suspect_a_callee(self, result: ExerciseResult, run: Run, earlier: list[Exercise]) -> None:
        body = self.dependencies.outlines[run.exercise.lesson].bodies.get(run.exercise.name, "")
        if any(one.name in body for one in earlier) and self._passes_with(run, earlier):
            suspects = (x for x in self.stand_ins.used(earlier) if self._passes_with(run, [x]))
            if suspect := next(suspects, None):
                advise(result, Mistake("unsuited-result", UNSUITED.format(suspect.name), None))

    def _passes_with(self, run: Run, replaced: list[Exercise]) -> bool:
        if not replaced:
            return False
        return (
            not self.stand_ins.run(run.exercise, replaced, run.seconds / 3).every_check().failures
        )
