"""Find out whether an exercise fails only because it calls another that is wrong."""

from __future__ import annotations

import re
from contextlib import closing

from grader.intake.outline import Outline
from grader.judge.attempt import Attempt
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.submission import Cell, Source
from grader.worker.launch import Launcher
from grader.worker.messages import Start
from grader.worker.session import Session

REFERENCE = "reference_"
SHARE_OF_LIMIT = 0.3
MAX_FUNCTIONS = 100


def exercises_called(kit: Kit, outlines: dict[str, Outline], exercise: Exercise) -> list[Exercise]:
    """The other exercises whose names its code mentions, directly or through other functions."""
    reached = [(exercise.lesson, exercise.name)]
    for module, name in reached:
        outline = outlines[module]
        visible = [module, *sorted(outline.imported.intersection(outlines))]
        for word in sorted(outline.mentions.get(name, ())):
            homes = (home for home in visible if word in outlines[home].mentions)
            if (home := next(homes, None)) and (home, word) not in reached:
                reached.append((home, word))
        del reached[MAX_FUNCTIONS:]
    return [
        kit.lesson(module).exercise(name)
        for module, name in reached[1:]
        if module in kit.ids and name in kit.exercise_names[module]
    ]


def passes_with_reference(
    attempt: Attempt, replaced: list[Exercise], launcher: Launcher, start: Start
) -> bool:
    """Run it again with these exercises taken from the reference, in a worker of its own.

    That worker sees reference code, so nothing that it says is kept but this answer.
    """
    kit = attempt.kit
    lesson_name = re.compile(rf"\b({'|'.join(map(re.escape, kit.ids))})\b")
    modules = dict(start.modules)
    for id in kit.ids:
        text = lesson_name.sub(rf"{REFERENCE}\1", kit.solution(id) or "")
        modules[REFERENCE + id] = Source(f"<{REFERENCE}{id}>", (Cell(text),))
    for exercise in replaced:
        path, cells = modules[exercise.lesson].path, modules[exercise.lesson].cells
        swap = Cell(f"from {REFERENCE}{exercise.lesson} import {exercise.name}", number=0)
        swapped = Source(path, (*cells, swap))
        modules = {name: swapped if old.path == path else old for name, old in modules.items()}
    mended = Start(modules, start.lessons, dict(start.stopped), start.limits)
    with closing(Session(launcher, mended)) as session:
        again = Attempt(kit, attempt.exercise, session, attempt.seconds * SHARE_OF_LIMIT)
        return not again.run().findings
