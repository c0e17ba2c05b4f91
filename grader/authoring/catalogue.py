"""The catalogue of mistakes tests the checks: each must cost points, the same under any seed."""

from __future__ import annotations

from collections.abc import Iterator

from grader.judge.attempt import Attempt, score
from grader.judge.marking import explain, mark_public
from grader.kit.declare import Exercise
from grader.kit.live import LiveKit
from grader.worker.calls import Direct


def catalogue_problems(kit: LiveKit, exercise: Exercise, seeds: int) -> Iterator[str]:
    for mistake in exercise.mistakes:
        assert mistake.function
        runner = Direct(mistake.function)
        public = Attempt(kit, exercise, runner, 0).run()
        name = f"The mistake {mistake.id} of {exercise.name}"
        cost = score(public, None)
        if cost == exercise.points:
            yield f"{name} gets full marks on the public cases. Add an edge that catches it."
        else:
            result = mark_public(public, set())
            explain(result, public, set(), 0)
            if result.mistake != mistake.id:
                yield f"{name} is diagnosed as {result.mistake}. No case tells it from another."
        for seed in range(0 if public.failed_ordinary else seeds):
            hidden = Attempt(kit, exercise, runner, 0).run(seed, skip=public.findings)
            if score(public, hidden) != cost:
                checks = ", ".join(hidden.findings)
                yield f"{name} loses more under seed {seed} than without it, on: {checks}."
                break
