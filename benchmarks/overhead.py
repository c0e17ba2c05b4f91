"""What grading costs on the built-in kit, beside the cost of only calling the functions."""

import ast
import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from timing import row, seconds
from workload import SEED, packed_cases

from grader.grading import grade
from grader.kit.live import LiveKit
from grader.kit.locate import builtin_root
from grader.runners.base import Limits
from grader.runners.processes import start_runner
from grader.runtime.arguments import Arguments
from grader.runtime.calls import run_cases
from grader.runtime.loader import Program
from grader.runtime.messages import Start
from grader.runtime.statements import statements
from grader.submission import Submission

ROUNDS = 11
SPOIL = """
def spoil(value):
    if isinstance(value, dict):
        return {key: spoil(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(spoil, value))
    if isinstance(value, str):
        return value[:-1] + chr(ord(value[-1:] or "a") + 1)
    return value + 1 if isinstance(value, int) else value * 0.9
"""


def measure(cache: Path, work: Path) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # on one core, wall time is the CPU time of all processes
    kit = LiveKit(builtin_root())
    right, wrong = kit.as_submission(), _wrong_everywhere(kit)
    with closing(start_runner(Limits())) as runner:
        graded = partial(grade, kit=kit, runner=runner, seed=SEED)
        assert all(exercise.status == "passed" for exercise in graded(right).exercises)
        assert not any(exercise.status == "passed" for exercise in graded(wrong).exercises)
        jobs = [  # in turns, since the machine's speed drifts
            partial(seconds, lambda: graded(right)),
            partial(seconds, lambda: graded(wrong)),
            partial(_direct, kit),
            partial(_without_a_worker, kit, right),
        ]
        rounds = [[job() for job in jobs] for _ in range(ROUNDS)]
    if_right, if_wrong, direct, floor = map(median, zip(*rounds))
    os.sched_setaffinity(0, cores)
    row("Full kit, CPU per submission", if_right, direct, "the calls alone")
    row("Its floor: no worker and no comparison", floor, direct, "the calls alone")
    row("Wrong everywhere, diagnosis included", if_wrong, if_right, "right")


def _cases(kit: LiveKit) -> dict[Callable[..., object], list[bytes]]:
    return {kit.reference(one.lesson, one.name): packed_cases(kit, one) for one in kit.order}


def _direct(kit: LiveKit) -> float:
    calls = [(function, Arguments(one)) for function, cases in _cases(kit).items() for one in cases]
    return seconds(lambda: [function(*given.args, **given.kwargs) for function, given in calls])


def _without_a_worker(kit: LiveKit, work: Submission) -> float:
    """Loading, and the calls with their arguments copied and watched, and their results encoded."""
    calls, program = _cases(kit), Program(Start(work.modules, kit.exercise_names))
    statements.cache_clear()
    loading = seconds(lambda: [*map(program.load, kit.ids)])
    return loading + seconds(lambda: [run_cases(*call) for call in calls.items()])


def _wrong_everywhere(kit: LiveKit) -> Submission:
    """Each function does all of its work and then spoils the result."""
    texts = {}
    for id in kit.ids:
        tree = ast.parse(kit.solution(id))
        for function in tree.body:
            if isinstance(function, ast.FunctionDef) and function.name in kit.exercise_names[id]:
                for node in ast.walk(function):
                    if isinstance(node, ast.Return) and node.value:
                        node.value = ast.Call(ast.Name("spoil"), [node.value], [])
        texts[id] = ast.unparse(tree) + SPOIL
    return kit.as_submission(**texts)
