"""A kit with its solutions: cases come from the declarations, and answers from the reference."""

import ast
import builtins
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from random import Random
from types import ModuleType, SimpleNamespace
from typing import Any

from grader.errors import BadInput, GraderFault
from grader.kit.base import SIMPLE_SIZES, SMALL, Check, Kit
from grader.kit.declare import UNPUBLISHED, Case, Cases, Exercise, Generator, Lesson, Mistake
from grader.kit.questions import with_places
from grader.kit.simple import LARGEST_SIMPLE, simple_cases
from grader.runtime.calls import run_cases
from grader.runtime.messages import Outcome, StandIn
from grader.runtime.wire import decode, typed_like

ORDINARY = "ordinary inputs"
ORDINARY_SIZES = (1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 10)
EDGE_SIZES = (1, 2, 4, 7)
SMALL_SIZES = (1,) * 10 + (2,) * 4 + (3,) * 2


class Solutions(Kit):
    """The part of a kit that comes from solutions/."""

    has_reference = True

    def __init__(self, root: Path) -> None:
        self.root = root
        self.modules = KitModules(root)
        self._trees: dict[str, ast.Module] = {}
        self._stand_ins: dict[Exercise, tuple[StandIn, set[Exercise]]] = {}

    def solution(self, id: str) -> str:
        return (self.root / "solutions" / f"{id}.py").read_text(encoding="utf-8")

    def tree(self, id: str) -> ast.Module:
        if id not in self._trees:
            with _blaming_kit(f"read the solution of {id}"):
                self._trees[id] = ast.parse(self.solution(id), f"{id}.py")
        return self._trees[id]

    def reference(self, lesson: str, name: str) -> Callable[..., Any]:
        if lesson not in self.ids:
            raise BadInput(f"That needs {name}, whose lesson is not in this copy of the kit.")
        function: Callable[..., Any] = getattr(self.modules.solution(lesson), name)
        return function

    def stand_in(self, exercise: Exercise) -> tuple[StandIn, set[Exercise]]:
        from grader.kit.excerpts import excerpt, names_bound

        if exercise not in self._stand_ins:
            parts = excerpt(exercise.lesson, exercise.name, self.ids, self.tree)
            names = {(id, name) for id in parts for node in parts[id] for name in names_bound(node)}
            held = {one for one in self.order if (one.lesson, one.name) in names}
            code = tuple((id, "\n".join(map(ast.unparse, nodes))) for id, nodes in parts.items())
            self._stand_ins[exercise] = StandIn(exercise.lesson, exercise.name, code), held
        return self._stand_ins[exercise]


class LiveKit(Solutions):
    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.ids = sorted(path.stem for path in (root / "solutions").glob("[!_.]*.py"))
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

    def stub(self, id: str) -> str:
        from grader.kit.stubs import make_stub

        if fault := self.lesson(id).fault:
            raise GraderFault(fault)
        with _blaming_kit(f"read the solution of {id}"):
            names = [exercise.name for exercise in self.lesson(id).exercises]
            stub = make_stub(self.solution(id), self.lesson(id).provided, names)
        return with_places(stub, self.lesson(id))

    def check(self, exercise: Exercise, index: int, seed: int | str | None = None) -> Check:
        if (key := (exercise, index, seed)) not in self._checks:
            title, fixed, fresh = _parts(exercise, index)
            name = f"{seed}/{exercise.lesson}/{exercise.name}/{title}"
            is_small = str(seed).startswith(SMALL)
            sizes = SMALL_SIZES if is_small else EDGE_SIZES if index else ORDINARY_SIZES
            with _blaming_kit(f"make the cases of {exercise.name}"):
                cases = [*(fixed() if callable(fixed) else fixed)] if seed is None else []
                if fresh and seed in SIMPLE_SIZES:
                    cases = self._simple(exercise, simple_cases(fresh, name, SIMPLE_SIZES[seed]))
                else:
                    rng = Random(name)
                    cases += [fresh(rng, size) for size in sizes] if fresh else []
                    cases = self.solved(exercise, cases)
            self._checks[key] = Check(title, index, cases)
            if seed is None:
                self._give_types(exercise, cases)
        return self._checks[key]

    def _simple(self, exercise: Exercise, drawn: Iterator[Case]) -> list[Case]:
        """A generator that only makes large cases is given up at its first."""
        cases: dict[bytes, Case] = {}
        with suppress(Exception):  # no mark needs them, so a fault met by rare draws stops no kit
            for case in drawn:
                if len(packed := self.pack(exercise, case)) > LARGEST_SIMPLE:
                    break
                if packed not in cases:
                    [cases[packed]] = self.solved(exercise, [case])
        return [*cases.values()]

    def _give_types(self, exercise: Exercise, cases: list[Case]) -> None:
        """A published answer is often written as a list where the reference gives an array."""
        ordinary = self.check(exercise, 0).cases
        sample = next((x.expected for x in ordinary if x.published is UNPUBLISHED), None)
        for case in cases:
            if case.published is not UNPUBLISHED and not case.view:
                case.expected = typed_like(sample, case.expected)

    def any_case(self, exercise: Exercise) -> bytes:
        if not exercise.fresh:
            return super().any_case(exercise)
        return self.smallest_case(exercise, exercise.fresh)

    def smallest_case(self, exercise: Exercise, fresh: Generator) -> bytes:
        with _blaming_kit(f"make a case of {exercise.name}"):
            return self.pack(exercise, fresh(Random(0), 1))

    def mistaken(self, mistake: Mistake, case: Case) -> Outcome:
        if mistake.id not in case.mistaken:
            [case.mistaken[mistake.id]] = run_cases(mistake.function, [case.packed])
        return case.mistaken[mistake.id]

    def solved(self, exercise: Exercise, declared: list[Case]) -> list[Case]:
        """Copies that are ready to send, and have their right answers."""
        cases = [Case(*x.args, **x.kwargs).gives(x.published, x.view) for x in declared]
        for case in cases:
            case.packed, case.expected = self.pack(exercise, case), case.published
        if unsolved := [case for case in cases if case.published is UNPUBLISHED]:
            reference = self.reference(exercise.lesson, exercise.name)
            for case, outcome in zip(unsolved, run_cases(reference, [x.packed for x in unsolved])):
                if raised := outcome.raised:
                    raise ValueError(f"the reference failed with {raised.name or 'its result'}")
                case.expected, case.right_replies = decode(outcome.value), {outcome.value}
        return cases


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


class KitModules:
    """Imports a kit's files without sys.path, where a learner's of the same names may be.

    A kit's file may import its siblings by name, and a solution `from solutions`.
    """

    def __init__(self, root: Path) -> None:
        self._solutions = root / "solutions"
        self._loaded: dict[Path, ModuleType] = {}

    def solution(self, name: str) -> ModuleType:
        return self.load(self._solutions / f"{name}.py")

    def load(self, path: Path) -> ModuleType:
        if path not in self._loaded:
            spec = spec_from_file_location(path.stem, path)
            assert spec and spec.loader
            module = module_from_spec(spec)
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
            spec.loader.exec_module(module)
            self._loaded[path] = module
        return self._loaded[path]

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        package, _, inner = name.partition(".")
        if package == "solutions" and fromlist:
            if inner:
                return self.solution(inner)
            return SimpleNamespace(**{item: self.solution(item) for item in fromlist})
        importer = (globals or {}).get("__file__")
        if importer and name and (sibling := Path(importer).with_name(f"{name}.py")).is_file():
            return self.load(sibling)
        return builtins.__import__(name, globals, locals, fromlist or (), level)
