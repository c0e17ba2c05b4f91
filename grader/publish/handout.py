"""The learners' repository: stubs, the engine and recorded public cases, and no reference."""

import ast
import inspect
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from grader.errors import BadInput
from grader.kit.live import LiveKit
from grader.kit.recorded import Answers, RecordedKit, call_key, record
from grader.learner.demos import OPTIONS, Function, Reference, find_demo, lesson_of, run_demo
from grader.learner.workspace import Upkeep
from grader.publish.bundles import CACHES, KIT, building, copy_engine, template
from grader.runtime.calls import isolated
from grader.runtime.wire import encode
from grader.writing import replace_file

SHIPPED = ("demos", "corpora")


def with_prerequisites(kit: LiveKit, chosen: list[str]) -> list[str]:
    needed = list(chosen)
    for id in needed:
        needed += [
            other
            for other in {*kit.lesson(id).builds_on, *lessons_needed(kit, id)}
            if other not in needed
        ]
    return kit.select(needed)


def make_handout(kit: LiveKit, ids: list[str], notebooks: bool, target: Path) -> None:
    if leak := next(leaks(kit, kit.ids), None):
        raise BadInput(f"{leak} Learners would get it, so no handout was made.")
    with building(target) as folder:
        copy_engine(folder)
        answers: Answers = {}
        if (kit.root / "demos").is_dir():
            _add_demos(kit, ids, folder / KIT, answers)
        record(kit, ids, folder / KIT, answers)
        Upkeep(folder, RecordedKit(folder / KIT)).create(notebooks)
        first = f"{ids[0]}{'.ipynb' if notebooks else '.py'}"
        replace_file(folder / "README.md", template("handout_readme", first=first))
        replace_file(folder / ".github/workflows/check.yml", template("handout_workflow"))
        replace_file(folder / ".gitignore", template("handout_gitignore"))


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


def leaks(kit: LiveKit, ids: list[str]) -> Iterator[str]:
    """It finds a function that was copied as it is, and not one that was rewritten."""
    answers = [(id, *answer) for id in ids for answer in _last_lines(kit, id)]
    for id, name, _ in answers:
        if name in kit.lesson(id).provided:
            yield f"{name} is an exercise, but it is provided, so its stub is solved."
    paths = (path for folder in SHIPPED for path in sorted((kit.root / folder).rglob("*")))
    for path in paths:
        if path.is_file() and b"def " in (content := path.read_bytes()):
            for _, name, last in answers:
                if f"def {name}(".encode() in content and last.encode() in content:
                    yield f"{path.relative_to(kit.root)} holds the solution of {name}."


def _last_lines(kit: LiveKit, id: str) -> Iterator[tuple[str, str]]:
    """Each exercise, with the line on which its solution's last statement begins."""
    lines = kit.solution(id).splitlines()
    for node in kit.tree(id).body:
        if isinstance(node, ast.FunctionDef) and node.name in kit.exercise_names[id]:
            yield node.name, lines[node.body[-1].lineno - 1].strip()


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
