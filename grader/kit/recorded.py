"""A kit that holds only recorded public cases: no reference, no mistake's code, no generator."""

from __future__ import annotations

import pickle
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.errors import BadInput, GraderFault
from grader.kit.base import Check, Kit, Trial
from grader.kit.declare import Case, Edge, Exercise, Lesson, Mistake
from grader.kit.live import LiveKit
from grader.runtime.messages import Outcome

FOLDER = "recorded"


class Recording(NamedTuple):
    lesson: Lesson
    stub: str
    checks: dict[str, bytes]
    """By exercise, packed apart so that only those in use are read."""


class RecordedKit(Kit):
    """A kit is trusted like code, so its recordings may be pickles."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.ids = sorted(path.stem for path in (root / FOLDER).glob("*.pickle"))
        self._recordings: dict[str, Recording] = {}
        self._checks: dict[Exercise, list[list[Check]]] = {}

    def lesson(self, id: str) -> Lesson:
        return self._recording(id).lesson

    def stub(self, id: str) -> str:
        return self._recording(id).stub

    def solution(self, id: str) -> None:
        return None

    def check(self, exercise: Exercise, index: int, seed: int | None) -> Check:
        if seed is not None:
            raise BadInput("Hidden checks are not in this copy of the kit. Run without a seed.")
        return self._recorded(exercise)[index][0]

    def small_check(self, exercise: Exercise, index: int) -> Check:
        return self._recorded(exercise)[index][1]

    def mistaken(self, mistake: Mistake, trial: Trial) -> Outcome:
        return trial.mistaken[mistake.id]

    def _recording(self, id: str) -> Recording:
        if id not in self._recordings:
            path = self.root / FOLDER / f"{id}.pickle"
            try:
                self._recordings[id] = pickle.loads(path.read_bytes())
            except Exception as error:
                raise GraderFault(f"{path} is damaged. Get a new copy of it.") from error
        return self._recordings[id]

    def _recorded(self, exercise: Exercise) -> list[list[Check]]:
        if exercise not in self._checks:
            packed = self._recording(exercise.lesson).checks[exercise.name]
            self._checks[exercise] = pickle.loads(zlib.decompress(packed))
        return self._checks[exercise]


def record(kit: LiveKit, ids: Sequence[str], root: Path) -> None:
    (root / FOLDER).mkdir(parents=True)
    for id in ids:
        lesson = kit.lesson(id)
        bare = replace(lesson)
        bare.id, bare.exercises = id, [_without_code(exercise) for exercise in lesson.exercises]
        checks = {exercise.name: _record_checks(kit, exercise) for exercise in lesson.exercises}
        recording = Recording(bare, kit.stub(id), checks)
        (root / FOLDER / f"{id}.pickle").write_bytes(pickle.dumps(recording))


def _without_code(exercise: Exercise) -> Exercise:
    edges = [Edge(edge.title, ()) for edge in exercise.edges]
    bare = replace(exercise, examples=(), fresh=None, edges=edges)
    bare.lesson = exercise.lesson
    bare.mistakes = [replace(mistake, function=None) for mistake in exercise.mistakes]
    return bare


def _record_checks(kit: LiveKit, exercise: Exercise) -> bytes:
    def complete(trial: Trial) -> Trial:
        if trial.case.view:  # a view is code, so record the whole answer in its place
            trial = kit.trial(exercise, Case(*trial.case.args, **trial.case.kwargs))
        for mistake in exercise.mistakes:
            kit.mistaken(mistake, trial)
        return trial

    checks = []
    for index in range(1 + len(exercise.edges)):
        both = kit.check(exercise, index, None), kit.small_check(exercise, index)
        checks.append([replace(check, trials=[*map(complete, check.trials)]) for check in both])
    return zlib.compress(pickle.dumps(checks))
