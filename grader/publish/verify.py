"""Find what is wrong with a lesson of a kit. Each problem is a sentence."""

import ast
import doctest
from collections.abc import Iterator
from functools import partial

from grader.errors import GraderFault
from grader.grading import grade, show_none
from grader.kit.declare import Exercise, Lesson
from grader.kit.live import LiveKit
from grader.kit.stubs import name_of
from grader.kit.text import unset_formulas
from grader.learner.demos import find_demo
from grader.publish.leaks import leaks
from grader.runners.base import Runner
from grader.runners.here import LiveRunner

REPEATS = 10


def problems(kit: LiveKit, runner: Runner, id: str, seeds: int) -> Iterator[str]:
    try:
        yield from _problems(kit, runner, id, seeds)
    except GraderFault as fault:
        yield str(fault)


def _problems(kit: LiveKit, runner: Runner, id: str, seeds: int) -> Iterator[str]:
    lesson = kit.lesson(id)
    if (
        found := [lesson.fault]
        if lesson.fault
        else [*_declaration(kit, lesson), *leaks(kit, [id], [id])]
    ):
        yield from found
        return
    if (kit.root / "demos" / f"{id}.py").is_file():
        find_demo(kit, id)
    yield from _doctests(kit, id)
    yield from _solution(kit, runner, id, seeds)
    yield from _stub(kit, runner, id)
    for exercise in lesson.exercises:
        yield from _catalogue(kit, exercise, seeds)


def _declaration(kit: LiveKit, lesson: Lesson) -> Iterator[str]:
    tree = kit.tree(lesson.id)
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    checked = {exercise.name for exercise in lesson.exercises}
    if not checked:
        yield "It has no exercises."
    for name in sorted(functions.keys() - checked - set(lesson.provided)):
        if not name.startswith("_"):
            yield f"{name} has no checks. Declare an Exercise for it, or list it as provided."
    for formula in unset_formulas(ast.get_docstring(tree) or ""):
        yield f"A formula is not one Python expression in a paragraph of its own: {formula}"
    imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    for id in sorted(imported.intersection(kit.ids).difference(lesson.builds_on), key=str):
        yield f"Its solution imports {id}, which is not in builds_on."
    for id in lesson.builds_on:
        if id not in kit.ids[: kit.ids.index(lesson.id)]:
            yield f"It builds on {id}, which is not the id of an earlier lesson, like {kit.ids[0]}."
    if lesson.prepares_for not in ("", *kit.ids):
        yield f"It prepares for {lesson.prepares_for}, which is not the id of a lesson."
    for exercise in lesson.exercises:
        if exercise.name not in functions:
            yield f"{exercise.name} has checks, but the solution does not define it."
        elif ">>>" not in (ast.get_docstring(functions[exercise.name]) or ""):
            yield f"{exercise.name} has no worked example in its docstring."
        yield from _exercise(exercise)
        for fresh in filter(None, [exercise.fresh, *(edge.fresh for edge in exercise.edges)]):
            if len({kit.smallest_case(exercise, fresh) for _ in range(REPEATS)}) > 1:
                yield f"A generator of {exercise.name} draws from something other than its rng."


def _exercise(exercise: Exercise) -> Iterator[str]:
    if not exercise.hints or not all(exercise.hints) or isinstance(exercise.hints, str):
        yield f"{exercise.name} needs a list of hints."
    if not isinstance(getattr(exercise.tolerance, "reason", None), str):
        yield f'{exercise.name} needs a tolerance such as Tolerance("why", relative=1e-9).'
    if not exercise.examples or not exercise.fresh:
        yield f"{exercise.name} needs both examples and a generator of fresh inputs."
    if not isinstance(exercise.points, int) or exercise.points < 0:
        yield f"{exercise.name} needs a whole number of points, 0 or more."
    for what, names in [
        ("edges with one title", [edge.title for edge in exercise.edges]),
        ("mistakes with one id", [mistake.id for mistake in exercise.mistakes]),
    ]:
        if len(set(names)) < len(names):
            yield f"{exercise.name} has two {what}."


def _doctests(kit: LiveKit, id: str) -> Iterator[str]:
    module = kit.modules.solution(id)
    for test in doctest.DocTestFinder().find(module, module=module):
        said: list[str] = []
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
        if runner.run(test, out=said.append).failed:
            detail = " ".join(said[0].partition("Failed example:")[2].split())
            yield f"An example in the docstring of {test.name} fails: {detail}"


def _solution(kit: LiveKit, runner: Runner, id: str, seeds: int) -> Iterator[str]:
    submission = kit.as_submission()
    for seed in range(min(seeds, 3)):
        for result in grade(submission, kit, runner, [id], seed).exercises:
            if result.status != "passed":
                call = f" ({result.failure.call[:200]})" if result.failure else ""
                yield f"The solution of {result.name} does not pass: {result.message}{call}"
                return


def _stub(kit: LiveKit, runner: Runner, id: str) -> Iterator[str]:
    stub = kit.stub(id)
    committed = kit.root / "exercises" / f"{id}.py"
    if committed.parent.is_dir() and not (
        committed.is_file() and committed.read_text(encoding="utf-8") == stub
    ):
        yield f"exercises/{id}.py does not match the solution. Run `grade kit stubs`."
    dropped = {name_of(node) for node in kit.tree(id).body if name_of(node).startswith("_")}
    used = {node.id for node in ast.walk(ast.parse(stub)) if isinstance(node, ast.Name)}
    for name in sorted(dropped & used):
        yield f"The stub uses {name}, but leaves it out because it starts with _. Rename it."
    for result in grade(kit.as_submission(**{id: stub}), kit, runner, [id]).exercises:
        if (result.status, result.score) != ("todo", 0):
            yield f"The stub of {result.name} is {result.status}, not todo: {result.message}"


def _catalogue(kit: LiveKit, exercise: Exercise, seeds: int) -> Iterator[str]:
    """The mistakes test the checks: each must cost points, and the same under any seed."""
    for mistake in exercise.mistakes:
        assert mistake.function
        runner = LiveRunner({(exercise.lesson, exercise.name): mistake.function})
        graded = partial(grade, runner.submission, kit, runner, [exercise])
        [public], name = graded().exercises, f"The mistake {mistake.id} of {exercise.name}"
        if public.grader_fault:
            raise GraderFault(public.message)
        if public.status == "passed":
            yield f"{name} gets full marks on the public cases. Add an edge that catches it."
        elif public.mistake != mistake.id:
            yield f"{name} is diagnosed as {public.mistake}. No case tells it from another."
        for seed in range(seeds if public.score else 0):
            [hidden] = graded(seed, show_none).exercises
            if hidden.score != public.score:
                checks = ", ".join(x for x in hidden.failed_checks if x not in public.failed_checks)
                yield f"{name} loses more under seed {seed} than without it, on: {checks}."
                break
