"""Run a learner's function and the reference on the same inputs."""

import math
import textwrap
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from grader.diagnose.show import brief, call_text
from grader.errors import BadInput
from grader.grading import grade, show_none
from grader.judge.run import Run, examine
from grader.kit.base import Kit
from grader.kit.declare import Case, Exercise
from grader.learner.solution import solution_lines
from grader.reports.terminal import WIDTH, Line, folded, printed, wrapped
from grader.reports.text import one_line
from grader.runners.base import Allowance, Runner, Stopped, Worker
from grader.runtime.arguments import Built
from grader.runtime.messages import Outcome, Raised, Start
from grader.runtime.wire import NotPlain, decode
from grader.submission import Submission

COLUMN = 36
ORDINARY_SHOWN = 3
STOPPED = {"slow": "ran out of time", "asleep": "ran out of time", "memory": "ran out of memory"}
STOPPED |= {"stack": "went deeper than this browser's stack allows"}


def compare(
    work: Submission,
    kit: Kit,
    runner: Runner,
    exercise: Exercise,
    typed: str | None,
    source: bool,
    advice: str = "To see it now, add --solution.",
) -> Iterator[Line]:
    """`typed` holds arguments as Python. `source` asks for the reference's before it is earned."""
    require_lesson(work, exercise)
    yield Line(f"  {'Yours':{COLUMN}}     Reference", bold=True)
    with closing(_worker(work, kit, runner)) as worker:
        yours = Run(kit, exercise, worker, runner.limits.seconds)
        yield from _on_public_cases(yours) if typed is None else _on_typed(yours, runner, typed)
    yield Line()
    if not (source or kit.has_reference):
        yield Line("The reference's source is not in this copy.")
    elif source or grade(work, kit, runner, [exercise], shown=show_none).lessons[0].passed:
        yield Line("The reference:", bold=True)
        yield from (Line(line, "cyan") for line in solution_lines(kit, exercise))
    else:
        yield from wrapped(f"The reference's source is shown once yours passes. {advice}")


def require_lesson(work: Submission, exercise: Exercise, remedy: str = "`grade update`") -> None:
    if exercise.lesson not in work.modules:
        unusable = work.unusable.get(exercise.lesson)
        absent = f"There is no file for {exercise.lesson}. {remedy} adds it."
        raise BadInput(unusable.reason if unusable else absent)


def _on_public_cases(run: Run) -> Iterator[Line]:
    """A few small ordinary cases, and one of each edge. Where there is one that differs, that."""
    for check in run.kit.checks(run.exercise):
        cases = [case for case in check.cases if not case.view]
        outcomes = _outcomes(run, cases)
        rows = [(_agree(run.exercise, *pair), *pair) for pair in zip(cases, outcomes)]
        rows.sort(key=lambda row: (row[0], len(row[1].packed)))
        for agree, case, outcome in rows[: 1 if check.index else ORDINARY_SHOWN]:
            call = call_text(run.kit, run.exercise, check.index, case)
            yield from _row(call, in_words(outcome), _value(case.expected), agree)
            yield from printed(outcome.printed)
        if outcomes and outcomes[0].raised and outcomes[0].raised.kind != "exception":
            return  # the rest would only say the same


def typed_case(text: str, kit: Kit, runner: Runner, exercise: Exercise) -> tuple[Case, Outcome]:
    """Also give what the reference does with it."""
    case = _parsed(text, exercise, kit.lesson(exercise.lesson).provided)
    try:
        case.packed = kit.pack(exercise, case)
    except Exception as error:
        raise BadInput(f"Those arguments are not plain data: {error}.") from error
    if not kit.has_reference:
        return case, Outcome(raised=Raised("unusable", message="not in this copy"))
    with closing(_worker(kit.as_submission(), kit, runner)) as worker:  # it too may loop
        [reference] = _outcomes(Run(kit, exercise, worker, runner.limits.seconds), [case])
    case.expected = None if reference.raised else decode(reference.value)
    return case, reference


def _on_typed(run: Run, runner: Runner, text: str) -> Iterator[Line]:
    kit, exercise = run.kit, run.exercise
    kit.solution(exercise.lesson)  # a handout refuses, since it has nothing to compare with
    case, reference = typed_case(text, kit, runner, exercise)
    [yours] = _outcomes(run, [case])
    agree = not reference.raised and _agree(exercise, case, yours)
    yield from _row(call_text(kit, exercise, 0, case), in_words(yours), in_words(reference), agree)
    yield from printed(yours.printed)
    if reference.raised:
        yield Line()
        yield from wrapped("The reference fails on this input. Does the docstring allow it?")


def _parsed(text: str, exercise: Exercise, provided: Any) -> Case:
    names = {"np": np, "math": math, "inf": math.inf, exercise.name: Case}
    names |= {name: partial(Built, name) for name in provided}
    is_call = text.lstrip().startswith(f"{exercise.name}(")
    try:  # the learner's own typing, in the learner's own process
        case = eval(text.strip() if is_call else f"{exercise.name}({text})", names)
        return Case(*case.args, **case.kwargs)
    except Exception as error:
        raise BadInput(
            f"Those arguments are not Python ({error}). Put text in quotes, inside the shell's "
            f"""own: "'banana', 2"."""
        ) from error


def _worker(submission: Submission, kit: Kit, runner: Runner) -> Worker:
    start = Start(submission.modules, kit.exercise_names, {}, runner.limits.output)
    return runner.worker(start, Allowance(runner.limits.budget))


def _outcomes(run: Run, cases: list[Case]) -> list[Outcome]:
    try:
        return run.call(cases, Allowance(run.seconds))
    except Stopped as stop:
        stopped = Raised("unusable", message=STOPPED.get(stop.why, "crashed"))
        return [Outcome(raised=stopped)] * len(cases)


def _agree(exercise: Exercise, case: Case, outcome: Outcome) -> bool:
    return not examine(exercise, case, outcome) and (outcome.changed is None or exercise.may_change)


def in_words(outcome: Outcome) -> str:
    if raised := outcome.raised:
        words = {"todo": f"{raised.name} is not written yet", "missing": "not defined"}
        words |= {"exception": f"{raised.name}: {raised.message}"}
        return words.get(raised.kind, raised.message or f"needs {raised.name}")
    try:
        text = _value(decode(outcome.value))
    except NotPlain:
        return "no value"
    return text if outcome.changed is None else f"{text} (and changed its argument)"


def _value(value: Any) -> str:
    return brief(value, width=8 * COLUMN)


def _row(call: str, yours: str, reference: str, agree: bool) -> Iterator[Line]:
    yield Line()
    yield from (Line(line, "cyan") for line in folded(call, WIDTH))
    columns = [textwrap.wrap(one_line(text), COLUMN) for text in (yours, reference)]
    for position, (left, right) in enumerate(zip_longest(*columns, fillvalue="")):
        sign = "" if position else "==" if agree else "!="
        yield Line(f"  {left:{COLUMN}} {sign:2}  {right}".rstrip(), "green" if agree else "red")
