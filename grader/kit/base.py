"""What is asked of a kit, whether its answers are computed live or were recorded."""

import ast
import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from grader.errors import BadInput, did_you_mean
from grader.kit.deadline import LateRule
from grader.kit.declare import Case, Exercise, Lesson, Mistake
from grader.runtime.arguments import Built, pack
from grader.runtime.messages import Outcome, StandIn
from grader.runtime.source import Cell, Source
from grader.submission import Submission

SMALL = "small"
"""In place of a seed: more public cases, among which a failure can be worked by hand.
Any other seed that starts with it gives other cases of the same sizes."""
SIMPLE_SIZES: dict[Any, int] = {"simplest": 1, "simple": 3}
SIMPLE = tuple(SIMPLE_SIZES)
"""In place of a seed: public cases from the plainest draws, of these sizes.
They serve only to shrink a call that fails."""
PUBLIC = (None, SMALL, *SIMPLE)


@dataclass(eq=False)
class Check:
    title: str
    index: int
    """0 for the ordinary inputs. The edges follow."""
    cases: list[Case]


class Kit(ABC):
    """What a copy lacks, it refuses with a message that the user can be given as it is."""

    root: Path
    ids: list[str]
    course: list[str] | None = None
    """The lessons that the settings choose, if they do."""
    given: Sequence[str] = ()
    """The lessons that a handout holds solved. They never count."""
    gives_earlier = False
    """Whether all that the counted lessons build on is given too."""
    late: LateRule | None = None
    settings: str = ""
    has_reference: bool
    """For choosing words. A handout has neither the reference nor hidden cases."""

    @abstractmethod
    def lesson(self, id: str) -> Lesson: ...

    @abstractmethod
    def stub(self, id: str) -> str: ...

    @abstractmethod
    def solution(self, id: str) -> str: ...

    @abstractmethod
    def reference(self, lesson: str, name: str) -> Callable[..., Any]:
        """An exercise's solution, or a provided function."""

    @abstractmethod
    def stand_in(self, exercise: Exercise) -> tuple[StandIn, set[Exercise]]:
        """Also give every exercise whose solution it holds."""

    @abstractmethod
    def check(self, exercise: Exercise, index: int, seed: int | str | None = None) -> Check:
        """A check's hidden cases, or with no seed its public ones."""

    @abstractmethod
    def mistaken(self, mistake: Mistake, case: Case) -> Outcome:
        """What a known wrong implementation does on a public case."""

    def parameters(self, exercise: Exercise) -> list[str]:
        """The names of those that can be given by position."""
        functions = (x for x in self.tree(exercise.lesson).body if isinstance(x, ast.FunctionDef))
        found = (x.args.posonlyargs + x.args.args for x in functions if x.name == exercise.name)
        return [parameter.arg for parameter in next(found, [])]

    def tree(self, id: str) -> ast.Module:
        """As much of a lesson's code as this copy has."""
        return ast.parse(self.stub(id))

    def any_case(self, exercise: Exercise) -> bytes:
        """One ordinary public case, packed."""
        return self.check(exercise, 0).cases[0].packed

    def checks(self, exercise: Exercise, seed: int | None = None) -> Iterator[Check]:
        """Made one by one, since the edges are often not needed."""
        return (self.check(exercise, index, seed) for index in range(1 + len(exercise.edges)))

    def pack(self, exercise: Exercise, case: Case) -> bytes:
        for argument in (*case.args, *case.kwargs.values()):
            if isinstance(argument, Built):
                builder = self.reference(exercise.lesson, argument.function)
                argument.source = _source(builder)
        return pack(case.args, case.kwargs)

    def as_submission(self, **replaced: str) -> Submission:
        """The solutions as a learner's work, with other text for some lessons."""
        texts = {id: self.solution(id) for id in self.ids} | replaced
        modules = {id: Source(f"{id}.py", (Cell(text),)) for id, text in texts.items()}
        return Submission(id="reference", modules=modules)

    @cached_property
    def order(self) -> dict[Exercise, int]:
        """Every exercise, with its place in the course."""
        exercises = (exercise for id in self.ids for exercise in self.lesson(id).exercises)
        return {exercise: place for place, exercise in enumerate(exercises)}

    @cached_property
    def exercise_names(self) -> dict[str, list[str]]:
        return {id: [exercise.name for exercise in self.lesson(id).exercises] for id in self.ids}

    def afterword(self, id: str) -> str:
        """Where an instructor chooses the lessons, they also say what comes next."""
        return "" if self.course else self.lesson(id).afterword

    def select(self, names: Sequence[str] | None) -> list[str]:
        """Return the lessons that these names mean, in order. None means the whole course."""
        usual = (id for id in self.ids if id not in self.given and not self.lesson(id).optional)
        chosen = {self.lesson_id(name) for name in names or self.course or usual}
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
        return name if name in self.ids else find_lesson(name, self.ids)


_source = cache(inspect.getsource)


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
