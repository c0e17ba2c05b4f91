"""In a notebook: `check`, `hint` and `demo`, on the functions as they are in the kernel."""

import html
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, cast

from grader.errors import BadInput
from grader.grading import grade, show_none
from grader.intake.attempts import work_in
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.kit.locate import open_kit
from grader.learner.demo_options import RANGES
from grader.learner.demos import Function, Learners, Reference, find_demo, options_of, run_demo
from grader.learner.guidance import questions_answered
from grader.learner.hints import next_hint
from grader.learner.kernel import find_line, is_own_function, live_runner
from grader.learner.pace import Pace
from grader.learner.saved import kernel_names, refresh
from grader.learner.workspace import Upkeep, find_workspace
from grader.reports.terminal import Line, as_text, explanation, points, wrapped
from grader.reports.text import printable
from grader.result import ExerciseResult
from grader.runners.base import Limits, Runner
from grader.runners.processes import start_runner
from grader.runtime.failures import describe
from grader.runtime.libraries import refusal
from grader.submission import Submission

COLOURS = {"green": "#1a8a3c", "red": "#d93f3f", "yellow": "#b36b00", "cyan": "#2a7fd4"}
LOOP_ADVICE = (
    "If it would not have ended, look at the loop around this line: does each turn bring it "
    "closer to its end, on every input? When graded, it would run out of time."
)

_passed: set[Exercise] = set()
_open_kit = cache(open_kit)


@dataclass
class Checked:
    result: ExerciseResult
    html: str

    @property
    def passed(self) -> bool:
        return self.result.status == "passed"

    def __repr__(self) -> str:
        return f"<{self.result.name}: {self.result.status}, {points(self.result)}>"

    def _ipython_display_(self) -> None:
        """It has been shown already, so that every check in a cell is, not only the last."""


class Interrupted(KeyboardInterrupt):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, and still stops Run All."""
        return str(self).split("\n")


@contextmanager
def _advising() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as error:
        lines = ["Interrupted."]
        if own := describe(error, find_line).traceback:
            advice = as_text(wrapped(LOOP_ADVICE))
            lines = ["Interrupted while your code was running:", *map(printable, own), advice]
        raise Interrupted("\n".join(lines)) from None


@_advising()
def check(function: Callable[..., Any], name: str = "", kit: str | Path | None = None) -> Checked:
    """Run an exercise's public checks on this function, and show the result.

    The exercise is found by the function's name, unless `name` gives another.
    """
    lessons, exercise = _exercise_of("check", function, name, kit)
    runner, libraries = live_runner(lessons, {exercise: function})
    [result] = grade(runner.submission, lessons, runner, [exercise]).exercises
    lines = _report(lessons, exercise, result)
    for module in libraries:
        warning = f"This will fail when it is graded, where {refusal(module)}"
        lines += [Line(), *wrapped(warning.replace(" here", ""), colour="yellow")]
    if not lessons.has_reference and (folder := _workspace(lessons)):
        lines += Upkeep(folder, lessons).correction(exercise.lesson)
    _show(lines)
    return Checked(result, _as_html(lines))


@_advising()
def hint(function: Function | str = "", name: str = "", kit: str | Path | None = None) -> None:
    """Show one more hint for this function's exercise each time."""
    if isinstance(function, str):
        if not function:
            _show([Line("For a hint, put the name of a function between the brackets.")])
            return
        name = name or function
        function = cast(Function, kernel_names().get(function, _unwritten))
    lessons, exercise = _exercise_of("hint", function, name, kit)
    runner, _ = live_runner(lessons, {exercise: function})
    folder = _workspace(lessons) or Path.cwd()
    _show(next_hint(folder, runner.submission, lessons, runner, exercise))


@_advising()
def demo(
    lesson: int | str, reference: bool = False, *, kit: str | Path | None = None, **options: Any
) -> None:
    """Run a lesson's demo on your functions, as in `demo(13, prompt="The sky is")`.

    The options are those of `grade demo`: corpus, prompt, temperature, top_p, borrow and so on.
    """
    lessons = _open_kit(Path(kit) if kit else None)
    try:
        id = lessons.lesson_id(str(lesson))
        given = _demo_options(find_demo(lessons, id), options | {"reference": reference})
    except BadInput as error:
        raise ValueError(str(error)) from None
    save, borrowed = given.pop("save", None), given.pop("borrow", "").split()
    try:
        if given.pop("reference"):
            return run_demo(Reference(lessons, id), given, save)
        _refresh(lessons)
        with closing(start_runner(Limits())) as runner:
            run_demo(
                InKernel(lessons, runner, id, Pace(lessons, borrowed, 'borrow="{}"')), given, save
            )
    except BadInput as error:  # unsolved work must not stop Run All
        _show(wrapped(str(error).replace("--reference", "reference=True"), colour="yellow"))


