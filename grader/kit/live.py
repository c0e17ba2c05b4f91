"""A kit with its solutions: cases come from the declarations, and answers from the reference."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

from grader.errors import GraderFault
from grader.kit.base import Check, Kit, Trial
from grader.kit.declare import UNPUBLISHED, Case, Cases, Exercise, Generator, Lesson, Mistake
from grader.kit.modules import KitModules
from grader.runtime.arguments import Built, pack
from grader.runtime.calls import run_cases
from grader.runtime.messages import Outcome
from grader.runtime.wire import decode
from grader.submission import Cell, Source, Submission

ORDINARY = "ordinary inputs"
ORDINARY_SIZES = (1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 10)
EDGE_SIZES = (1, 2, 4, 7)
SMALL_SIZES = (1,) * 10 + (2,) * 4 + (3,) * 2


class LiveKit(Kit):
    def __init__(self, root: Path) -> None:
        self.root = root
        self.ids = sorted(path.stem for path in (root / "solutions").glob("[!_.]*.py"))
        self.modules = KitModules(root)
        self._lessons: dict[str, Lesson] = {}
        self._checks: dict[tuple[Exercise, int, int | str | None], Check] = {}

    def lesson(self, id: str) -> Lesson:
        if id not in self._lessons:
            lesson = self._lessons[id] = self._declared(id)
            lesson.id = id
            for exercise in lesson.exercises:
                exercise.lesson = id
        return self._lessons[id]

    def _declared(self, id: str) -> Lesson:
        path = self.root / "tests" / "lessons" / f"{id}.py"
        try:
            with _blaming_kit(f"load the checks of {id}"):
                if not path.is_file():
                    raise LookupError(f"each file in solutions/ is a lesson, and needs {path}")
                declared = vars(self.modules.load(path))
                if not isinstance(lesson := declared.get("lesson"), Lesson):
                    raise LookupError(f"{path.name} needs a line `lesson = Lesson(...)`")
            lesson.exercises = [item for item in declared.values() if isinstance(item, Exercise)]
        except GraderFault as fault:  # the other lessons can still be graded
            lesson = Lesson(id)
            lesson.fault = str(fault)
            names = re.findall(r"^def ([^_]\w*)", self.solution(id), re.MULTILINE)
            lesson.exercises = [Exercise(name, (), None) for name in names]
        return lesson

    def solution(self, id: str) -> str:
        return (self.root / "solutions" / f"{id}.py").read_text(encoding="utf-8")

    def tree(self, id: str) -> ast.Module:
        with _blaming_kit(f"read the solution of {id}"):
            return ast.parse(self.solution(id), f"{id}.py")

    def stub(self, id: str) -> str:
        from grader.kit.stubs import make_stub

        if fault := self.lesson(id).fault:
            raise GraderFault(fault)
        with _blaming_kit(f"read the solution of {id}"):
            return make_stub(self.solution(id), self.lesson(id).provided)

    def as_submission(self, **replaced: str) -> Submission:
        """The solutions as a learner's work, with other text for some lessons."""
        texts = {id: self.solution(id) for id in self.ids} | replaced
        modules = {id: Source(f"{id}.py", (Cell(text),)) for id, text in texts.items()}
        return Submission(id="reference", modules=modules)

    def reference(self, exercise: Exercise) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(
            self.modules.solution(exercise.lesson), exercise.name
        )
        return function

    def check(self, exercise: Exercise, index: int, seed: int | None) -> Check:
        return self._check(exercise, index, seed, EDGE_SIZES if index else ORDINARY_SIZES)

    def small_check(self, exercise: Exercise, index: int) -> Check:
        return self._check(exercise, index, "small", SMALL_SIZES)

    def any_case(self, exercise: Exercise) -> bytes:
        if not exercise.fresh:
            return super().any_case(exercise)
        return self.smallest_case(exercise, exercise.fresh)

    def smallest_case(self, exercise: Exercise, fresh: Generator) -> bytes:
        with _blaming_kit(f"make a case of {exercise.name}"):
            return self.packed(exercise, fresh(Random(0), 1))

    def mistaken(self, mistake: Mistake, trial: Trial) -> Outcome:
        if mistake.id not in trial.mistaken:
            assert mistake.function
            [trial.mistaken[mistake.id]] = run_cases(mistake.function, [trial.packed])
        return trial.mistaken[mistake.id]

    def _check(
        self, exercise: Exercise, index: int, seed: int | str | None, sizes: Sequence[int]
    ) -> Check:
        key = exercise, index, seed
        if key not in self._checks:
            title, fixed, fresh = _parts(exercise, index)
            rng = Random(f"{seed}/{exercise.lesson}/{exercise.name}/{title}")
            with _blaming_kit(f"make the cases of {exercise.name}"):
                cases = [*(fixed() if callable(fixed) else fixed)] if seed is None else []
                cases += [fresh(rng, size) for size in sizes] if fresh else []
                trials = [self.trial(exercise, case) for case in cases]
            self._checks[key] = Check(title, index, trials)
        return self._checks[key]

    def packed(self, exercise: Exercise, case: Case) -> bytes:
        for argument in (*case.args, *case.kwargs.values()):
            if isinstance(argument, Built):
                builder = getattr(self.modules.solution(exercise.lesson), argument.function)
                argument.source = inspect.getsource(builder)
        return pack(case.args, case.kwargs)

    def trial(self, exercise: Exercise, case: Case) -> Trial:
        packed = self.packed(exercise, case)
        if case.published is not UNPUBLISHED:
            return Trial(case, packed, case.published)
        [outcome] = run_cases(self.reference(exercise), [packed])
        if outcome.raised:
            raise ValueError(f"the reference failed with {outcome.raised.name or 'its result'}")
        return Trial(case, packed, decode(outcome.value), {outcome.value})


def _parts(exercise: Exercise, index: int) -> tuple[str, Cases, Generator | None]:
    if index == 0:
        return ORDINARY, exercise.examples, exercise.fresh
    edge = exercise.edges[index - 1]
    return edge.title, edge.cases, edge.fresh


@contextmanager
def _blaming_kit(task: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise GraderFault(f"The kit could not {task}: {type(error).__name__}: {error}") from error
