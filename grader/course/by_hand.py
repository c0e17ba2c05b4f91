"""Find cases that a person can work on paper, by watching the reference work them."""

import math
import sys
from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from grader.diagnose.show import python
from grader.judge.run import SAMPLES
from grader.kit.base import SMALL, Kit
from grader.kit.declare import Case, Exercise
from grader.runtime.calls import run_cases

# Effort is counted in digits read. A digit worked out costs two, and a line run a third of one.
LEAST, BEST, MOST = 12, 24, 38
CALCULATOR_STEP = 2
TOO_LARGE = 10**7
LONGEST_PACKED = 2000
CHECKS_PER_DRAW, KEPT_PER_DRAW = 4, 8
FRUITLESS_DRAWS = 3


class Problem(NamedTuple):
    case: Case
    text: str
    """Its arguments, written out. Two problems with the same text are the same."""
    effort: float
    needs_calculator: bool


class Deck:
    """One exercise's problems. None is dealt twice until its generator has no new ones."""

    def __init__(self, kit: Kit, exercise: Exercise, seed: int, edition: int) -> None:
        self._kit, self._exercise = kit, exercise
        self._seeds = (f"{SMALL}/quiz/{seed}/{edition}/{number}" for number in count())
        self._unused: list[Problem] = []
        self._used: list[Problem] = []
        self._graded: set[str] | None = None
        self._seed, self.is_spent = seed, False
        self._draw(1)
        self.needs_calculator = all(one.needs_calculator for one in self._unused)
        self.is_slight = all(one.effort < LEAST for one in self._unused)

    def deal(self, avoid: set[str]) -> Problem | None:
        if self._graded is None:  # these are costly to make, so not before they are needed
            self._graded = self._graded_cases()
            self._unused = [one for one in self._unused if one.text not in self._graded]
        if not self._unused and not self.is_spent:
            self._draw(FRUITLESS_DRAWS)
        pile = self._unused or self._used
        if problem := next((one for one in pile if one.text not in avoid), None):
            pile.remove(problem)
            self._used.append(problem)
        return problem

    def _graded_cases(self) -> set[str]:
        kit, exercise, seed = self._kit, self._exercise, self._seed
        checks = [*kit.checks(exercise), *kit.checks(exercise, seed)]
        more = [SMALL, *(f"{seed}+{number}" for number in range(1, SAMPLES))]
        checks += [kit.check(exercise, 0, one) for one in more]
        return {_text(case) for check in checks for case in check.cases}

    def _draw(self, tries: int) -> None:
        known = {"", *(self._graded or ()), *(one.text for one in self._used)}
        for _ in range(tries):
            seeds = [next(self._seeds) for _ in range(CHECKS_PER_DRAW)]
            checks = (self._kit.check(self._exercise, 0, seed) for seed in seeds)
            cases = {_text(case): case for check in checks for case in check.cases}
            new = (self._problem(case, text) for text, case in cases.items() if text not in known)
            found = sorted(filter(None, new), key=_distance_from_best)
            kind = [one for one in found if one.needs_calculator == found[0].needs_calculator]
            self._unused = kind[:KEPT_PER_DRAW]
            if found:
                return
        self.is_spent = True

    def _problem(self, case: Case, text: str) -> Problem | None:
        arguments = [*case.args, *case.kwargs.values()]
        given, answer = [*_atoms(arguments)], [*_atoms(case.expected)]
        if not all(isinstance(one, str | int | float | None) for one in given + answer):
            return None
        effort: float = sum(map(_length, given))
        effort += sum(_length(x) * (0.5 if x in given or type(x) is str else 2) for x in answer)
        if effort > MOST or _is_trivial(arguments, case.expected):
            return None
        lines, numbers = _working(self._kit, self._exercise, case)
        numbers -= set(given)
        awkward = [one for one in numbers if not _is_simple(one)]
        effort += lines / 3 + CALCULATOR_STEP * len(awkward)
        if effort > MOST or any(abs(one) >= TOO_LARGE for one in numbers):
            return None
        return Problem(case, text, effort, bool(awkward))


def on_paper(value: Any) -> str:
    """Write a result as a person would reach it: exactly, as a fraction, or rounded."""
    if isinstance(value, np.ndarray | np.generic):
        return on_paper(value.tolist())
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {on_paper(one)}" for key, one in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(on_paper, value))}]"
    if not isinstance(value, float) or not math.isfinite(value):
        return repr(value)
    if _is_decimal(value):
        return repr(round(value, 4) + 0.0)
    return f"{_fraction(value) or ''} ≈{value:.3g}".strip()


def _distance_from_best(problem: Problem) -> tuple[bool, float]:
    return problem.needs_calculator, abs(problem.effort - BEST)


def _text(case: Case) -> str:
    return python([case.args, case.kwargs]) if len(case.packed) <= LONGEST_PACKED else ""


def _is_trivial(arguments: list[Any], answer: Any) -> bool:
    """Whether it could be guessed: an argument as it came, all zeros or ones, or from "aaa"."""
    if any(isinstance(one, str) and one[2:] and len(set(one)) == 1 for one in arguments):
        return True
    atoms = set(_atoms(answer))
    is_echo = on_paper(answer).strip("'") in [on_paper(one).strip("'") for one in arguments]
    return is_echo or (not isinstance(answer, bool) and (atoms <= {0, ""} or atoms == {1}))


def _working(kit: Kit, exercise: Exercise, case: Case) -> tuple[int, set[Any]]:
    """How many lines the reference runs, and the numbers that it holds on the way."""
    lines, numbers, solutions = 0, set[float](), str(kit.root / "solutions")

    def watch(frame: FrameType, event: str, returned: Any) -> Any:
        nonlocal lines
        if not frame.f_code.co_filename.startswith(solutions):
            return None
        lines += event == "line"
        if event == "return":
            held = _atoms([returned, *frame.f_locals.values()])
            numbers.update(one for one in held if isinstance(one, int | float) and _is_finite(one))
        return watch

    function, before = kit.reference(exercise.lesson, exercise.name), sys.gettrace()
    sys.settrace(watch)
    try:
        run_cases(function, [case.packed])
    finally:
        sys.settrace(before)
    return lines, numbers


def _atoms(value: Any) -> Iterator[Any]:
    """The numbers and texts in a value. A key is taken in at a glance, so one letter will do."""
    if isinstance(value, np.ndarray | np.generic):
        yield from np.ravel(value).tolist()
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from (str(key)[:1], *_atoms(item))
    elif isinstance(value, list | tuple | set):
        for item in value:
            yield from _atoms(item)
    else:
        yield value


def _length(atom: Any) -> int:
    if isinstance(atom, str):
        return len(atom)
    if atom is None or isinstance(atom, bool) or not _is_finite(atom):
        return 1
    if isinstance(atom, int):
        return int(math.log10(abs(atom) or 1)) + 1
    return len(f"{abs(atom):.4f}".replace(".", "").strip("0")) or 1


def _is_finite(number: float) -> bool:
    return isinstance(number, int) or math.isfinite(number)


def _is_simple(number: float) -> bool:
    return isinstance(number, int) or _is_decimal(number) or bool(_fraction(number))


def _is_decimal(number: float) -> bool:
    return math.isclose(number, round(number, 4), rel_tol=1e-9, abs_tol=1e-12)


def _fraction(number: float) -> Fraction | None:
    near = Fraction(number).limit_denominator(100)
    return near if math.isclose(number, near, rel_tol=1e-9) else None
