"""Write a failing call as Python that can be pasted at the end of the learner's file."""

from __future__ import annotations

from typing import Any

import numpy as np

from grader.diagnose.show import python
from grader.kit.base import Kit, Trial
from grader.kit.declare import Exercise

LONGEST = 1500
SURELY_TOO_LONG = 20_000  # bytes, packed


def call_text(kit: Kit, exercise: Exercise, index: int, trial: Trial) -> str:
    case = trial.case
    keywords = [f"{name}={python(value)}" for name, value in case.kwargs.items()]
    public = kit.check(exercise, index, None).trials
    if len(trial.packed) < SURELY_TOO_LONG or trial not in public or _repeats(case.args):
        text = f"{exercise.name}({', '.join([*map(python, case.args), *keywords])})"
        if len(text) <= LONGEST or trial not in public:
            return text
    where = f"{exercise.lesson!r}, {exercise.name!r}, {index}, {public.index(trial)}"
    arguments = ", ".join([f"*arguments({where})", *keywords])
    return f"from grader import arguments  # too large to print\n{exercise.name}({arguments})"


def _repeats(args: tuple[Any, ...]) -> bool:
    """Whether these may be short to write however large, as [0.1] * 4000 is."""
    return not any(isinstance(arg, np.ndarray) for arg in args)
