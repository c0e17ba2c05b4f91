"""Run an exercise with the reference in place of earlier ones."""

from __future__ import annotations

from collections.abc import Sequence

from grader.judge.run import Run
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.runners.base import Worker


class StandInWorker:
    """It never holds the reference of the exercise that it runs, nor of a later one."""

    def __init__(self, kit: Kit, worker: Worker) -> None:
        self._kit, self._worker = kit, worker
        self._latest_held = -1

    def run(self, exercise: Exercise, replaced: Sequence[Exercise], seconds: float) -> Run:
        """A run that has yet to try its checks. Nothing that its worker says may be shown."""
        order = self._kit.order
        if self._latest_held >= order[exercise]:
            self._worker.close()
            self._latest_held = -1
        self._worker.stand_ins = stand_ins = []
        for stand_in, held in map(self._kit.stand_in, replaced):
            if (latest := max(map(order.__getitem__, held))) < order[exercise]:
                stand_ins.append(stand_in)
                self._latest_held = max(self._latest_held, latest)
        self._worker.used.clear()
        return Run(self._kit, exercise, self._worker, seconds)

    def used(self, replaced: Sequence[Exercise]) -> list[Exercise]:
        return [one for one in replaced if one.name in self._worker.used]
