"""The functions that a demo runs: the learner's, or the reference's."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any

from grader.demos.answers import replayer
from grader.demos.results import like_the_reference
from grader.errors import BadInput
from grader.judge.judge import Grading, Judge
from grader.kit.base import Kit
from grader.kit.locate import live
from grader.limits import RECURSION_LIMIT
from grader.submission import Submission
from grader.worker.calls import capturing
from grader.worker.program import Program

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
