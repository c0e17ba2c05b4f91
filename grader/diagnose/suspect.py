"""Find the line to look at: one where a small edit makes the function pass."""

from contextlib import suppress

import msgspec
from msgspec.structs import replace

from grader.judge.run import Failure, Run, failure_of
from grader.kit.base import SMALL
from grader.kit.declare import Case
from grader.runners.base import Allowance, Stopped
from grader.runtime.messages import Edit, Edited, Outcome, TryEdits

EDITED = msgspec.msgpack.Decoder(Edited)
LARGEST_CASE = 50_000  # bytes, packed
MOST_SURVIVORS = 24
BACKSTOP_SECONDS = 1  # the search counts its steps, but cannot see into a call of numpy


def mending_edits(run: Run, failure: Failure) -> list[Edit]:
    """The best edit on each of one or two lines. Where more lines would do, that is no lead."""
    if not failure.case or len(failure.case.packed) > LARGEST_CASE:
        return []
    with suppress(Stopped, msgspec.DecodeError):
        for patches in (False, True):
            probe = TryEdits(patches, None, [one.name for one in run.kit.order])
            if numbers := _mending(run, failure, failure.case, probe):
                [edited] = _try(run, [failure.case], replace(probe, only=numbers, describe=True))
                return _agreed(edited.edits)
    return []


def _mending(run: Run, failure: Failure, failing: Case, probe: TryEdits) -> list[int]:
    """The numbers of the edits that pass. A few cases rule out most, so they come first."""
    ordinary, *edges = (
        [case for case in check.cases if len(case.packed) < LARGEST_CASE]
        for check in run.kit.checks(run.exercise)
    )
    like_it = run.kit.check(run.exercise, failure.index, SMALL).cases
    numbers = _passing(run, [failing], probe)
    numbers = _passing(run, like_it[-2:] + ordinary[:1], replace(probe, only=numbers))
    numbers = _passing(run, ordinary + like_it[:6], replace(probe, only=numbers[:MOST_SURVIVORS]))
    on_edges = _passing(
        run, [case for edge in edges for case in edge], replace(probe, only=numbers)
    )
    # One that mends every ordinary case has found a bug, even if an edge shows a second.
    return on_edges or (numbers if run.failed_ordinary else [])


def _passing(run: Run, cases: list[Case], probe: TryEdits) -> list[int]:
    numbers = probe.only
    for case, edited in zip(cases, _try(run, cases, probe) if cases and numbers != [] else ()):
        right = (x for x in edited.by_value if not failure_of(run.exercise, case, Outcome(x)))
        passing = {number for value in right for number in edited.by_value[value]}
        numbers = sorted(passing) if numbers is None else [x for x in numbers if x in passing]
    return numbers or []


def _try(run: Run, cases: list[Case], probe: TryEdits) -> list[Edited]:
    outcomes = run.call(cases, Allowance(BACKSTOP_SECONDS), probe)
    return [EDITED.decode(outcome.value) for outcome in outcomes]


def _agreed(edits: list[Edit]) -> list[Edit]:
    best = [edit for edit in edits if edit.rank == min(edit.rank for edit in edits)]
    best.sort(key=lambda edit: edit.spot.start - edit.spot.end)  # the narrowest last, to be kept
    by_line = {(edit.spot.file, edit.spot.line): edit for edit in best}
    return [by_line[line] for line in sorted(by_line)] if len(by_line) <= 2 else []
