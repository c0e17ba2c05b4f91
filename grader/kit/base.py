"""What the judge asks of a kit, whether its answers are computed live or were recorded."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.errors import BadInput, did_you_mean
from grader.kit.declare import Case, Exercise, Lesson, Mistake
from grader.runtime.messages import Outcome


@dataclass(eq=False)
class Trial:
    """A case, ready to send, with its right answer."""

    case: Case
    packed: bytes
    expected: Any
    right_replies: set[bytes] = field(default_factory=set)
    """Encoded values already found right. Most of a class returns the very same bytes."""
    mistaken: dict[str, Outcome] = field(default_factory=dict)


@dataclass(eq=False)
class Check:
    title: str
    index: int
    """0 for the ordinary inputs. The edges follow."""
    trials: list[Trial]


class Kit(ABC):
    root: Path
    ids: list[str]
    course: list[str] | None = None
    """The lessons that the settings choose, if they do."""
    settings: str = ""

    @abstractmethod
    def lesson(self, id: str) -> Lesson: ...

    @abstractmethod
    def stub(self, id: str) -> str: ...

    @abstractmethod
    def solution(self, id: str) -> str | None:
        """The reference's source, if this copy of the kit has it."""

    @abstractmethod
    def check(self, exercise: Exercise, index: int, seed: int | None) -> Check:
        """A check's hidden cases, or with no seed its public ones."""

    @abstractmethod
    def small_check(self, exercise: Exercise, index: int) -> Check:
        """More public cases of a check, for finding a failure that can be worked by hand."""

    @abstractmethod
    def mistaken(self, mistake: Mistake, trial: Trial) -> Outcome:
        """What a known wrong implementation does on a public trial."""

    def any_case(self, exercise: Exercise) -> bytes:
        """One ordinary public case, packed."""
        return self.check(exercise, 0, None).trials[0].packed

    @cached_property
    def exercise_names(self) -> dict[str, list[str]]:
        return {id: [exercise.name for exercise in self.lesson(id).exercises] for id in self.ids}

    def select(self, names: Sequence[str] | None) -> list[str]:
        """Return the lessons that these names mean, in order. None means the whole course."""
        chosen = {self.lesson_id(name) for name in names or self.course or self.ids}
        return [id for id in self.ids if id in chosen]

    def exercise(self, name: str) -> Exercise:
        """Find an exercise by its name, or by LESSON.NAME."""
        lesson, _, name = name.rpartition(".")
        ids = [self.lesson_id(lesson)] if lesson else self.ids
        homes = [id for id in ids if name in self.exercise_names[id]]
        if len(homes) > 1:
            raise BadInput(f"Several lessons have a {name}. Name one, as in {homes[0]}.{name}.")
        if not homes:
            names = [known for id in ids for known in self.exercise_names[id]]
            hint = did_you_mean(name, names) or f" Give a function's name, such as {names[0]}."
            raise BadInput(f"There is no exercise {name}.{hint}")
        return self.lesson(homes[0]).exercise(name)

    def lesson_id(self, name: str) -> str:
        return find_lesson(name, self.ids)


def find_lesson(name: str, ids: Sequence[str]) -> str:
    known = {alias: id for id in ids for alias in aliases(id)}
    typed = Path(name).name.lower().removesuffix(".py").removesuffix(".ipynb")
    if typed in known:
        return known[typed]
    hint = "" if typed.isdigit() else did_you_mean(typed, known)
    first, last = aliases(ids[0]), aliases(ids[-1])
    raise BadInput(
        f"There is no lesson {name}.{hint} Give a number from {first[-1]} to {last[-1]}, "
        f"or a name such as {first[1]}."
    )


def aliases(id: str) -> list[str]:
    """ex02_probabilities is also probabilities, ex02, 02 and 2."""
    if match := re.fullmatch(r"([a-z]*(\d+))_(.+)", id):
        prefix, number, name = match.groups()
        return [id, name, prefix, number, str(int(number))]
    return [id, id]
