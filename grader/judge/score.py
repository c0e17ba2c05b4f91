"""Give an exercise its points."""

from grader.kit.declare import Exercise
from grader.result import ExerciseResult, Status


def unmarked(exercise: Exercise, status: Status, message: str) -> ExerciseResult:
    points = None if status == "ungraded" else 0
    return ExerciseResult(
        name=exercise.name, status=status, score=points, max_score=exercise.points, message=message
    )
