"""Prepare a lesson's demo for a handout."""

import inspect
from pathlib import Path

from grader.demos.answers import recorder, save_answers
from grader.demos.functions import Function, Reference, lesson_of
from grader.demos.running import OPTIONS, find_demo, run_demo
from grader.kit.live import LiveKit
from grader.worker.calls import capturing


class Recorded(Reference):
    """The reference, noting the answers that the learner will not be able to give."""

    def __init__(self, kit: LiveKit, lesson: str, handed_out: list[str]) -> None:
        super().__init__(kit, lesson)
        self.handed_out = handed_out
        self.answers: dict[bytes, bytes] = {}

    def require(self, names: list[str]) -> dict[str, Function]:
        return {
            name: function
            if lesson_of(self.kit, name, self.lesson) in self.handed_out
            else recorder(name, function, self.answers)
            for name, function in super().require(names).items()
        }


def _parameters(kit: LiveKit, lesson: str) -> list[str]:
    has_demo = (kit.root / "demos" / f"{lesson}.py").exists()
    return [*inspect.signature(find_demo(kit, lesson)).parameters] if has_demo else []


def _lessons_used(kit: LiveKit, lesson: str) -> set[str]:
    names = set(_parameters(kit, lesson)) - {*OPTIONS, "console", "borrow"}
    return {lesson_of(kit, name, lesson) for name in names}


def lessons_needed(kit: LiveKit, lesson: str) -> set[str]:
    """A demo on a real model is too large to record, so it needs the learner's own functions."""
    return _lessons_used(kit, lesson) if "model" in _parameters(kit, lesson) else set()


def record_demo(kit: LiveKit, lesson: str, handed_out: list[str], root: Path) -> None:
    if _lessons_used(kit, lesson).difference(handed_out):
        functions = Recorded(kit, lesson, handed_out)
        with capturing(0):
            run_demo(functions, {}, None)
        save_answers(root, lesson, functions.answers)
