"""Explain a failure: the smallest call that shows it, and its cause if that can be named."""

from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import replace

from grader.diagnose.mistakes import SECONDS, from_catalogue, name_mistake
from grader.diagnose.show import brief, call_text
from grader.diagnose.wording import failing_call, verdict
from grader.judge.run import Failure, Run, examine
from grader.kit.base import SMALL, Check
from grader.kit.declare import Mistake
from grader.result import ExerciseResult, FailingCall
from grader.runners.base import Allowance, Stopped, Worker

LOOPING_LINES = 10_000
KEPT_STATE = Mistake(
    "kept-state",
    "On its own, this call gave the right result. Look for something that lasts from one call to "
    "the next, such as a global variable or a default argument like {}, or for stray randomness.",
    None,
)


def explain(
    result: ExerciseResult,
    run: Run,
    absent: Collection[str],
    output: int,
    new_worker: Callable[[], Worker],
) -> None:
    """The run's worker must be one that has seen no hidden case and no reference."""
    if not (failure := run.leading):
        return
    failure = _smallest(run, failure)
    status, message = verdict(failure, run, absent)
    if status == result.status:
        result.message = message
    if failure.case:
        call = call_text(run.kit, run.exercise, failure.index, failure.case)
        result.failure = failing_call(failure, call, output)
    if mistake := name_mistake(run):
        advise(result, mistake)
    elif _passes_alone(run, failure, new_worker):
        advise(result, KEPT_STATE)


def explain_in_our_words(result: ExerciseResult, run: Run) -> None:
    """For a worker that holds references: only a public case and a known mistake are named."""
    if (failure := run.leading) and (case := failure.case):
        call = call_text(run.kit, run.exercise, failure.index, case)
        result.failure = FailingCall(check=failure.title, call=call, expected=brief(case.expected))
        if not failure.stopped and (mistake := from_catalogue(run)):
            advise(result, mistake)


def more_cases(run: Run, index: int) -> Run:
    """Further small public cases of a check. They come from its generator, so all are fair."""
    return run.try_check(run.kit.check(run.exercise, index, SMALL), SECONDS)


def advise(result: ExerciseResult, mistake: Mistake) -> None:
    """This takes the place of any earlier advice."""
    plain = result.message.removesuffix(result.advice).rstrip()
    result.mistake, result.advice = mistake.id, mistake.explanation
    result.message = f"{plain}\n{mistake.explanation}".rstrip()


def _smallest(run: Run, failure: Failure) -> Failure:
    if failure.stopped:
        return failure if failure.case or failure.stopped == "budget" else _locate(run, failure)
    more = more_cases(run, failure.index)
    run.seen += more.seen
    found = more.failures.get(failure.title, failure)
    return found if found.size < failure.size and _kind(found) == _kind(failure) else failure


def _kind(failure: Failure) -> object:
    return failure.stopped, failure.raised and (failure.raised.kind, failure.raised.name)


def _locate(run: Run, failure: Failure) -> Failure:
    """A check was stopped as a whole. Run its cases one by one, briefly, to see which did it."""
    allowance = Allowance(min(SECONDS, run.seconds / 10))
    max_lines = LOOPING_LINES if failure.stopped == "slow" else None
    for case in sorted(
        run.kit.check(run.exercise, failure.index).cases, key=lambda c: len(c.packed)
    ):
        try:
            [outcome] = run.call([case], allowance, max_lines)
        except Stopped as stop:
            return replace(failure, case=case) if stop.why == failure.stopped else failure
        if outcome.raised and outcome.raised.kind == "looping":
            return replace(failure, case=case, outcome=outcome)
    return failure


def _passes_alone(run: Run, failure: Failure, new_worker: Callable[[], Worker]) -> bool:
    """Whether a call that failed is right when it is a worker's first."""
    # Most faults show in the very first call, which saves starting a worker.
    if not failure.case or failure.stopped or examine(run.exercise, *run.seen[0]):
        return False
    with closing(new_worker()) as worker:
        alone = replace(run, worker=worker).try_check(Check("", 0, [failure.case]), SECONDS)
    return bool(alone.seen) and not alone.failures
