"""The commands that make and maintain a workspace."""

import shlex
from argparse import Namespace

from grader.cli.console import say, show
from grader.kit.locate import open_kit
from grader.learning.workspace import EXERCISES, create_workspace
from grader.reports.terminal import Line
from grader.reports.text import counted


def init(options: Namespace) -> None:
    kit = open_kit(options.kit)
    create_workspace(options.folder, kit)
    say(f"Wrote {counted(len(kit.ids), 'lesson')} to {options.folder / EXERCISES}.")
    say(f"Open {kit.ids[0]}.py, read it from the top and fill in its functions. To check them:")
    flag = f" --kit {shlex.quote(str(kit.root))}" if options.kit else ""
    show([Line(), Line(f"  cd {shlex.quote(str(options.folder))}"), Line(f"  grade{flag}")])
