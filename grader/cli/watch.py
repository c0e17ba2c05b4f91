"""`grade watch`."""

from argparse import Namespace

from grader.cli.console import show
from grader.cli.judging import judge_for
from grader.learner.watch import watch
from grader.learner.workspace import find_workspace


def run(options: Namespace) -> None:
    with judge_for(options) as judge:
        kit = judge.kit
        watch(kit, judge.launcher, find_workspace(kit), kit.select(options.lessons), show)
