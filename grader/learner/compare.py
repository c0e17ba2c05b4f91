"""Run a learner's function and the reference on the same inputs."""

from __future__ import annotations

import ast
import math
import textwrap
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from grader.diagnose.show import brief
from grader.errors import BadInput
from grader.judge.findings import examine
from grader.judge.judge import Judge
from grader.judge.pasting import call_text
from grader.kit.base import Check, Trial
from grader.kit.declare import Case, Exercise
from grader.kit.locate import live
from grader.reports.terminal import WIDTH, Line, folded, wrapped
from grader.reports.text import one_line
from grader.runners.session import Allowance, Session, Stopped
from grader.runtime.arguments import Built
from grader.runtime.messages import Outcome, Raised, Start
from grader.runtime.wire import NotPlain, decode
from grader.submission import Submission

COLUMN = 36
ORDINARY_SHOWN = 3
STOPPED = {"slow": "ran out of time", "asleep": "ran out of time", "memory": "ran out of memory"}


def on_public_cases(judge: Judge, work: Submission, exercise: Exercise) -> Iterator[Line]:
    """A few small ordinary cases, and one of each edge. Where there is one that differs, that."""
    yield _heading()
    with closing(_session(judge, work)) as session:
        for index in range(1 + len(exercise.edges)):
            check = judge.kit.check(exercise, index, None)
            trials = [trial for trial in check.trials if not trial.case.view]
            outcomes = _run(judge, session, exercise, trials)
            rows = [(_agree(exercise, *pair), *pair) for pair in zip(trials, outcomes)]
            rows.sort(key=lambda row: (row[0], len(row[1].packed)))
            for agree, trial, outcome in rows[: 1 if index else ORDINARY_SHOWN]:
                call = call_text(judge.kit, exercise, index, trial)
                yield from _row(call, _text(outcome), _value(trial.expected), agree)
            if outcomes and outcomes[0].raised and outcomes[0].raised.kind != "exception":
                return  # the rest would only say the same


def on_typed_case(judge: Judge, work: Submission, exercise: Exercise, text: str) -> Iterator[Line]:
    kit = live(judge.kit, "Comparing on an input of your own")
    case = _typed_case(text, exercise, kit.lesson(exercise.lesson).provided)
    try:
        trial = Trial(case, kit.packed(exercise, case), None)
    except Exception as error:
        raise BadInput(f"Those arguments are not plain data: {error}.") from error
    outcomes = []
    for submission in (work, kit.as_submission()):  # either may loop on what was typed
        with closing(_session(judge, submission)) as session:
            outcomes += _run(judge, session, exercise, [trial])
    yours, reference = outcomes
    trial.expected = None if reference.raised else decode(reference.value)
    agree = not reference.raised and _agree(exercise, trial, yours)
    yield _heading()
    yield from _row(call_text(kit, exercise, 0, trial), _text(yours), _text(reference), agree)
    if reference.raised:
        yield Line()
        yield from wrapped("The reference fails on this input. Does the docstring allow it?")


def reference_source(judge: Judge, exercise: Exercise) -> Iterator[Line]:
    text = live(judge.kit, "Showing the source").solution(exercise.lesson)
    functions = {n.name: n for n in ast.parse(text).body if isinstance(n, ast.FunctionDef)}
    used = {node.id for node in ast.walk(functions[exercise.name]) if isinstance(node, ast.Name)}
    lines = text.split("\n")
    yield Line("The reference:", bold=True)
    for name, node in functions.items():
        if name == exercise.name or (name in used and name.startswith("_")):
            spec = node.body[0]
            skipped = (
                range(spec.lineno, (spec.end_lineno or 0) + 1) if ast.get_docstring(node) else ()
            )
            numbers = (
                n for n in range(node.lineno, (node.end_lineno or 0) + 1) if n not in skipped
            )
            yield Line()
            yield from (Line(lines[number - 1], "cyan") for number in numbers)


def _typed_case(text: str, exercise: Exercise, provided: Any) -> Case:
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


def _session(judge: Judge, submission: Submission) -> Session:
    start = Start(submission.modules, judge.kit.exercise_names, {}, judge.limits)
    return Session(judge.launcher, start)


def _run(judge: Judge, session: Session, exercise: Exercise, trials: list[Trial]) -> list[Outcome]:
    cases, allowance = [trial.packed for trial in trials], Allowance(judge.limits.seconds)
    try:
        return session.call(exercise.lesson, exercise.name, cases, allowance)
    except Stopped as stop:
        stopped = Raised("unusable", message=STOPPED.get(stop.why, "crashed"))
        return [Outcome(raised=stopped)] * len(trials)


def _agree(exercise: Exercise, trial: Trial, outcome: Outcome) -> bool:
    finding = examine(Check("", 0, []), trial, outcome, exercise.tolerance)
    return finding is None and outcome.changed is None


def _text(outcome: Outcome) -> str:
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


def _heading() -> Line:
    return Line(f"  {'Yours':{COLUMN}}     Reference", bold=True)


def _row(call: str, yours: str, reference: str, agree: bool) -> Iterator[Line]:
    yield Line()
    yield from (Line(line, "cyan") for line in folded(call, WIDTH))
    columns = [textwrap.wrap(one_line(text), COLUMN) for text in (yours, reference)]
    for position, (left, right) in enumerate(zip_longest(*columns, fillvalue="")):
        sign = "" if position else "==" if agree else "!="
        yield Line(f"  {left:{COLUMN}} {sign:2}  {right}".rstrip(), "green" if agree else "red")
