"""The learners' repository: stubs, the engine and recorded public cases, and no reference.

A lesson that the settings give is there solved.
"""

import inspect
import shutil
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from grader.kit.live import LiveKit
from grader.kit.locate import given_with
from grader.kit.recorded import Answers, RecordedKit, call_key, record
from grader.learner.demos import OPTIONS, Function, Reference, find_demo, lesson_of, run_demo
from grader.learner.workspace import Upkeep
from grader.publish.bundles import CACHES, KIT, building, copy_engine, template
from grader.publish.leaks import refuse_leaks
from grader.reports.platforms import CLASSROOM_VARIABLES
from grader.runtime.calls import isolated
from grader.runtime.wire import encode
from grader.writing import replace_file


class Contents(NamedTuple):
    counted: list[str]
    given: list[str]
    uncounted: list[str]
    """The stubs of lessons that the others need."""


def with_prerequisites(kit: LiveKit, chosen: list[str]) -> list[str]:
    needed = list(chosen)
    for id in needed:
        needed += [
            other
            for other in {*kit.lesson(id).builds_on, *lessons_needed(kit, id)}
            if other not in needed
        ]
    return kit.select(needed)


def make_handout(kit: LiveKit, counted: list[str], notebooks: bool, target: Path) -> Contents:
    given = given_with(kit, counted)
    ids = with_prerequisites(kit, [*counted, *given])
    contents = Contents(counted, given, [id for id in ids if id not in (*counted, *given)])
    refuse_leaks(kit, ids, given)
    with building(target) as folder:
        copy_engine(folder)
        answers: Answers = {}
        if (kit.root / "demos").is_dir():
            _add_demos(kit, ids, folder / KIT, answers)
        record(kit, ids, folder / KIT, answers, counted, given)
        Upkeep(folder, RecordedKit(folder / KIT)).create(notebooks)
        first = next(id for id in ids if id not in given) + (".ipynb" if notebooks else ".py")
        readme = template("handout_readme", first=first, **contents._asdict())
        replace_file(folder / "README.md", readme)
        replace_file(folder / ".github/workflows/check.yml", template("handout_workflow"))
        replace_file(folder / ".gitignore", template("handout_gitignore"))
    return contents


def make_classroom50(kit: LiveKit, counted: list[str], flags: list[str], target: Path) -> None:
    """Anyone can read an autograder there, so it holds no more than a handout does."""
    ids = with_prerequisites(kit, counted)
    refuse_leaks(kit, ids, [])
    points = sum(exercise.points for id in counted for exercise in kit.lesson(id).exercises)
    script = template("classroom50", flags=flags, points=points, variables=CLASSROOM_VARIABLES)
    with building(target) as folder:
        copy_engine(folder / "lmkata")
        record(kit, ids, folder / "lmkata" / KIT, {}, counted)
        replace_file(folder / "autograder.py", script)


def _add_demos(kit: LiveKit, ids: list[str], root: Path, answers: Answers) -> None:
    shutil.copytree(kit.root / "demos", root / "demos", ignore=CACHES)
    if (kit.root / "corpora").is_dir():
        shutil.copytree(kit.root / "corpora", root / "corpora")
    for id in kit.ids:
        if id not in ids:
            (root / "demos" / f"{id}.py").unlink(missing_ok=True)
        elif _lessons_used(kit, id).difference(ids):
            with isolated():
                run_demo(_Recording(kit, id, ids, answers), {}, None)


class _Recording(Reference):
    """The reference, noting the answers that the learner will not be able to give."""

    def __init__(self, kit: LiveKit, lesson: str, handed_out: list[str], answers: Answers) -> None:
        super().__init__(kit, lesson)
        self._handed_out, self._answers = handed_out, answers

    def require(self, names: list[str]) -> dict[str, Function]:
        return {name: partial(self._call, name) for name in names}

    def _call(self, name: str, *args: Any, **kwargs: Any) -> Any:
        result = self.borrow(name)(*args, **kwargs)
        if lesson_of(self.kit, name, self.lesson) not in self._handed_out:
            self._answers.setdefault(name, {})[call_key(args, kwargs)] = encode(result)
        return result


def _parameters(kit: LiveKit, lesson: str) -> list[str]:
    has_demo = (kit.root / "demos" / f"{lesson}.py").exists()
    return [*inspect.signature(find_demo(kit, lesson)).parameters] if has_demo else []


def _lessons_used(kit: LiveKit, lesson: str) -> set[str]:
    names = set(_parameters(kit, lesson)) - {*OPTIONS, "console", "borrow"}
    return {lesson_of(kit, name, lesson) for name in names}


def lessons_needed(kit: LiveKit, lesson: str) -> set[str]:
    """A demo on a real model is too large to record, so it needs the learner's own functions."""
    return _lessons_used(kit, lesson) if "model" in _parameters(kit, lesson) else set()
