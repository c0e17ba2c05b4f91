"""What in a submission can bear on a lesson's marks. A few things too many do no harm."""

from __future__ import annotations

from grader.intake.outline import Outline
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.submission import Submission


class Dependencies:
    def __init__(self, submission: Submission, kit: Kit) -> None:
        self.outlines = {name: Outline(source) for name, source in submission.modules.items()}
        self._kit = kit
        self._helpers = sorted(self.outlines.keys() - set(kit.ids))
        self._direct: dict[str, list[str]] = {}

    def of(self, lesson: str) -> list[str]:
        """Its own module, the helpers, and each lesson that these use, handed in or not."""
        used = [lesson, *self._helpers]
        for name in used:
            used += [other for other in self._lessons_used(name) if other not in used]
        return used

    def earlier(self, exercise: Exercise) -> list[Exercise]:
        """The exercises before this one that it may call."""
        used, order = self.of(exercise.lesson), self._kit.order
        texts = [self.outlines[name].text for name in used if name in self.outlines]
        return [
            one
            for one in list(order)[: order[exercise]]
            if one.lesson in used and any(one.name in text for text in texts)
        ]

    def _lessons_used(self, name: str) -> list[str]:
        if name not in self._direct and (outline := self.outlines.get(name)):
            imported, exercises = outline.may_import(self._kit.ids), self._kit.exercise_names
            pasted = (
                id for id in exercises for one in exercises[id] if f"def {one}" in outline.text
            )
            self._direct[name] = [*dict.fromkeys([*imported, *pasted])]
        return self._direct.get(name, [])
