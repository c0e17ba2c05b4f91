"""`grade check`, and so bare `grade`."""

import sys
from argparse import Namespace

from grader.cli.judging import judge_for

STUCK = "Stuck? Run `grade hint {name}`."


def run(options: Namespace) -> int:
    with judge_for(options) as judge:
        import msgspec

        from grader.cli.console import show
        from grader.intake.handins import hand_in_at, work_in
        from grader.learning.report import learner_report, read_work
        from grader.learning.workspace import find_workspace
        from grader.reports.terminal import all_failures, next_to_do
        from grader.result import Results

        kit = judge.kit
        ids = kit.select(options.lessons)
        hand_in = hand_in_at(options.path) if options.path else work_in(find_workspace(kit))
        submission = read_work(hand_in, kit)
        every = options.all or options.path or options.lessons
        shown = list if options.json else all_failures if every else next_to_do
        learner = judge.grade(submission, ids, shown)
        kind, reason = judge.launcher.confinement()
    if kind == "none" and options.sandbox and options.path:
        print(f"grade: This code ran unconfined: {reason}.", file=sys.stderr)
    if options.json:
        record = msgspec.json.encode(Results(seed=options.seed, learners=[learner]))
        sys.stdout.buffer.write(msgspec.json.format(record) + b"\n")
    else:
        show(learner_report(kit, learner, shown(learner.exercises), "" if options.path else STUCK))
    if any(exercise.grader_fault for exercise in learner.exercises):
        return 3
    earned = sum(exercise.score or 0 for exercise in learner.exercises)
    return int(100 * earned < (options.fail_under or 0) * learner.max_score)
