"""One learner's result, as Gradescope and Classroom 50 want it."""

import os
from datetime import UTC, datetime
from typing import Any

from grader.reports.feedback import STATUSES
from grader.reports.terminal import as_text, explanation, notes
from grader.result import ExerciseResult, LearnerResult, LessonResult

CLASSROOM_VARIABLES = {
    "classroom": "CLASSROOM",
    "assignment": "ASSIGNMENT",
    "submission": "SUBMISSION_TAG",
    "commit": "COMMIT_URL",
    "release": "RELEASE_URL",
    "owner": "OWNER",
}


def gradescope(learner: LearnerResult) -> dict[str, Any]:
    """What was not graded gets no score, and the learner is told before anything else."""
    return {
        "output": f"{STATUSES.get(learner.status, '')}\n{as_text(notes(learner))}".strip(),
        "output_format": "text",
        "extra_data": {"status": learner.status},
        "tests": [_test(one, exercise) for one in learner.lessons for exercise in one.exercises],
    }


def _test(lesson: LessonResult, exercise: ExerciseResult) -> dict[str, Any]:
    passed = exercise.status == "passed"
    test = {
        "name": f"{lesson.id}.{exercise.name}",
        "status": "passed" if passed else "failed",
        "output": "" if passed else as_text(explanation(lesson.file, exercise)),
        "output_format": "text",
    }
    points = {"score": exercise.score, "max_score": exercise.max_score}
    return test if exercise.score is None else test | points


def classroom50(learner: LearnerResult) -> dict[str, Any]:
    tests = [
        {
            "test-name": f"{lesson.id}.{exercise.name}",
            "passed": exercise.status == "passed",
            "score": exercise.score,
            "max-score": exercise.max_score,
        }
        for lesson in learner.lessons
        for exercise in lesson.exercises
    ]
    given = {field: os.environ.get(name, "") for field, name in CLASSROOM_VARIABLES.items()}
    return given | {
        "schema": "classroom50/result/v1",
        "review": os.environ.get("REVIEW_URL") or given["commit"],
        "assignment_type": "individual",  # the runner stamps the true one, and the commit's time
        "datetime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "score": learner.score or 0,
        "max-score": learner.max_score,
        "tests": tests,
    }
