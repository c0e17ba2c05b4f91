"""A kit that holds only recorded public cases: no reference, no mistake's code, no generator."""

import hashlib
import json
import pickle
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from grader.errors import BadInput, GraderFault
from grader.kit.base import PUBLIC, Check, Kit
from grader.kit.declare import Case, Edge, Exercise, Lesson, Mistake
from grader.kit.live import LiveKit, Solutions
from grader.kit.questions import open_answers
from grader.runtime.calls import run_cases
from grader.runtime.messages import Outcome, StandIn
from grader.runtime.wire import decode

FOLDER = "recorded"
DEMOS = "demos.bin"
COURSE = "course.json"
CHECKS = ".checks"  # a lesson's cases, by exercise, packed apart so that only those in use are read
DIGITS = 8  # right answers to earlier exercises differ only beyond these
Answers = dict[str, dict[bytes, bytes]]
"""What the demos need of lessons that were left out: by function, then by `call_key`."""


class Recording(NamedTuple):
    lesson: Lesson
    stub: str
    """For a given lesson, its solution."""


class RecordedKit(Kit):
    """A kit is trusted like code, so its recordings may be pickles."""

    has_reference = False

    def __init__(self, root: Path) -> None:
        self.root = root
        self.ids = sorted(path.stem for path in (root / FOLDER).glob("*.pickle"))
        if (path := root / FOLDER / COURSE).exists():
            with _reading(path):
                self.course, self.given = json.loads(path.read_bytes())
        self.fetch: Callable[[Path], None] = lambda path: None
        """Brings a lesson's checks, in a copy that begins without them."""
        self._recordings: dict[str, Recording] = {}
        self._checks: dict[Exercise, list[list[Check]]] = {}

    def lesson(self, id: str) -> Lesson:
        return self._recording(id).lesson

    def stub(self, id: str) -> str:
        return self._recording(id).stub

    def afterword(self, id: str) -> str:
        """Its `course` is always set, so this was settled when it was recorded."""
        return self.lesson(id).afterword

    def solution(self, id: str) -> str:
        raise BadInput("The reference's source is not in this copy of the kit.")

    def reference(self, lesson: str, name: str) -> Callable[..., Any]:
        absent = BadInput(f"That needs the reference's {name}, which is not in this copy.")
        path = self.root / FOLDER / DEMOS
        answers: Answers = pickle.loads(zlib.decompress(path.read_bytes())) if path.exists() else {}
        if name not in answers:
            raise absent

        def replay(*args: Any, **kwargs: Any) -> Any:
            if (answer := answers[name].get(call_key(args, kwargs))) is None:
                raise absent
            return decode(answer)

        return replay

    def stand_in(self, exercise: Exercise) -> tuple[StandIn, set[Exercise]]:
        return StandIn(exercise.lesson, exercise.name, ()), {exercise}

    def check(self, exercise: Exercise, index: int, seed: int | str | None = None) -> Check:
        if seed not in PUBLIC:
            raise BadInput("Hidden checks are not in this copy of the kit. Run without a seed.")
        return self._recorded(exercise)[index][PUBLIC.index(seed)]

    def mistaken(self, mistake: Mistake, case: Case) -> Outcome:
        return case.mistaken[mistake.id]

    def _recording(self, id: str) -> Recording:
        if id not in self._recordings:
            path = self.root / FOLDER / f"{id}.pickle"
            with _reading(path):
                self._recordings[id] = pickle.loads(path.read_bytes())
        return self._recordings[id]

    def _recorded(self, exercise: Exercise) -> list[list[Check]]:
        if exercise not in self._checks:
            self.fetch(path := self.root / FOLDER / f"{exercise.lesson}{CHECKS}")
            with _reading(path):
                packed = pickle.loads(path.read_bytes())[exercise.name]
                self._checks[exercise] = checks = pickle.loads(zlib.decompress(packed))
            for case in (case for group in checks for check in group for case in check.cases):
                case.args, case.kwargs = pickle.loads(case.packed)
        return self._checks[exercise]


class SolvedKit(Solutions, RecordedKit):
    """Recorded cases, which are quick to load, with the solutions beside them."""

    def __init__(self, root: Path) -> None:
        Solutions.__init__(self, root)
        RecordedKit.__init__(self, root)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise GraderFault(f"{path} is damaged. Get a new copy of it.") from error


def record(
    kit: LiveKit,
    ids: Sequence[str],
    root: Path,
    answers: Answers,
    counted: Sequence[str] = (),
    given: Sequence[str] = (),
    kits: Mapping[str, LiveKit] | None = None,
) -> None:
    """Each exercise keeps its points. `kits` has the lessons whose settings are their own."""
    (root / FOLDER).mkdir(parents=True)
    (root / FOLDER / COURSE).write_text(json.dumps([counted or ids, given]), encoding="utf-8")
    (root / FOLDER / DEMOS).write_bytes(zlib.compress(pickle.dumps(answers)))
    is_whole = {*kit.select(None)} <= {*(counted or ids)}
    for id in ids:
        kit = kits[id] if kits else kit
        lesson = kit.lesson(id)
        bare = replace(lesson, answers=open_answers(lesson), afterword=kit.afterword(id) * is_whole)
        bare.questions = lesson.questions
        bare.id, bare.exercises = id, [_without_code(exercise) for exercise in lesson.exercises]
        checks = {exercise.name: _record_checks(kit, exercise) for exercise in lesson.exercises}
        recording = Recording(bare, kit.solution(id) if id in given else kit.stub(id))
        (root / FOLDER / f"{id}.pickle").write_bytes(pickle.dumps(recording))
        (root / FOLDER / f"{id}{CHECKS}").write_bytes(pickle.dumps(checks))


def _without_code(exercise: Exercise) -> Exercise:
    edges = [Edge(edge.title, ()) for edge in exercise.edges]
    bare = replace(exercise, examples=(), fresh=None, edges=edges)
    bare.lesson = exercise.lesson
    bare.mistakes = [replace(mistake, function=None) for mistake in exercise.mistakes]
    return bare


def _record_checks(kit: LiveKit, exercise: Exercise) -> bytes:
    def recorded(case: Case) -> Case:
        if case.view:  # a view is code, so record the whole answer in its place
            [case] = kit.solved(exercise, [Case(*case.args, **case.kwargs)])
        bare = copy(case)
        bare.args, bare.kwargs, bare.mistaken = (), {}, {}  # `packed` holds the arguments too
        return bare

    checks = []
    for index in range(1 + len(exercise.edges)):
        public = (kit.check(exercise, index, seed) for seed in PUBLIC)
        checks.append([replace(check, cases=[*map(recorded, check.cases)]) for check in public])
    cases = [case for group in checks for check in group for case in check.cases]
    for mistake in exercise.mistakes:
        for case, outcome in zip(cases, run_cases(mistake.function, [x.packed for x in cases])):
            case.mistaken[mistake.id] = outcome
    return zlib.compress(pickle.dumps(checks))


def call_key(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
    return hashlib.sha256(repr(_canonical([args, kwargs])).encode()).digest()[:12]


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
