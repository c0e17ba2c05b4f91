"""Put a finding into words."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from grader.diagnose.show import brief, common_prefix, contrast, digits_to_tell_apart, subscripts
from grader.judge.compare import Difference, Near, Rounded, is_number
from grader.judge.findings import UNCHANGED, Finding
from grader.kit.declare import Exercise
from grader.result import TO_DO, Failure, Status
from grader.runtime.messages import Raised, clip
from grader.runtime.wire import Opaque

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
BEGUN = "It still reaches `raise NotImplementedError`. Delete that line, and return the answer."
STOPPED = {
    "slow": "It did not finish within {seconds:g} s of CPU time. Look for a loop that never ends. "
    "If it is only slow, raise the limit with --time-limit.",
    "asleep": "It did not finish within {seconds:g} s, and may have slept or waited. Look for a "
    "wait or a loop that never ends, or raise the limit with --time-limit.",
    "memory": "It needed more memory than is allowed (--memory-limit).",
    "crash": "Python itself ended during the call, as it does after os._exit or a segmentation "
    "fault. A pass needs a returned value.",
    "garbled": "It interfered with the grader: what came back was not a returned value.",
    "budget": "Not run, because the rest of this submission used up its time (--budget).",
}


def verdict(
    finding: Finding, exercise: Exercise, seconds: float, absent: set[str]
) -> tuple[Status, str]:
    """`absent` holds the lessons that were not handed in."""
    if finding.stopped:
        statuses: dict[str, Status] = {"slow": "timeout", "asleep": "timeout", "budget": "ungraded"}
        message = STOPPED[finding.stopped].format(seconds=seconds)
        return statuses.get(finding.stopped, "error"), message
    assert finding.outcome
    if finding.outcome.raised:
        return _raised(finding.outcome.raised, exercise, absent)
    if finding.check == UNCHANGED:
        position = finding.outcome.changed or 0
        which = f"its {ORDINALS[position]}" if 0 <= position < len(ORDINALS) else "an"
        return "wrong", f"It changed {which} argument, which the caller still needs as it was."
    if finding.actual is None:
        if finding.outcome.printed:
            return "wrong", "It printed something but returned None. Return the answer instead."
        return "wrong", "It returned None. Does every path through it end in a return?"
    if finding.difference is None:
        return "wrong", f"It returned {_kind(finding.actual)}, not of the form in the docstring."
    return "wrong", _differs(finding.difference)


def _raised(raised: Raised, exercise: Exercise, absent: set[str]) -> tuple[Status, str]:
    if raised.kind == "todo":
        if raised.name == exercise.name:
            return "todo", TO_DO
        return "error", f"It calls {raised.name}, which is not written yet."
    if raised.kind == "missing":
        return "missing", f"The file defines no function called {exercise.name}."
    if raised.kind == "prerequisite" and raised.name in absent:
        return "ungraded", f"It uses {raised.name}, and no usable file for that lesson is here."
    if raised.kind == "exception":
        return "error", f"{raised.name}: {raised.message}".removesuffix(": ")
    return "error", raised.message or "It gave no result."


def _differs(difference: Difference) -> str:
    kind, expected, actual, path, key = difference
    place = f"The result at {subscripts(path)}" if path else "The result"
    if kind == "type":
        return f"{place} is {_kind(actual)}, but should be {_kind(expected)}."
    if kind == "shape":
        return f"{place} has shape {np.shape(actual)}, but should have shape {expected.shape}."
    if kind == "length":
        return f"{place} has length {len(actual)}, but should have length {len(expected)}."
    if kind == "missing":
        return f"{place} lacks the key {brief(key)}."
    if kind == "extra":
        return f"{place} has the key {brief(key)}, which should not be there."
    if isinstance(expected, str) and max(len(expected), len(actual)) > 12:
        index = common_prefix(expected, actual)
        if index < min(len(expected), len(actual)):
            return f"{place} first differs at index {index}."
        return f"{place} has length {len(actual)}, but should have length {len(expected)}."
    digits = digits_to_tell_apart(difference)
    should = "round to" if isinstance(expected, Rounded) else "be"
    sentence = f"{place} is {brief(actual, digits)}, but should {should} {brief(expected, digits)}."
    return sentence + _about_number(expected, actual)


def _about_number(expected: Any, actual: Any) -> str:
    if isinstance(actual, float) and math.isnan(actual):
        return " nan means 'not a number': it comes from steps such as 0/0, inf/inf or inf - inf."
    if actual == 0 and isinstance(expected, float) and abs(expected) < 1e-5:
        return " The right value is tiny but not zero. Was it rounded, or did it underflow?"
    return ""


def _kind(value: Any) -> str:
    if isinstance(value, Opaque):
        return value.kind
    if isinstance(value, bool):
        return "True or False"
    if is_number(value) or isinstance(value, Near):
        return "a single number"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, list | tuple):
        return f"a list of length {len(value)}"
    return "a string" if isinstance(value, str) else "a dict" if isinstance(value, dict) else "None"


def failure(finding: Finding, call: str, output: int) -> Failure:
    assert finding.trial
    shown = Failure(check=finding.check, call=call)
    if finding.outcome:
        shown.printed = clip(finding.outcome.printed, output + 3)
        shown.traceback = finding.outcome.raised.traceback if finding.outcome.raised else []
    if finding.difference:
        shown.where, shown.expected, shown.actual, shown.column = contrast(
            finding.trial.expected, finding.actual, finding.difference
        )
    elif finding.check != UNCHANGED:
        shown.expected = brief(finding.trial.expected)
        if finding.outcome and not finding.outcome.raised:
            shown.actual = brief(finding.actual)
    return shown
