"""The commands that make and maintain a workspace."""

import shlex
from argparse import Namespace

from grader.cli.console import say, show
from grader.kit.locate import open_kit
from grader.learning import upkeep
from grader.learning.workspace import EXERCISES, find_workspace
from grader.reports.terminal import Line
from grader.reports.text import counted


def init(options: Namespace) -> None:
    kit = open_kit(options.kit)
    upkeep.create(options.folder, kit)
    say(f"Wrote {counted(len(kit.ids), 'lesson')} to {options.folder / EXERCISES}.")
    say(f"Open {kit.ids[0]}.py, read it from the top and fill in its functions. To check them:")
    flag = f" --kit {shlex.quote(str(kit.root))}" if options.kit else ""
    show([Line(), Line(f"  cd {shlex.quote(str(options.folder))}"), Line(f"  grade watch{flag}")])


def reset(options: Namespace) -> None:
    kit = open_kit(options.kit)
    say(upkeep.reset(find_workspace(kit), kit, kit.lesson_id(options.lesson)))


def update(options: Namespace) -> None:
    kit = open_kit(options.kit)
    show([*upkeep.update(find_workspace(kit), kit)] or [Line("Every lesson is up to date.")])
