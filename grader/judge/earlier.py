"""The earlier work that an exercise rests on, and running it with the reference in its place."""

import re
from collections.abc import Sequence

from grader.judge.run import Run
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.runners.base import Worker
from grader.runtime.source import Outline
from grader.submission import Submission

CALLS = re.compile(r"(?<![\w.])(\w+)\(")
DEFINES = re.compile(r"def +(\w+)")


class Dependencies:
    """What can bear on a mark. A few things too many do no harm."""

    def __init__(self, submission: Submission, kit: Kit) -> None:
        self.outlines = {name: Outline(source) for name, source in submission.modules.items()}
        self._kit = kit
        self._helpers = sorted(self.outlines.keys() - set(kit.ids))
        self._direct: dict[str, list[str]] = {}
        self._named: dict[str, list[Exercise]] = {}

    def of(self, lesson: str) -> list[str]:
        """Its own module, the helpers, and each lesson that these use, handed in or not."""
        used = [lesson, *self._helpers]
        for name in used:
            used += [other for other in self._lessons_used(name) if other not in used]
        return used

    def earlier(self, exercise: Exercise) -> list[Exercise]:
        """The exercises before this one that it may call."""
        order, lesson = self._kit.order, exercise.lesson
        if lesson not in self._named:
            used = self.of(lesson)
            text = "\n".join(self.outlines[name].text for name in used if name in self.outlines)
            self._named[lesson] = [x for x in order if x.lesson in used and x.name in text]
        return [one for one in self._named[lesson] if order[one] < order[exercise]]

    def relied_on(self, exercise: Exercise) -> list[Exercise]:
        """The earlier exercises that its code or a helper's names, unless it has its own copy."""
        outlines = [self.outlines[name] for name in (exercise.lesson, *self._helpers)]
        named = " ".join(DEFINES.sub("", outline.code) for outline in outlines)

        def is_copied(one: Exercise) -> bool:
            home = self.outlines.get(one.lesson)
            others = (self.outlines.get(name) for name in self.of(exercise.lesson))
            return any(x and home and x.path != home.path and one.name in x.defined for x in others)

        return [x for x in self.earlier(exercise) if x.name in named and not is_copied(x)]

    def later(self, exercise: Exercise) -> list[Exercise]:
        """The exercises after this one in its lesson that its function calls by name."""
        body = self.outlines[exercise.lesson].bodies.get(exercise.name, "")
        exercises, called = self._kit.lesson(exercise.lesson).exercises, CALLS.findall(body)
        return [one for one in exercises[exercises.index(exercise) + 1 :] if one.name in called]

    def _lessons_used(self, name: str) -> list[str]:
        if name not in self._direct and (outline := self.outlines.get(name)):
            imported, exercises = outline.may_import(self._kit.ids), self._kit.exercise_names
            defined = set(DEFINES.findall(outline.text))
            pasted = (id for id in exercises if not defined.isdisjoint(exercises[id]))
            self._direct[name] = [*dict.fromkeys([*imported, *pasted])]
        return self._direct.get(name, [])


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
