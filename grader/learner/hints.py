"""The hints of an exercise, one more each time: the written ones, an edit, then the solution."""

from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from grader.grading import grade
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.learner.workspace import STATE
from grader.reports.terminal import WIDTH, Line, wrapped
from grader.reports.text import one_line
from grader.runners.base import Runner
from grader.submission import Submission

DEBUG = "Now try `grade debug {}`."


def next_hint(
    workspace: Path,
    work: Submission,
    kit: Kit,
    runner: Runner,
    exercise: Exercise,
    advice: str = DEBUG,
) -> list[Line]:
    """Give one more hint. The work is only run, for the edit, once the written hints are used up.

    A notebook can pass a `LiveRunner` and its submission, and any folder as the workspace.
    """
    given, name, count = _Given(workspace, exercise), exercise.name, len(exercise.hints)
    if (number := given.count("", count)) < count:
        given.add(str(number))
        lines = [Line(f"Hint {number + 1} of {count} for {name}", bold=True)]
        lines += _written(exercise, number + 1, "yellow")
        if number + 1 == count:
            more = "may show code" if kit.has_reference else "shows an edit, if one is found"
            lines.append(Line(f"That was the last written hint. The next {more}."))
        return lines
    lines = [Line(f"Hints for {name}", bold=True), *_written(exercise, count, None)]
    edit = [*_edit(work, kit, runner, exercise)]
    lines += edit
    if not kit.has_reference:
        return [*lines, Line(), *wrapped(f"That was the last. {advice.format(name)}")]
    if edit and not given.has(step := f"edit{_checksum(edit)}"):
        given.add(step)
        return [*lines, Line(), Line("The next hint shows the solution's structure.")]
    return [*lines, Line(), *_solution(kit, exercise, given)]


class _Given:
    """An empty file marks each hint that was given, so there is nothing to parse or to damage."""

    def __init__(self, workspace: Path, exercise: Exercise) -> None:
        self._folder = workspace / STATE / "hints"
        self._stem = f"{exercise.lesson}.{exercise.name}"

    def has(self, step: str) -> bool:
        return (self._folder / f"{self._stem}.{step}").exists()

    def count(self, kind: str, most: int) -> int:
        return next((n for n in range(most) if not self.has(f"{kind}{n}")), most)

    def add(self, step: str) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / f"{self._stem}.{step}").touch()


def _written(exercise: Exercise, count: int, last_colour: str | None) -> Iterator[Line]:
    for number, hint in enumerate(exercise.hints[:count], 1):
        yield from wrapped(hint, "     ", last_colour if number == count else None, f"  {number}. ")


def _edit(work: Submission, kit: Kit, runner: Runner, exercise: Exercise) -> Iterator[Line]:
    [result] = grade(work, kit, runner, [exercise], reveal=True).exercises
    if result.failure and result.withheld and result.withheld.edit:
        yield Line()
        yield from (Line(f"  {one_line(line)}") for line in result.failure.pointer)
        yield Line("  In place of the marked part, try:")
        for line in result.withheld.edit.split("\n"):
            yield Line(f"      {one_line(line)}", "yellow")


def _checksum(edit: list[Line]) -> int:
    """Of the new code, so that a second bug gets its own edit before more of the solution."""
    return crc32(ascii([line.text for line in edit if line.colour]).encode())


def _solution(kit: Kit, exercise: Exercise, given: _Given) -> Iterator[Line]:
    from grader.learner.solution import skeleton

    rows = skeleton(kit, exercise)
    blanks = [row for row in rows if row.blanked != row.code]
    filled = given.count("line", len(blanks))
    given.add(f"line{filled}")
    what = f"with {filled} of {len(blanks)} lines filled in" if filled else "as a skeleton"
    yield Line(f"The solution, {what}. The shapes are those of one call.", bold=True)
    for row in rows:
        is_new = filled and row is blanks[filled - 1]
        *above, last = (row.blanked if row in blanks[filled:] else row.code).split("\n")
        if row.shapes and len(last + row.shapes) + 6 <= WIDTH:
            last += f"  # {row.shapes}"
        elif row.shapes:
            indent = " " * (2 + len(row.code) - len(row.code.lstrip()))
            yield from wrapped(row.shapes, f"{indent}# ")
        for line in (*above, last):
            yield Line(f"  {line}".rstrip(), "yellow" if is_new else "cyan")
    yield Line()
    yield Line("The next hint fills in a line." if blanks[filled:] else "That was the last.")
