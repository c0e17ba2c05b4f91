"""Explain a failure: the smallest call that shows it, its line, and its cause if that is known."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from copy import copy
from dataclasses import dataclass, field, replace

import msgspec

from grader.diagnose.mistakes import SECONDS, from_catalogue, name_mistake
from grader.diagnose.show import brief, call_text
from grader.diagnose.smallest import more_cases, smallest
from grader.diagnose.steps import first_parting, wrong_part
from grader.diagnose.suspect import mending_edits
from grader.diagnose.wording import (
    RETURNED_NONE,
    failing_call,
    marks_under,
    pointer,
    verdict,
    why_none,
)
from grader.judge.earlier import Dependencies, StandInWorker
from grader.judge.in_turn import by_place
from grader.judge.run import IN_TURN, Failure, Marked, Run, examine, failure_of
from grader.kit.base import Check
from grader.kit.declare import UNPUBLISHED, Case, Mistake
from grader.result import ExerciseResult, FailingCall, Suspect, Withheld
from grader.runners.base import Allowance, Stopped, Worker
from grader.runtime.calls import FINAL, run_cases
from grader.runtime.messages import InFloat32, Lines, ShowValues, Spot
from grader.runtime.wire import decode, encode

IN_A_CELL = re.compile(r"(.*), cell (\d{1,6})")
KEPT_STATE = "kept-state"
LASTS = (
    "Look for something that lasts from one call to the next, such as a global variable or a "
    "default argument like {}, or for stray randomness."
)
SECOND_TIME = (
    "This call is right the first time, and wrong when it is made again. If you keep results in a "
    "memo or a cache, look for code that changes what is kept there."
)
AFTER_A_LOOKALIKE = (
    "On its own this call is right. It is wrong after a call that differs only in {0}. If you "
    "keep results in a memo, its key must tell two such calls apart."
)
REUSED = (
    "This call returns the right result, but a later call changes that result to what is shown. "
    "Return a new value each time, and not one that you keep and fill again."
)
EITHER = "Lines {0} and {1} do not fit together: a small change to either one would mend it."


@dataclass
class Explainer:
    """Only a worker that has seen no hidden case and no reference is quoted to the learner."""

    dependencies: Dependencies
    absent: Collection[str]
    output: int
    new_worker: Callable[[], Worker]
    stand_ins: Callable[[], StandInWorker]
    reveal: bool
    most_searches: Callable[[str], int]
    """For how many of a lesson's exercises the suspect line is looked for."""
    searches: Counter[str] = field(default_factory=Counter)

    def explain(self, marked: Marked, run: Run) -> None:
        result, hidden = marked.result, marked.hidden and marked.hidden.leading
        if self.reveal:
            result.withheld = Withheld(self._hidden_call(run, hidden) if hidden else None)
        if marked.replaced:
            self.stand_ins().run(run.exercise, marked.replaced, run.seconds)
            _in_our_words(result, run)
        elif marked.preface:
            if result.status != "timeout":
                self._explain(result, run)
                result.message = f"{marked.preface}\n{result.message.removeprefix(marked.preface)}"
        elif run.failures:
            result.behaviour = _behaviour(run)
            self._explain(result, run)
        elif hidden and not hidden.stopped:  # more public cases of that check may fail too
            self._explain(result, more_cases(run, hidden.index))
        if marked.postscript and not (marked.replaced and result.mistake):
            result.message += f"\n{marked.postscript}"

    def _explain(self, result: ExerciseResult, run: Run) -> None:
        if not (failure := run.leading):
            return
        failure = _whole(run, smallest(run, failure))
        status, message = verdict(failure, run, self.absent)
        if status == result.status and message in RETURNED_NONE:
            body = self.dependencies.outlines[run.exercise.lesson].bodies.get(run.exercise.name, "")
            result.message = why_none(body) or message
        elif status == result.status:
            result.message = message
        if failure.case:
            call = call_text(run.kit, run.exercise, failure.index, failure.case)
            result.failure, run.shown = failing_call(failure, call, self.output), failure
        if failure.title == IN_TURN:
            _advise(result, Mistake(KEPT_STATE, _after_what(run, failure), None))
            return
        if mistake := name_mistake(run):
            _advise(result, mistake)
        elif sign := _sign_of_state(run, failure, self.new_worker):
            _advise(result, Mistake(KEPT_STATE, f"{sign} {LASTS}", None))
            return
        if failure.raised:
            result.suspect = self._suspect(failure.raised.spot)
            if (
                result.failure
                and failure.case
                and failure.raised.kind == "exception"
                and failure.raised.name not in FINAL
            ):
                _add_values(result.failure, run, failure.case, failure.raised.spot)
        elif result.failure and not failure.stopped:
            self._search(result, result.failure, run, failure)
            if failure.case and failure.difference and not (result.suspect or result.mistake):
                part = wrong_part(
                    failure.case.expected,
                    failure.actual,
                    failure.difference,
                    run.exercise.tolerance,
                )
                result.failure.steps = f"{result.failure.steps} {part}".strip()

    def _search(
        self, result: ExerciseResult, call: FailingCall, run: Run, failure: Failure
    ) -> None:
        self.searches[run.exercise.lesson] += 1
        is_allowed = self.searches[run.exercise.lesson] <= self.most_searches(run.exercise.lesson)
        if is_allowed and (edits := mending_edits(run, failure)):
            edit, *other = edits
            result.suspect, call.pointer = self._suspect(edit.spot), pointer(edit.spot)
            for one in other:
                call.steps = EITHER.format(edit.spot.line, one.spot.line)
            if isinstance(result.withheld, Withheld):
                result.withheld.edit = edit.new
        elif (
            is_allowed
            and failure.difference
            and failure.case
            and (parting := first_parting(run, failure.case))
        ):
            call.steps = parting.words
            if parting.spot:
                result.suspect, call.pointer = self._suspect(parting.spot), pointer(parting.spot)

    def _suspect(self, spot: Spot | None) -> Suspect | None:
        if not spot:
            return None
        if in_cell := IN_A_CELL.fullmatch(spot.file):
            return Suspect(in_cell[1], spot.line, int(in_cell[2]))
        return Suspect(spot.file, spot.line)

    def _hidden_call(self, run: Run, failure: Failure) -> FailingCall | None:
        if not failure.case:
            return None
        call = call_text(run.kit, run.exercise, failure.index, failure.case)
        shown = failing_call(failure, call, self.output)
        if failure.raised:
            shown.traceback = [*shown.traceback, verdict(failure, run, ())[1]]
        return shown


