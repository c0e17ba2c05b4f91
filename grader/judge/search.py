"""Look for the smallest call that shows a failure. This never changes a score."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from grader.judge.attempt import Attempt
from grader.judge.findings import Finding, size
from grader.runners.session import Allowance, Stopped

SECONDS = 1.0
LOOPING_LINES = 10_000


def smallest(attempt: Attempt, finding: Finding) -> Finding:
    """Try more small cases of the failed check. They come from its generator, so all are fair."""
    if finding.stopped:
        return (
            finding if finding.trial or finding.stopped == "budget" else _locate(attempt, finding)
        )
    check = attempt.kit.small_check(attempt.exercise, finding.index)
    more = replace(attempt, findings={}, seen=[])
    with suppress(Stopped):
        if check.trials:
            more.record(check, more.call(check.trials, Allowance(SECONDS)))
    attempt.seen += more.seen
    found = more.findings.get(finding.check, finding)
    return found if size(found) < size(finding) and _same_kind(found, finding) else finding


def _same_kind(first: Finding, second: Finding) -> bool:
    def kind(finding: Finding) -> object:
        raised = finding.outcome and finding.outcome.raised
        return finding.stopped, raised and (raised.kind, raised.name)

    return kind(first) == kind(second)


def _locate(attempt: Attempt, finding: Finding) -> Finding:
    """A check was stopped as a whole. Run its cases one by one, briefly, to see which did it."""
    trials = attempt.kit.check(attempt.exercise, finding.index, None).trials
    allowance = Allowance(min(SECONDS, attempt.seconds / 10))
    for trial in sorted(trials, key=lambda trial: len(trial.packed)):
        try:
            max_lines = LOOPING_LINES if finding.stopped == "slow" else None
            [outcome] = attempt.call([trial], allowance, max_lines)
        except Stopped as stop:
            return replace(finding, trial=trial) if stop.why == finding.stopped else finding
        if outcome.raised and outcome.raised.kind == "looping":
            return replace(finding, trial=trial, outcome=outcome)
    return finding
