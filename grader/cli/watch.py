"""`grade watch`."""

import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from grader.cli.console import show
from grader.cli.judging import judge_for
from grader.kit.base import Kit
from grader.learner.guidance import learner_report, next_exercise, next_hint
from grader.learner.watch import ReadKey, Watcher, keyboard
from grader.learner.workspace import find_workspace
from grader.reports.terminal import Line, next_to_do

POLL = 0.015
SETTLE = 0.003  # a save may take several steps
CLEAR = "\x1b[H\x1b[2J"


def run(options: Namespace) -> None:
    with judge_for(options) as judge, keyboard() as read_key, suppress(KeyboardInterrupt):
        workspace = find_workspace(judge.kit)
        watcher = Watcher(judge.kit, judge.launcher, workspace, judge.kit.select(options.lessons))
        _loop(watcher, judge.kit, workspace, read_key)


def _loop(watcher: Watcher, kit: Kit, workspace: Path, read_key: ReadKey) -> None:
    exercise, key = None, ""
    while key != "q":
        if watcher.changed():
            while not read_key(SETTLE) and watcher.changed():
                pass
            learner = watcher.result()
            exercise = next_exercise(kit, learner)
            keys = "h: hint, q: quit" if sys.stdin.isatty() else "Ctrl-C stops it"
            lines = [*learner_report(kit, learner, next_to_do(learner.exercises), compact=True)]
            print(CLEAR if sys.stdout.isatty() else "\n", end="")
            show([*lines, Line(), Line(f"Watching for saves. {keys}.", bold=True)])
        elif key == "h" and exercise:
            show([Line(), *next_hint(workspace, exercise)])
        key = read_key(POLL).lower()
