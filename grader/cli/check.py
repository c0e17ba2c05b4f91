"""`grade check`, and so bare `grade`."""

from __future__ import annotations

import sys
from argparse import Namespace

import msgspec

from grader.cli.console import show
from grader.cli.judging import judge_for
from grader.errors import GraderFault
from grader.intake.handins import hand_in_at, work_in
from grader.learner.guidance import learner_report, read_work
from grader.learner.workspace import find_workspace
from grader.reports.platforms import add_to_job_summary, learner_markdown
from grader.reports.terminal import all_failures, as_text, next_to_do
from grader.result import LearnerResult, Results
from grader.runners.launch import require_confinement

STUCK = "Stuck? Run `grade hint {name}`."


def run(options: Namespace) -> int:
    for_platform = options.format not in (None, "json")
    with judge_for(options) as judge:
        kit = judge.kit
        ids = kit.select(options.lessons)
        hand_in = hand_in_at(options.path) if options.path else work_in(find_workspace(kit))
        if for_platform and options.sandbox:
            require_confinement(judge.launcher)
        submission = hand_in.read(kit) if for_platform else read_work(hand_in, kit)
        every = options.all or options.path or options.lessons
        shown = list if options.format else all_failures if every else next_to_do
        learner = judge.grade(submission, ids, shown)
        kind, reason = judge.launcher.confinement()
    if kind == "none" and options.sandbox and options.path:
        print(f"grade: This code ran unconfined: {reason}.", file=sys.stderr)
    if options.format:
        record = (
            _for_platform(options.format, learner)
            if for_platform
            else Results(seed=options.seed, learners=[learner])
        )
        sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(record)) + b"\n")
    else:
        show(
            learner_report(
                kit, learner, shown(learner.exercises), "" if options.path or options.kit else STUCK
            )
        )
        add_to_job_summary(learner_markdown(learner))
    if any(exercise.grader_fault for exercise in learner.exercises):
        return 3
    earned = sum(exercise.score or 0 for exercise in learner.exercises)
    return int(100 * earned < (options.fail_under or 0) * learner.max_score)


def _for_platform(platform: str, learner: LearnerResult) -> object:
    from grader.reports import platforms
    from grader.reports.terminal import feedback_lines

    print(as_text(feedback_lines(learner)), file=sys.stderr)  # for the platform's log
    if platform == "classroom50" and learner.status == "needs_review":
        raise GraderFault("No mark is recorded, because some of this work could not be graded.")
    return getattr(platforms, platform)(learner)
