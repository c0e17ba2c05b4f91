"""The result record. Every report is a view of it."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

Status = Literal["passed", "wrong", "todo", "missing", "error", "timeout", "ungraded", "excused"]
TOTAL = "total"
"""What an adjustment of a learner's whole score is called."""
TO_DO = "Read its docstring, then replace `raise NotImplementedError` with your code."


class FailingCall(Struct, kw_only=True, omit_defaults=True):
    """One failing call. In a record, it is always a public one."""

    check: str
    call: str
    where: str = ""
    """The part of the result that `expected` and `actual` show, where it is not the whole."""
    expected: str = ""
    actual: str = ""
    column: int | None = None
    """Where in `actual` the first difference is."""
    traceback: list[str] = []
    printed: str = ""
    steps: str = ""
    """How far the function agrees with the reference, in words."""
    pointer: list[str] = []
    """Where the suspect line is, the line itself, and marks under the part to look at."""


class Suspect(Struct, omit_defaults=True):
    """The line of the learner's own code that the feedback points to."""

    file: str
    line: int
    cell: int | None = None


class Withheld(Struct):
    """What is never part of a record, and is found only when it is asked for."""

    hidden: FailingCall | None = None
    """A failing hidden call, for the instructor."""
    edit: str = ""
    """What to write in place of the suspect part, for a late hint."""


class ExerciseResult(Struct, kw_only=True):
    name: str
    status: Status
    score: int | None
    max_score: int
    message: str = ""
    mistake: str | None = None
    advice: str = ""
    """The part of the message that explains that mistake."""
    caused_by: str | None = None
    """The earlier exercise to mend first, since this one calls it."""
    assuming: list[str] = []
    """The earlier exercises whose reference was called in place of the learner's own."""
    failed_checks: list[str] = []
    failure: FailingCall | None = None
    suspect: Suspect | None = None
    behaviour: str | None = None
    """The same for failures that gave the same results on the same public cases."""
    withheld: Withheld | UnsetType = UNSET
    question: str | UnsetType = UNSET
    answer: str | UnsetType = UNSET
    """These two make it a written question. Its message is then the marker's comment."""
    grader_fault: bool = False


class Traits(Struct, array_like=True, gc=False):
    """What the writer of one function chose, leaving out what the lesson supplies."""

    function: str
    place: str
    """Its exercise or, for a helper, its lesson."""
    form: int
    """A checksum of its code without names, constants and layout."""
    size: int
    names: tuple[str, ...]
    comments: tuple[str, ...]


class LessonResult(Struct, kw_only=True):
    id: str
    file: str | None
    score: int | None
    max_score: int
    exercises: list[ExerciseResult]
    notes: list[str] = []
    traits: list[Traits] | UnsetType = UNSET
    """For the copying flag. They are cached, but never part of a record."""

    @property
    def handed_in(self) -> bool:
        """Work that could not be graded may have no one file."""
        return bool(self.file) or self.score is None

    @property
    def passed(self) -> bool:
        return all(exercise.status == "passed" for exercise in self.exercises)


class Adjustment(Struct):
    what: str
    before: int | None
    after: int | None
    reason: str

    def __str__(self) -> str:
        before = "no score" if self.before is None else self.before
        change = "" if self.after is None else f": {before} became {self.after}"
        return f"{self.what}{change}{f' ({self.reason})' if self.reason else ''}."


class LearnerResult(Struct, kw_only=True):
    id: str
    name: str = ""
    platform: str = ""
    """Whose download the id comes from."""
    late: bool = False
    group: str = ""
    status: Literal["graded", "missing", "needs_review", "excused"]
    score: int | None
    max_score: int
    notes: list[str]
    doubts: list[str] = []
    """About whose work this is. They are for the instructor alone."""
    adjustments: list[Adjustment] = []
    lessons: list[LessonResult]

    @property
    def exercises(self) -> list[ExerciseResult]:
        return [exercise for lesson in self.lessons for exercise in lesson.exercises]

    @property
    def is_adjusted(self) -> bool:
        """An extension or an excuse also reaches someone who has no mark to adjust."""
        return bool(self.adjustments) and self.status != "missing"


class Resemblance(Struct):
    learner: str
    other: str | None
    """Another learner, or None for the public solutions."""
    exercises: list[str]
    evidence: str = ""


class Results(Struct, kw_only=True):
    format: int = 1
    seed: int | None
    learners: list[LearnerResult]
    resemblances: list[Resemblance] = []
    too_short: list[str] = []
    """The learners who wrote too little code to tell whether it was copied."""


def total(scores: list[int | None]) -> int | None:
    """Add up scores. One that is unknown leaves the total unknown, never smaller."""
    return None if None in scores else sum(score or 0 for score in scores)


def take_withheld(lessons: list[LessonResult]) -> dict[str, Withheld]:
    """Leave these lessons safe for a learner to read, and return what they held besides."""
    taken = {}
    for lesson in lessons:
        for exercise in lesson.exercises:
            if exercise.withheld is not UNSET:
                taken[f"{lesson.id}.{exercise.name}"], exercise.withheld = exercise.withheld, UNSET
    return taken


def lesson_result(
    id: str, file: str | None, exercises: list[ExerciseResult], notes: list[str]
) -> LessonResult:
    return LessonResult(
        id=id,
        file=file,
        score=total([exercise.score for exercise in exercises]),
        max_score=sum(exercise.max_score for exercise in exercises),
        exercises=exercises,
        notes=notes,
    )


def learner_result(
    id: str, lessons: list[LessonResult], notes: list[str], handed_in: bool
) -> LearnerResult:
    score = total([lesson.score for lesson in lessons])
    return LearnerResult(
        id=id,
        status="needs_review" if score is None else "graded" if handed_in else "missing",
        score=score if handed_in else None,
        max_score=sum(lesson.max_score for lesson in lessons),
        notes=notes,
        lessons=lessons,
    )
