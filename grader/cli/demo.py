"""`grade demo`."""

from argparse import Namespace

from grader.cli.judging import judge_for
from grader.intake.handins import work_in
from grader.kit.locate import live, open_kit
from grader.learner.demo_functions import Learners, Reference
from grader.learner.demos import OPTIONS, run_demo
from grader.learner.workspace import find_workspace


def run(options: Namespace) -> None:
    given = {name: getattr(options, name) for name in OPTIONS}
    if options.reference:
        kit = live(open_kit(options.kit), "--reference")
        run_demo(Reference(kit, kit.lesson_id(options.lesson)), given, options.save)
        return
    with judge_for(options) as judge:
        lesson = judge.kit.lesson_id(options.lesson)
        work = work_in(find_workspace(judge.kit)).read(judge.kit)
        run_demo(Learners(judge, work, lesson), given, options.save)