def _whole(run: Run, failure: Failure) -> Failure:
    """Where an example compares figures that are taken from a result, show the result itself."""
    if not (failure.case and failure.case.view and failure.outcome):
        return failure
    reference = run.kit.reference(run.exercise.lesson, run.exercise.name)
    [right] = run_cases(reference, [failure.case.packed])
    case = copy(failure.case)
    case.view, case.expected, case.right_replies = None, decode(right.value), set()
    whole = failure_of(run.exercise, case, failure.outcome)
    return replace(whole, title=failure.title, index=failure.index) if whole else failure


def _add_values(call: FailingCall, run: Run, case: Case, spot: Spot | None) -> None:
    """Mark the expression that raised, and say what was in it."""
    if spot and call.traceback and call.traceback[-1].strip() == spot.text:
        with suppress(Stopped, msgspec.DecodeError):
            [outcome] = run.call([case], Allowance(SECONDS), ShowValues())
            values = msgspec.msgpack.decode(outcome.value, type=Lines)
            call.traceback = [*call.traceback, marks_under(spot), *(f"    {x}" for x in values)]


def widens_float32(run: Run) -> bool:
    """Whether a function that passes turns float32 into float64."""
    with suppress(Stopped):
        cases = run.kit.check(run.exercise, 0).cases
        case = next((x for x in cases if x.published is UNPUBLISHED), cases[0])
        return run.call([case], Allowance(SECONDS), InFloat32())[0].value == encode(True)
    return False


def _in_our_words(result: ExerciseResult, run: Run) -> None:
    """For a worker that holds references: only a public case and a known mistake are named."""
    if (failure := run.leading) and (case := _whole(run, failure).case):
        call = call_text(run.kit, run.exercise, failure.index, case)
        result.failure = FailingCall(check=failure.title, call=call, expected=brief(case.expected))
        if not failure.stopped and (mistake := from_catalogue(run)):
            _advise(result, mistake)


def _behaviour(run: Run) -> str:
    """A digest of what each failed check's smallest case gave, to six digits."""
    seen = [
        (
            one.title,
            one.stopped,
            one.size,
            one.raised.name if one.raised else brief(one.actual, width=300, typed=False),
        )
        for one in run.failures.values()
    ]
    return hashlib.sha256(ascii(seen).encode()).hexdigest()[:12]


def _advise(result: ExerciseResult, mistake: Mistake) -> None:
    """This takes the place of any earlier advice."""
    plain = result.message.removesuffix(result.advice).rstrip()
    result.mistake, result.advice = mistake.id, mistake.explanation
    result.message = f"{plain}\n{mistake.explanation}".rstrip()


def _after_what(run: Run, failure: Failure) -> str:
    if not (failure.case and failure.after):
        return REUSED
    own = by_place(failure.case)
    names: dict[int | str, str] = dict(enumerate(run.kit.parameters(run.exercise)))
    for place, value in by_place(failure.after).items():
        if value is not own[place]:
            was = "" if (text := brief(value)).endswith("...") else f", which was {text}"
            return AFTER_A_LOOKALIKE.format(f"{names.get(place, place)}{was}")
    return SECOND_TIME


def _sign_of_state(run: Run, failure: Failure, new_worker: Callable[[], Worker]) -> str:
    if _passes_alone(run, failure, new_worker):
        return "On its own, this call gave the right result."
    if failure.case and failure.difference:
        with suppress(Stopped):
            first, second = run.call([failure.case] * 2, Allowance(SECONDS))
            return "The same call gives another result each time." * (first.value != second.value)
    return ""


def _passes_alone(run: Run, failure: Failure, new_worker: Callable[[], Worker]) -> bool:
    """Whether a call that failed is right when it is a worker's first."""
    # Most faults show in the very first call, which saves starting a worker.
    if not failure.case or failure.stopped or examine(run.exercise, *run.seen[0]):
        return False
    with closing(new_worker()) as worker:
        alone = replace(run, worker=worker).try_check(Check("", 0, [failure.case]), SECONDS)
    return bool(alone.seen) and not alone.failures
