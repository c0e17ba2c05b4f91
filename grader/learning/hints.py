"""Give an exercise's hints one at a time."""

from collections.abc import Iterator
from pathlib import Path

from grader.kit.declare import Exercise
from grader.learning.workspace import STATE
from grader.reports.terminal import Line, wrapped


def next_hint(workspace: Path, exercise: Exercise) -> Iterator[Line]:
    """Show the hints given so far, and one more."""
    folder, count = workspace / STATE / "hints", len(exercise.hints)
    # An empty file marks each hint that was given, so there is nothing to parse or to damage.
    marks = [folder / f"{exercise.lesson}.{exercise.name}.{number}" for number in range(count)]
    given = min(count, 1 + sum(mark.exists() for mark in marks))
    folder.mkdir(parents=True, exist_ok=True)
    yield Line(f"Hint {given} of {count} for {exercise.name}", bold=True)
    for number, (mark, hint) in enumerate(zip(marks[:given], exercise.hints), 1):
        mark.touch()
        yield from wrapped(hint, "     ", "yellow" if number == given else None, f"  {number}. ")
    if given == count:
        yield from wrapped(f"That was the last. Now try `grade compare {exercise.name}`.")
