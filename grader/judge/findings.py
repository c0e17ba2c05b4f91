"""Decide whether one call did what it should."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any

from grader.judge.compare import Difference, Tolerance, first_difference
from grader.kit.base import Check, Trial
from grader.runners.session import Why
from grader.runtime.messages import Outcome
from grader.runtime.wire import NotPlain, decode, encode

UNCHANGED = "arguments left unchanged"
REMEMBERED_REPLIES = 8


@dataclass
class Finding:
    """A check that failed, and the call that shows it."""

    check: str
    index: int
    """Which of the exercise's checks the trial belongs to."""
    trial: Trial | None = None
    outcome: Outcome | None = None
    actual: Any = None
    difference: Difference | None = None
    stopped: Why | None = None


def examine(check: Check, trial: Trial, outcome: Outcome, tolerance: Tolerance) -> Finding | None:
    if not outcome.raised and outcome.value in trial.right_replies:
        return None
    failed = partial(Finding, check.title, check.index, trial)
    if outcome.raised:
        return failed(outcome)
    try:
        actual = decode(outcome.value)
    except NotPlain:
        return failed(stopped="garbled")
    if trial.case.view:
        try:
            with warnings.catch_warnings(action="ignore"):
                actual = decode(encode(trial.case.view(actual)))
        except Exception:  # the result does not have the form that the view picks from
            return failed(outcome, actual)
    if difference := first_difference(trial.expected, actual, tolerance):
        return failed(outcome, actual, difference)
    if len(trial.right_replies) < REMEMBERED_REPLIES:
        trial.right_replies.add(outcome.value)
    return None


def is_wrong(trial: Trial, outcome: Outcome, tolerance: Tolerance) -> bool:
    return examine(Check("", 0, []), trial, outcome, tolerance) is not None


def size(finding: Finding) -> int:
    return len(finding.trial.packed) if finding.trial else 0
