"""The words in which a lesson's checks are declared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

from grader.runtime.messages import Outcome

UNPUBLISHED: Any = ...  # unlike object(), it is still itself in a recorded kit


class Tolerance(NamedTuple):
    """How far a float may be off: absolute + relative * |expected|."""

    reason: str
    relative: float = 0.0
    absolute: float = 0.0


EXACT = Tolerance("the result holds no floats")


class Near:
    """A published figure with its own absolute tolerance."""

    def __init__(self, value: float, within: float) -> None:
        self.value = value
        self.within = within
        self.text = repr(value)


class Rounded(Near):
    """A published figure that the answer must round to."""

    def __init__(self, digits: str) -> None:
        super().__init__(float(digits), 0.5000001 * 10 ** -len(digits.partition(".")[2]))
        self.text = digits


class Case:
    """The arguments of one call. Without `gives`, the reference says what is right."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.args = args
        self.kwargs = kwargs
        self.published: Any = UNPUBLISHED
        self.view: Callable[[Any], Any] | None = None
        # The kit fills in the rest, in a copy for each check.
        self.packed = b""
        self.expected: Any = None
        self.right_replies: set[bytes] = set()
        """Encoded values already found right. Most of a class returns the very same bytes."""
        self.mistaken: dict[str, Outcome] = {}

    def gives(self, published: Any, view: Callable[[Any], Any] | None = None) -> Case:
        """Fix the answer as a literal. `view` picks the published figures out of a result."""
        self.published = published
        self.view = view
        return self


Generator = Callable[[Random, int], Case]
"""Makes a valid case from a random source and a size, 1 (workable by hand) to 10."""

Cases = Sequence[Case] | Callable[[], Sequence[Case]]
"""Fixed cases, or a function that returns them where they are costly to make."""


@dataclass(frozen=True)
class Edge:
    """A convention that ordinary inputs never touch. The title is a noun phrase: "a tie"."""

    title: str
    cases: Cases
    fresh: Generator | None = None


@dataclass(frozen=True)
class Mistake:
    """A wrong implementation that people really write, and what to tell them."""

    id: str
    explanation: str
    function: Callable[..., Any] | None


@dataclass(eq=False)
class Exercise:
    """One graded function. Its spec is the docstring of the solution."""

    name: str
    examples: Cases
    fresh: Generator | None
    edges: Sequence[Edge] = ()
    tolerance: Tolerance = EXACT
    hints: Sequence[str] = ()
    points: int = 10
    time_factor: float = 1
    may_change: bool = False
    """Whether it is allowed to change its arguments."""
    mistakes: list[Mistake] = field(default_factory=list, init=False)
    lesson: str = field(default="", init=False)

    def mistake[Function: Callable[..., Any]](
        self, id: str, explanation: str
    ) -> Callable[[Function], Function]:
        """Decorate a wrong implementation to add it to the catalogue."""

        def add(function: Function) -> Function:
            self.mistakes.append(Mistake(id, explanation, function))
            return function

        return add


@dataclass(frozen=True)
class Question:
    """A lesson's question that the settings give points to. The instructor marks its answer."""

    lesson: str
    number: int
    text: str
    points: int

    @property
    def name(self) -> str:
        return f"question_{self.number}"


@dataclass(eq=False)
class Lesson:
    """A module of exercises. `answers` reply to the questions that end its docstring."""

    title: str
    answers: Sequence[str] = ()
    builds_on: Sequence[str] = ()
    provided: Sequence[str] = ()
    keeps_float32: bool = False
    """Whether to tell a learner, at no cost in points, when float32 comes back as float64."""
    optional: bool = False
    """Whether it counts only where it is chosen. A learner's own check adds it once it is begun."""
    afterword: str = ""
    """What a learner reads on passing it, such as where to go next."""
    prepares_for: str = ""
    """The id of the lesson that an optional one stands before on a site."""
    course_title: str = ""
    """What a site calls the whole course. One lesson of a kit gives it."""
    id: str = field(default="", init=False)
    exercises: list[Exercise] = field(default_factory=list, init=False)
    questions: Sequence[Question] = field(default=(), init=False)
    fault: str = field(default="", init=False)
    """Why its declaration could not be loaded."""

    @property
    def points(self) -> int:
        return sum(one.points for one in self.exercises) + sum(x.points for x in self.questions)

    def exercise(self, name: str) -> Exercise:
        return {exercise.name: exercise for exercise in self.exercises}[name]
