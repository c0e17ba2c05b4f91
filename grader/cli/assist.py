"""`grade hint` and `grade compare`."""

from argparse import Namespace

from grader.cli.console import say, show
from grader.cli.judging import judge_for
from grader.errors import BadInput
from grader.intake.handins import work_in
from grader.kit.locate import open_kit
from grader.learner import compare as comparing
from grader.learner.guidance import next_exercise, next_hint
from grader.learner.workspace import find_workspace
from grader.reports.terminal import Line, next_to_do


def hint(options: Namespace) -> None:
    kit = open_kit(options.kit)
    workspace = find_workspace(kit)
    if options.exercise:
        show(next_hint(workspace, kit.exercise(options.exercise)))
        return
    with judge_for(options) as judge:
        learner = judge.grade(work_in(workspace).read(judge.kit), shown=next_to_do)
    if exercise := next_exercise(kit, learner):
        show(next_hint(workspace, exercise))
    else:
        say("Everything passes. To read an exercise's hints anyway, name it.")


def compare(options: Namespace) -> None:
    with judge_for(options) as judge:
        kit = judge.kit
        exercise = kit.exercise(options.exercise)
        work = work_in(find_workspace(kit)).read(kit)
        if exercise.lesson not in work.modules:
            unusable = work.unusable.get(exercise.lesson)
            absent = f"There is no file for {exercise.lesson}. `grade update` adds it."
            raise BadInput(unusable.reason if unusable else absent)
        source = [*comparing.reference_source(judge, exercise)] if options.solution else []
        if options.arguments is None:
            show(comparing.on_public_cases(judge, work, exercise))
        else:
            show(comparing.on_typed_case(judge, work, exercise, options.arguments))
        results = judge.grade(work, [exercise.lesson], shown=lambda results: []).exercises
        passed = any(one.name == exercise.name and one.status == "passed" for one in results)
    show([Line()])
    if not kit.solution(exercise.lesson):
        say("The reference's source is not in this copy.")
    elif source or passed:
        show(source or comparing.reference_source(judge, exercise))
    else:
        say("The reference's source is shown once yours passes. To see it now, add --solution.")
