"""`grade pack`."""

from argparse import Namespace

from grader.cli.console import say, show
from grader.cli.judging import judge_for
from grader.intake.handins import hand_in_at, work_in
from grader.learner.guidance import read_work
from grader.learner.workspace import find_workspace, pack
from grader.reports.terminal import Line, notes, progress
from grader.reports.text import counted


def run(options: Namespace) -> None:
    with judge_for(options) as judge:
        workspace = find_workspace(judge.kit)
        target = options.out or workspace / "submission.zip"
        paths = pack(workspace, read_work(work_in(workspace), judge.kit), target)
        learner = judge.grade(hand_in_at(target).read(judge.kit), shown=lambda results: [])
    show([*progress(learner), *notes(learner), Line()])
    say(f"That is what the zip gets on the public checks. It holds {counted(len(paths), 'file')}.")
    say(f"Hand in {target}")
