"""The functions that a demo runs: the learner's, or the reference's."""

from __future__ import annotations

import hashlib
import sys
import zlib
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import msgpack

from grader.errors import BadInput
from grader.judge.judge import Grading, Judge
from grader.kit.base import Kit
from grader.kit.locate import live
from grader.kit.recorded import FOLDER
from grader.runtime.calls import Printed, capturing
from grader.runtime.limits import RECURSION_LIMIT
from grader.runtime.loader import Program
from grader.runtime.wire import decode, encode
from grader.submission import Submission
from grader.writing import replace_file

Function = Callable[..., Any]


def lesson_of(kit: Kit, name: str, latest: str) -> str:
    """The lesson that has this exercise or provided function, looking first at `latest`."""
    for id in (latest, *kit.ids):
        if name in _names_in(kit, id):
            return id
    raise BadInput(f"This demo needs {name}, whose lesson is not in this copy of the kit.")


def _names_in(kit: Kit, id: str) -> list[str]:
    return [*kit.exercise_names[id], *kit.lesson(id).provided]


class Reference:
    def __init__(self, kit: Kit, lesson: str) -> None:
        self.kit = kit
        self.lesson = lesson

    def require(self, names: list[str]) -> dict[str, Function]:
        return {name: self.borrow(name) for name in names}

    def borrow(self, name: str) -> Function:
        kit = live(self.kit, f"Running a demo without your own {name}")
        function: Function = getattr(kit.modules.solution(lesson_of(kit, name, self.lesson)), name)
        return function


class Learners(Reference):
    def __init__(self, judge: Judge, work: Submission, lesson: str) -> None:
        super().__init__(judge.kit, lesson)
        self._grading = Grading(judge, work)

    def require(self, names: list[str]) -> dict[str, Function]:
        absent = {name: self._recorded(name) for name in names if not self._is_here(name)}
        names = [name for name in names if name not in absent]
        if unsolved := self._unsolved(names):
            places = (f"{name} in {lesson_of(self.kit, name, self.lesson)}" for name in unsolved)
            ours = (
                " To see it run on ours, add --reference." if self.kit.solution(self.lesson) else ""
            )
            raise BadInput(f"This demo runs your code. First solve {', '.join(places)}.{ours}")
        return absent | {name: self._own(name) for name in names}

    def borrow(self, name: str) -> Function:
        """The learner's function if it works, else the reference's."""
        works = self._is_here(name) and not self._unsolved([name])
        return self._own(name) if works else super().borrow(name)

    def _is_here(self, name: str) -> bool:
        return any(name in _names_in(self.kit, id) for id in self.kit.ids)

    def _recorded(self, name: str) -> Function:
        """A handout leaves out the lessons that were not chosen."""
        return replayer(self.kit.root, self.lesson, name)

    def _unsolved(self, names: list[str]) -> list[str]:
        """A missed edge is no reason to keep a demo from running."""
        homes = {name: lesson_of(self.kit, name, self.lesson) for name in names}
        exercises = {
            name: self.kit.lesson(id).exercise(name)
            for name, id in homes.items()
            if name in self.kit.exercise_names[id]
        }
        self._grading.run_public(list(exercises.values()), shown=lambda results: [])
        return [name for name, one in exercises.items() if not self._grading.results[one].score]

    def _own(self, name: str) -> Function:
        id = lesson_of(self.kit, name, self.lesson)
        with capturing(0):
            function = id in self._grading.submission.modules and self._program.function(id, name)
        if not function:
            raise BadInput(f"{name} came with {id}, but is gone. `grade reset` brings it back.")
        sample = None
        if name in self.kit.exercise_names[id]:
            sample = self.kit.check(self.kit.lesson(id).exercise(name), 0, None).trials[-1].expected
        return like_the_reference(function, sample)

    @cached_property
    def _program(self) -> Program:
        # By now the judge has found which top-level statements must not run again.
        sys.setrecursionlimit(RECURSION_LIMIT)
        return Program(self._grading.start, tell=lambda message: None)

    def find_line(self, file: str, number: int) -> tuple[str, str] | None:
        return self._program.find_line(file, number)


def like_the_reference(function: Any, sample: Any) -> Callable[..., Any]:
    """`sample` is one of the reference's results."""
    unseen = Printed(0).stream

    def call(*args: Any, **kwargs: Any) -> Any:
        with redirect_stdout(unseen):
            return _like(function(*args, **kwargs), sample)

    return call


def _like(value: Any, sample: Any) -> Any:
    if type(value) in (int, float, str):
        return value
    if isinstance(value, np.ndarray):
        return value.tolist() if isinstance(sample, list) and value.dtype.kind in "fU" else value
    if isinstance(sample, np.ndarray):
        return np.array(value, dtype=float)
    if isinstance(value, Mapping):
        samples = sample if isinstance(sample, dict) else {}
        return {key: _like(item, samples.get(key)) for key, item in value.items()}
    if isinstance(value, list | tuple | deque):
        parts = sample if isinstance(sample, list) and sample else [None]
        return list(map(_like, value, chain(parts, repeat(parts[-1]))))
    return float(value) if isinstance(value, Fraction | Decimal) else value


DIGITS = 8  # right answers to earlier exercises differ only beyond these


def call_key(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
    return hashlib.sha256(repr([name, _canonical([args, kwargs])]).encode()).digest()[:12]


def save_answers(root: Path, lesson: str, answers: dict[bytes, bytes]) -> None:
    replace_file(root / FOLDER / f"{lesson}.demo", zlib.compress(msgpack.encode(answers)))


def recorder(
    name: str, function: Callable[..., Any], answers: dict[bytes, bytes]
) -> Callable[..., Any]:
    def record(*args: Any, **kwargs: Any) -> Any:
        answers[call_key(name, args, kwargs)] = encode(result := function(*args, **kwargs))
        return result

    return record


def replayer(root: Path, lesson: str, name: str) -> Callable[..., Any]:
    def replay(*args: Any, **kwargs: Any) -> Any:
        answer = _answers(root / FOLDER / f"{lesson}.demo").get(call_key(name, args, kwargs))
        if answer is None:
            raise BadInput(
                f"On this input the demo needs {name}, whose reference is not in this copy."
            )
        return decode(answer)

    return replay


@cache
def _answers(path: Path) -> dict[bytes, bytes]:
    if not path.is_file():
        return {}
    return msgpack.decode(zlib.decompress(path.read_bytes()), type=dict[bytes, bytes])


def _canonical(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return sorted((str(key), _canonical(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return [*map(_canonical, value)]
    return (
        f"{value + 0.0:.{DIGITS}g}"
        if isinstance(value, int | float) and abs(value) < 1e300
        else value
    )
