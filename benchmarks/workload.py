"""The checks and the submissions that every grader is given: lessons 1, 3 and 10 of the course."""

import ast
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grader.kit.declare import Case, Exercise
from grader.kit.live import LiveKit
from grader.kit.locate import builtin_root
from grader.writing import replace_file

KIT = LiveKit(builtin_root())
COUNTED = KIT.select(["1", "3", "10"])
HANDED_IN = KIT.select(["1", "2", "3", "10"])  # lesson 3 imports lesson 2
EXERCISES = [exercise for id in COUNTED for exercise in KIT.lesson(id).exercises]
SEED = 7
OPTIONS = [word for id in COUNTED for word in ("-l", id)]
WRONG = Path(__file__).parents[1] / "tests/answers/marked"
CYCLE, WITH_A_BUG = 10, 3
HEADER = "from numpy import array, inf\nfrom numpy.testing import assert_allclose\n"


class Check(NamedTuple):
    function: str
    name: str
    statements: list[str]


def checks(seeds: tuple[int | None, ...] = (None, SEED)) -> list[Check]:
    """The kit's own public and hidden cases, as the assertions that the other graders run."""
    found = []
    for exercise in EXERCISES:
        for index in range(1 + len(exercise.edges)):
            cases = [case for seed in seeds for case in KIT.check(exercise, index, seed).cases]
            statements = [_assertion(exercise, case) for case in cases]
            found.append(Check(exercise.name, f"{exercise.name}_{index}", statements))
    return found


def packed_cases(kit: LiveKit, exercise: Exercise) -> list[bytes]:
    every = (check for seed in (None, SEED) for check in kit.checks(exercise, seed))
    return [case.packed for check in every for case in check.cases]


def _assertion(exercise: Exercise, case: Case) -> str:
    call = f"{exercise.name}({', '.join(map(_literal, case.args))})"
    right = KIT.reference(exercise.lesson, exercise.name)(*case.args)
    if isinstance(right, np.ndarray):
        return f"assert_allclose({call}, {_literal(right)}, 1e-9, 1e-12)"
    return f"assert {call} == {right!r}"


def _literal(value: object) -> str:
    return f"array({value.tolist()})" if isinstance(value, np.ndarray) else repr(value)


@cache
def _with_a_bug() -> list[tuple[str, str]]:
    """Each wrong answer that was written blind, in its lesson's file."""
    files = []
    for id in COUNTED:
        right, wrong = KIT.solution(id), (WRONG / f"{id}.py").read_text("utf-8")
        own = {x.name: x for x in ast.parse(right).body if isinstance(x, ast.FunctionDef)}
        for answer in (x for x in ast.parse(wrong).body if isinstance(x, ast.FunctionDef)):
            function = own[answer.name.partition("__")[0]]
            lines, body = (
                right.split("\n"),
                wrong.split("\n")[answer.body[0].end_lineno : answer.end_lineno],
            )
            lines[function.body[0].end_lineno : function.end_lineno] = body
            files.append((id, "\n".join(lines)))
    return files


def has_a_bug(number: int) -> bool:
    return number % CYCLE >= CYCLE - WITH_A_BUG


def submissions(size: int) -> dict[str, dict[str, str]]:
    """Each learner's files. No two files are the same text."""
    found, bugs = {}, _with_a_bug() * size
    for number in range(size):
        texts = {id: KIT.solution(id) for id in HANDED_IN} | dict(
            [bugs.pop()] if has_a_bug(number) else []
        )
        found[f"s{number:04}"] = {id: f"{text}\nLEARNER = {number}\n" for id, text in texts.items()}
    return found


def as_one_file(texts: dict[str, str]) -> str:
    """Some of the other graders take only one."""
    return re.sub(r"(?m)^from ex\d.*", "", "\n".join(texts.values()))


def write_class(folder: Path, size: int, one_file: bool = False) -> Path:
    for learner, texts in submissions(size).items():
        for id, text in ({"lm": as_one_file(texts)} if one_file else texts).items():
            replace_file(folder / learner / f"{id}.py", text)
    return folder
