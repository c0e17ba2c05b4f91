"""The one way to grade: from a submission, a kit and a runner to a result."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache, cached_property

from msgspec.structs import replace

from grader.diagnose.explain import Explainer, widens_float32
from grader.diagnose.wording import (
    ALSO_CALLS,
    ASSUMES,
    AT_FAULT,
    BEGUN,
    CALLS_LATER,
    NOTHING_TO_SHOW,
    STILL_FAILS,
    WAITS,
    WIDENS,
    WITH_YOURS,
    add_notebook_advice,
    failing_ones,
    names_of,
    result_of,
)
from grader.errors import BadInput, GraderFault, as_fault
from grader.judge.earlier import Dependencies, StandInWorker
from grader.judge.in_turn import checked_in_turn, spoils_itself
from grader.judge.run import Failure, Marked, Run
from grader.judge.score import unmarked
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.kit.questions import reminders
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
from grader.runtime.source import Cell, Source
from grader.submission import Submission

Shown = Callable[[Sequence[ExerciseResult]], Sequence[ExerciseResult]]
"""Picks the results that someone will read, and that are therefore worth explaining."""
Meanwhile = Callable[[LearnerResult, Sequence[ExerciseResult]], None]
"""Is given the finished marks before each explanation, with the results that still lack theirs."""

SECONDS_IF_STUCK = 0.2  # for a run that calls a function known to loop
EXPLAINING_FAILED = "A fault in explaining"


def grade(
    submission: Submission,
    kit: Kit,
    runner: Runner,
    only: Sequence[str | Exercise] | None = None,
    seed: int | None = None,
    shown: Shown = list,
    reveal: bool = False,
    meanwhile: Meanwhile | None = None,
) -> LearnerResult:
    """Grade `only` these lessons or exercises, or the whole course. A seed adds hidden cases.

    `reveal` adds what is otherwise withheld, and must be taken out before a learner reads it.
    """
    chosen = set(only or kit.select(None))
    wanted = [one for one in kit.order if one in chosen or one.lesson in chosen]
    with ExitStack() as workers:
        grading = _Grading(submission, kit, runner, seed, reveal, workers)
        if seed is not None:
            grading.run_public_first(wanted)
        results = {exercise: grading.marked(exercise).result for exercise in wanted}
        ids = dict.fromkeys(exercise.lesson for exercise in wanted)
        lessons = [grading.lesson(id, results) for id in ids]
        notes = [*submission.notes, *reminders(kit, [*ids], submission.answers)]
        learner = learner_result(submission.id, lessons, notes, submission.handed_in)
        picked = {id(result) for result in shown([*results.values()])}
        waiting = [exercise for exercise, result in results.items() if id(result) in picked]
        for position, exercise in enumerate(waiting):
            if meanwhile and results[exercise].status not in NOTHING_TO_SHOW:
                meanwhile(learner, [results[one] for one in waiting[position:]])
            grading.explain(exercise)
    return learner


def shown_failure(
    submission: Submission, kit: Kit, runner: Runner, exercise: Exercise
) -> Failure | None:
    """The public call that `grade` shows for this exercise, with its case."""
    with ExitStack() as workers:
        grading = _Grading(submission, kit, runner, None, False, workers)
        run = grading.marked(exercise).public
        grading.explain(exercise)
    return (run.shown or run.leading) if run else None


def show_none(results: Sequence[ExerciseResult]) -> Sequence[ExerciseResult]:
    return []


class _Grading:
    """What is known about one submission so far. Feedback comes from the public worker alone."""

    def __init__(
        self,
        submission: Submission,
        kit: Kit,
        runner: Runner,
        seed: int | None,
        reveal: bool,
        workers: ExitStack,
    ) -> None:
        self.submission, self.kit, self.runner, self.seed = submission, kit, runner, seed
        self.dependencies = Dependencies(submission, kit)
        self.absent = set(kit.ids) - set(submission.modules)
        self.budget = Allowance(runner.limits.budget)
        self.start = Start(submission.modules, kit.exercise_names, {}, runner.limits.output)
        self.public = workers.enter_context(closing(runner.worker(self.start, self.budget)))
        self.hidden = workers.enter_context(closing(self._private_worker()))
        self._workers = workers
        self.explainer = Explainer(
            self.dependencies,
            self.absent,
            self.start.output,
            self._private_worker,
            lambda: self.stand_ins,
            reveal,
            self._most_searches,
        )
        self._marked: dict[Exercise, Marked] = {}
        self._ahead: dict[Exercise, Run] = {}
        self._is_stub, self._widens = cache(self._try_as_stub), cache(self._try_in_float32)

    def run_public_first(self, exercises: list[Exercise]) -> None:
        """Their process then goes on as the hidden worker, with all that it has loaded.

        The public worker is a new process from then on, so no hidden case can reach the feedback.
        """
        with suppress(Exception):  # marking meets it again, and reports it
            for exercise in (one for one in exercises if not self._without_running(one)):
                run = Run(self.kit, exercise, self.public, self._seconds(exercise))
                failures = self._ahead.setdefault(exercise, checked_in_turn(run)).failures
                if any(one.stopped for one in failures.values()):
                    return  # what calls it must be run with less time
                if not failures:
                    self._widens(exercise)
            if not all(run.failed_ordinary for run in self._ahead.values()):
                self.hidden.take_over(self.public)

    def _most_searches(self, lesson: str) -> int:
        """Few, so that work that is wrong everywhere stays cheap."""
        marks = [self._marked.get(one) for one in self.kit.lesson(lesson).exercises]
        is_all_wrong = all(one and one.result.status in ("wrong", "error") for one in marks)
        return 1 if is_all_wrong and len(marks) > 2 else 2

    def _seconds(self, exercise: Exercise) -> float:
        return self.runner.limits.seconds * exercise.time_factor

    def _private_worker(self) -> Worker:
        """It learns from the public worker which statements to skip, but tells it nothing."""
        return self.runner.worker(self.start, self.budget, private=True)

    @cached_property
    def stand_ins(self) -> StandInWorker:
        """A lesson that was not handed in is its stub there, which has its provided functions."""
        wanted = {id for name in self.submission.modules for id in self.dependencies.of(name)}
        stubs = {
            id: Source(f"{id}.stub", (Cell(self.kit.stub(id)),)) for id in wanted & self.absent
        }
        start = replace(self.start, modules=stubs | self.start.modules)
        worker = self.runner.worker(start, self.budget, private=True)
        return StandInWorker(self.kit, self._workers.enter_context(closing(worker)))

    def marked(self, exercise: Exercise) -> Marked:
        if exercise not in self._marked:
            try:
                self._marked[exercise] = self._mark(exercise)
            except BadInput:
                raise
            except Exception as error:  # it must cost nobody a mark, nor stop a class
                result = replace(unmarked(exercise, "ungraded", as_fault(error)), grader_fault=True)
                self._marked[exercise] = Marked(result)
        return self._marked[exercise]

    def _mark(self, exercise: Exercise) -> Marked:
        if marked := self._without_running(exercise):
            return marked
        marked, outline = self._on_its_own(exercise), self.dependencies.outlines[exercise.lesson]
        if marked.result.status in ("wrong", "error") and self.kit.has_reference:
            marked = self._if_a_passing_one_is_at_fault(exercise, marked) or marked
        if marked.result.status == "todo" and exercise.name in outline.answered:
            marked.result.message = BEGUN
        return marked

    def _without_running(self, exercise: Exercise) -> Marked | None:
        if unusable := self.submission.unusable.get(exercise.lesson):
            return Marked(unmarked(exercise, "ungraded", unusable.reason))
        if exercise.lesson in self.absent:
            return Marked(
                unmarked(exercise, "missing", f"No file was found for {exercise.lesson}.")
            )
        if fault := self.kit.lesson(exercise.lesson).fault:
            raise GraderFault(fault)
        outline = self.dependencies.outlines[exercise.lesson]
        if exercise.name in outline.defined - outline.answered and self._is_stub(exercise):
            return Marked(unmarked(exercise, "todo", TO_DO))
        return None

    def _on_its_own(self, exercise: Exercise) -> Marked:
        """Give the better of its mark as it is, and with stand-ins for earlier work that fails."""
        seconds, assumed = self._seconds(exercise), None
        looping = {one for one, marked in self._marked.items() if marked.result.status == "timeout"}
        if looping and not looping.isdisjoint(self.dependencies.earlier(exercise)):
            assumed = self._without_failing_ones(exercise)  # or one loop would use up the budget
        is_stuck = assumed and any(one.name in assumed.result.assuming for one in looping)
        own_seconds = min(seconds, SECONDS_IF_STUCK) if is_stuck else seconds
        run = Run(self.kit, exercise, self.public, own_seconds)
        own = self._judged(self._ahead.get(exercise) or checked_in_turn(run), self.hidden)
        if own.result.status in ("passed", "todo", "missing"):
            return own
        assumed = assumed or self._without_failing_ones(exercise)
        if not assumed:
            return own
        chosen = assumed if self.kit.has_reference and self._is_fairer(assumed, own) else own
        used = [one for one in assumed.replaced if one.name in assumed.result.assuming]
        if chosen is assumed:
            used = used or assumed.replaced  # they were called while it loaded
            assumed.result.assuming = [one.name for one in used]
        statuses = {one: self.marked(one).result.status for one in used}
        which = failing_ones(statuses, exercise.lesson)
        if chosen is assumed or (used and not self.kit.has_reference):
            chosen.preface = (WAITS if chosen is own else ASSUMES).format(which)
            chosen.result.caused_by = None if chosen.result.status == "passed" else used[0].name
            if chosen.result.status != "ungraded":  # a worker with references is never quoted
                chosen.result.message = chosen.preface
        if used and self.kit.has_reference and chosen.result.status in ("wrong", "error"):
            chosen.postscript = ALSO_CALLS.format(which) if chosen is own else STILL_FAILS
        return chosen

    def _if_a_passing_one_is_at_fault(self, exercise: Exercise, marked: Marked) -> Marked | None:
        """Its checks may have missed a bug, or left open something that this one relies on."""
        failing = self._failing(exercise)
        if not (passing := [x for x in self.dependencies.relied_on(exercise) if x not in failing]):
            return None
        best = self._with_stand_ins(exercise, failing + passing)
        used = [one for one in passing if one.name in best.result.assuming]
        if not used or (best.result.score or 0) <= (marked.result.score or 0):
            return None
        own = Run(self.kit, exercise, self.public, self._seconds(exercise))
        failures = marked.public.failures.values() if marked.public else ()
        if any(one.case and spoils_itself(own, one.case) for one in failures):
            return None  # it changes what the other keeps, which is its own bug
        # One that itself needed a stand-in only passes the fault on.
        deeper = [x for one in used for x in self.marked(one).replaced if x not in failing]
        for one in dict.fromkeys(deeper + used) if (deeper + used)[1:] else ():
            narrower = self._with_stand_ins(exercise, [*failing, one])
            if narrower.result.score == best.result.score:
                best, used = narrower, [one]
                break
        # A message that begins with a preface says nothing of what went wrong.
        with_yours = "" if marked.preface else WITH_YOURS.format(marked.result.message)
        best.preface = AT_FAULT.format(names_of(used, exercise.lesson)) + with_yours
        best.result.message = best.preface
        return best

    def _failing(self, exercise: Exercise) -> list[Exercise]:
        earlier = self.dependencies.earlier(exercise)
        return [one for one in earlier if self.marked(one).result.status != "passed"]

    def _without_failing_ones(self, exercise: Exercise) -> Marked | None:
        failing = self._failing(exercise)
        return self._with_stand_ins(exercise, failing) if failing else None

    def _with_stand_ins(self, exercise: Exercise, replaced: list[Exercise]) -> Marked:
        run = self.stand_ins.run(exercise, replaced, self._seconds(exercise))
        marked = self._judged(checked_in_turn(run), run.worker)
        marked.replaced = replaced
        marked.result.assuming = [one.name for one in self.stand_ins.used(replaced)]
        return marked

    def _is_fairer(self, assumed: Marked, own: Marked) -> bool:
        assert own.public and assumed.public
        mine, theirs, failure = own.result.score, assumed.result.score, own.public.leading
        if mine is None:  # a lesson is not here, and only an earlier one has stand-ins
            absent = failure.raised.name if failure and failure.raised else ""
            return any(one.lesson == absent for one in assumed.replaced)
        if theirs != mine:
            return theirs is None or theirs > mine
        # The marks are the same. Its own failure is worth showing if they make no difference to it.
        same = [(one.title, one.stopped, one.outcome) for one in own.public.failures.values()]
        other = [(one.title, one.stopped, one.outcome) for one in assumed.public.failures.values()]
        return bool(assumed.result.assuming) and same != other

    def _try_as_stub(self, exercise: Exercise) -> bool:
        """One call settles what looks like a stub, and saves making all of its cases."""
        with suppress(Stopped):
            cases = [self.kit.any_case(exercise)]
            [outcome] = self.public.call(exercise.lesson, exercise.name, cases, Allowance(1))
            raised = outcome.raised
            return raised is not None and (raised.kind, raised.name) == ("todo", exercise.name)
        return False

    def _try_in_float32(self, exercise: Exercise) -> bool:
        run = Run(self.kit, exercise, self.public, self._seconds(exercise))
        return self.kit.lesson(exercise.lesson).keeps_float32 and widens_float32(run)

    def _judged(self, public: Run, hidden_worker: Worker) -> Marked:
        result, hidden = result_of(public, None, self.absent), None
        if self.seed is not None and result.score is not None and not public.failed_ordinary:
            hidden = Run(self.kit, public.exercise, hidden_worker, public.seconds)
            result = result_of(public, hidden.hidden_checks(self.seed, public), self.absent)
        return Marked(result, public, hidden)

    def lesson(self, id: str, results: dict[Exercise, ExerciseResult]) -> LessonResult:
        source, unusable = self.submission.modules.get(id), self.submission.unusable.get(id)
        file = source.path if source else unusable.path if unusable else None
        own = [result for exercise, result in results.items() if exercise.lesson == id]
        notes = list(self.public.notes.get(file or "", []))
        passed = (x for x in results if x.lesson == id and results[x].status == "passed")
        own_work = (x for x in passed if not self._marked[x].replaced)
        if widening := next(filter(self._widens, own_work), None):
            notes.append(WIDENS.format(widening.name))
        return lesson_result(id, file, own, notes)

    def _about_later_ones(self, exercise: Exercise) -> str:
        """A later exercise has no stand-in, since its reference could give this one away."""
        statuses = {x: self.marked(x).result.status for x in self.dependencies.later(exercise)}
        failing = {x: status for x, status in statuses.items() if status not in NOTHING_TO_SHOW}
        return CALLS_LATER.format(failing_ones(failing, exercise.lesson)) if failing else ""

    def explain(self, exercise: Exercise) -> None:
        marked = self._marked[exercise]
        try:
            if marked.public and marked.result.status not in NOTHING_TO_SHOW:
                marked.postscript = marked.postscript or self._about_later_ones(exercise)
                self.explainer.explain(marked, marked.public)
        except Exception as error:  # the plain verdict stands, and the tests fail on this warning
            what = f"{EXPLAINING_FAILED} {exercise.name} ({type(error).__name__}) changed no mark."
            warnings.warn(f"{what} Please report it.", stacklevel=1)
        if (source := self.submission.modules.get(exercise.lesson)) and source.is_notebook:
            add_notebook_advice(marked.result, source)
