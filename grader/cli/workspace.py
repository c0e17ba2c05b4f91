"""The commands that make and maintain a workspace."""

import shlex
from argparse import Namespace

from grader.cli.console import say, show
from grader.kit.locate import open_kit
from grader.learner.workspace import EXERCISES, Upkeep, find_workspace
from grader.reports.terminal import Line
from grader.reports.text import counted


def init(options: Namespace) -> None:
    kit = open_kit(options.kit)
    Upkeep(options.folder, kit).create(options.notebooks)
    say(f"Wrote {counted(len(kit.ids), 'lesson')} to {options.folder / EXERCISES}.")
    if options.notebooks:
        say(f"Open {kit.ids[0]}.ipynb in Jupyter, and work through it from the top.")
        return
    say(f"Open {kit.ids[0]}.py, read it from the top and fill in its functions. To check them:")
    flag = f" --kit {shlex.quote(str(kit.root))}" if options.kit else ""
    show([Line(), Line(f"  cd {shlex.quote(str(options.folder))}"), Line(f"  grade watch{flag}")])


def reset(options: Namespace) -> None:
    kit = open_kit(options.kit)
    say(Upkeep(find_workspace(kit), kit).reset(kit.lesson_id(options.lesson)))


def update(options: Namespace) -> None:
    kit = open_kit(options.kit)
    show([*Upkeep(find_workspace(kit), kit).update()] or [Line("Every lesson is up to date.")])