def _demo_options(function: Function, options: dict[str, Any]) -> dict[str, Any]:
    taken = [*options_of(function), "save", "borrow", "reference"]
    for name in sorted(options.keys() - set(taken)):
        raise TypeError(f"This demo has no option {name}. It takes {', '.join(taken)}.")
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if name in RANGES:
            kind, lowest, highest = RANGES[name]
            fits = type(value) in (int, kind) and lowest <= value <= highest
            wanted = f"a {'whole ' * (kind is int)}number from {lowest:g} to {highest:,}"
        elif name == "reference":
            fits, wanted = isinstance(value, bool), "True or False. Give other options by name"
        elif name in ("prompt", "borrow"):
            fits, wanted = isinstance(value, str), "a string"
        else:
            fits, wanted = isinstance(value, str | Path), "a path"
            given[name] = Path(value) if fits else value
        if not fits:
            raise ValueError(f"{name} should be {wanted}.")
    return {"reference": False} | given


class InKernel(Learners):
    """Gives a demo the kernel's functions, and the saved ones where the kernel has none."""

    def __init__(self, kit: Kit, runner: Runner, lesson: str, pace: Pace) -> None:
        folder = _workspace(kit)
        work = work_in(folder).read(kit) if folder else Submission(id="live")
        super().__init__(work, kit, runner, lesson, pace)
        self.live = {name: one for name, one in kernel_names().items() if is_own_function(one)}

    def _unsolved(self, homes: dict[str, str]) -> list[str]:
        here = [x for x in self.kit.order if x.name in self.live and homes.get(x.name) == x.lesson]
        unsolved = super()._unsolved({x: id for x, id in homes.items() if x not in self.live})
        if here := [one for one in here if one not in self.pace.borrowed]:
            runner, _ = live_runner(self.kit, {one: self.live[one.name] for one in here})
            results = grade(runner.submission, self.kit, runner, here, shown=show_none).exercises
            unsolved += [result.name for result in results if not result.score]
        return unsolved

    def _written(self, homes: dict[str, str]) -> dict[str, Function]:
        saved = super()._written({x: id for x, id in homes.items() if x not in self.live})
        self.find_line = find_line
        for one in self.kit.order:
            self.pace.follow(one, self.live.get(one.name))
        return saved | {name: self.live[name] for name in homes if name in self.live}


def _unwritten(*args: object, **kwargs: object) -> None:
    raise NotImplementedError


def _workspace(kit: Kit) -> Path | None:
    with suppress(BadInput):  # a notebook need not be in one
        return find_workspace(kit)
    return None


def _exercise_of(
    caller: str, function: object, name: str, kit: str | Path | None
) -> tuple[Kit, Exercise]:
    """Also bring the saved work that it may use up to date."""
    if not callable(function):
        raise TypeError(
            f"{caller} needs the function itself, as in {caller}(softmax), not its result."
        )
    lessons = _open_kit(Path(kit) if kit else None)
    try:
        exercise = lessons.exercise(name or getattr(function, "__name__", ""))
    except BadInput as error:
        raise ValueError(str(error)) from None
    _refresh(lessons)
    return lessons, exercise


def _refresh(kit: Kit) -> None:
    for problem in refresh(kit):
        _show(wrapped(problem, colour="yellow"))


def _report(kit: Kit, exercise: Exercise, result: ExerciseResult) -> list[Line]:
    if result.status != "passed":
        _passed.discard(exercise)
        return list(explanation(None, result))
    _passed.add(exercise)
    lines = [Line(f"{exercise.name} passes its public checks, {points(result)}.", "green", True)]
    lines += wrapped(result.message, colour="yellow")
    if _passed.issuperset(kit.lesson(exercise.lesson).exercises):
        lines += questions_answered(kit, exercise.lesson)
    return lines


def _as_html(lines: list[Line]) -> str:
    spans = "\n".join(map(_span, lines))
    return f'<pre style="white-space:pre;overflow-x:auto">{spans}</pre>'


def _span(line: Line) -> str:
    style = f"color:{COLOURS[line.colour]};" if line.colour else ""
    style += "font-weight:bold" if line.bold else ""
    text = html.escape(printable(line.text))
    return f'<span style="{style}">{text}</span>' if style else text


def _show(lines: list[Line]) -> None:
    text = as_text(lines)
    if (ipython := sys.modules.get("IPython")) and ipython.get_ipython():
        ipython.display.display({"text/html": _as_html(lines), "text/plain": text}, raw=True)
    else:
        print(text)
