"""Give an exercise its points."""

import numpy as np

from grader.judge.run import IMPLIED, UNCHANGED, Run
from grader.kit.declare import Exercise
from grader.result import ExerciseResult, Status

ORDINARY_SHARE = 0.6


def score(public: Run, hidden: Run | None = None) -> int:
    runs = [public, hidden] if hidden else [public]
    if any(run.failed_ordinary for run in runs):
        return 0
    points = public.exercise.points
    failed = {title for run in runs for title in run.failures}
    if not failed:
        return points
    implied = failed.intersection(IMPLIED) | ({UNCHANGED} if _takes_mutable(public) else set())
    edges = len(public.exercise.edges) + len(implied)
    ordinary = int(points * ORDINARY_SHARE)
    return ordinary + (points - ordinary) * (edges - len(failed)) // edges


def unmarked(exercise: Exercise, status: Status, message: str) -> ExerciseResult:
    points = None if status == "ungraded" else 0
    return ExerciseResult(
        name=exercise.name, status=status, score=points, max_score=exercise.points, message=message
    )


def _takes_mutable(run: Run) -> bool:
    if run.exercise.may_change:
        return False
    case, _ = run.seen[0]
    arguments = (*case.args, *case.kwargs.values())
    return any(isinstance(argument, list | dict | np.ndarray) for argument in arguments)
