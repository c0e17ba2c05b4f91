"""The one way to grade."""

from __future__ import annotations

from collections.abc import Sequence

from grader.judge.explaining import Shown
from grader.judge.judge import Judge
from grader.kit.base import Kit
from grader.result import LearnerResult
from grader.runners.launch import Runner
from grader.submission import Submission


def grade(
    submission: Submission,
    kit: Kit,
    runner: Runner,
    only: Sequence[str] | None = None,
    seed: int | None = None,
    shown: Shown = list,
) -> LearnerResult:
    return Judge(kit, runner, runner.limits, seed).grade(submission, only, shown)
