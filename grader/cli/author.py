"""`grade kit`."""

import shlex
from argparse import Namespace

from grader.cli.console import say, show
from grader.cli.judging import judge_for
from grader.errors import BadInput
from grader.intake.files import files_at
from grader.intake.outline import Outline
from grader.intake.sources import read_source
from grader.kit.locate import live, open_kit
from grader.publish.scaffold import new_lesson
from grader.publish.verify import problems
from grader.reports.terminal import Line, wrapped
from grader.reports.text import counted
from grader.writing import replace_file


def new(options: Namespace) -> None:
    paths = new_lesson(options.folder, options.lesson)
    say("Wrote a lesson that works, for you to replace with your own:")
    show(Line(f"  {path}") for path in paths)
    flag = f"--kit {shlex.quote(str(options.folder))}"
    say(f"After editing, run `grade kit stubs {flag}` and `grade kit check {flag}`.")


def check(options: Namespace) -> int:
    sound = True
    with judge_for(options) as judge:
        kit = live(judge.kit, "Checking the kit")
        say(f"Checking the kit in {kit.root}")
        for id in kit.select(options.lessons):
            found = [*problems(judge, kit, id, options.seeds)]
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
    paths = {id: kit.root / "exercises" / f"{id}.py" for id in kit.select(options.lessons)}
    texts = {id: kit.stub(id) for id in paths}
    for id, path in paths.items():
        answered = Outline(read_source(*files_at(path))).answered if path.exists() else set()
        if answered.intersection(exercise.name for exercise in kit.lesson(id).exercises):
            raise BadInput(f"{path} holds someone's work, so nothing was written. Move it first.")
    for id, path in paths.items():
        replace_file(path, texts[id])
    say(f"Wrote {counted(len(paths), 'stub')} to {kit.root / 'exercises'}.")
