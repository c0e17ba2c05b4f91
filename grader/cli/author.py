"""`grade kit`."""

import shlex
from argparse import Namespace

from grader.cli.console import say, show
from grader.kit.locate import live, open_kit, read_settings
from grader.publish.scaffold import new_lesson, write_stubs
from grader.publish.verify import problems
from grader.reports.terminal import Line, wrapped
from grader.reports.text import counted


def new(options: Namespace) -> None:
    paths = new_lesson(options.folder, options.lesson)
    say("Wrote a lesson that works, for you to replace with your own:")
    show(Line(f"  {path}") for path in paths)
    flag = f"--kit {shlex.quote(str(options.folder))}"
    say(f"After editing, run `grade kit stubs {flag}` and `grade kit check {flag}`.")


def check(options: Namespace) -> int:
    kit = live(open_kit(options.kit, read_settings(options.settings)), "Checking the kit")
    say(f"Checking the kit in {kit.root}")
    sound = True
    for id in kit.select(options.lessons or kit.course or kit.ids):
        found = [*problems(kit, options.runner, id, options.seeds)]
        exercises = kit.lesson(id).exercises
        mistakes = sum(len(exercise.mistakes) for exercise in exercises)
        size = f"{counted(len(exercises), 'exercise')}, {counted(mistakes, 'mistake')}"
        verdict = counted(len(found), "problem") if found else "sound"
        show([Line(f"{id}: {verdict} ({size})", "red" if found else "green")])
        for problem in found:
            show(wrapped(problem, "    ", first="  - "))
        sound = sound and not found
    return 0 if sound else 1


def stubs(options: Namespace) -> None:
    kit = live(open_kit(options.kit), "Making stubs")
    ids = kit.select(options.lessons or kit.ids)
    write_stubs(kit, ids)
    say(f"Wrote {counted(len(ids), 'stub')} to {kit.root / 'exercises'}.")
