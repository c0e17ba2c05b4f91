"""Run one call of a learner's function in their own process, where print and debuggers work."""

import linecache
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from types import FrameType

import numpy as np
from msgspec.structs import replace

from grader.diagnose.show import brief, call_text
from grader.diagnose.wording import failing_call
from grader.grading import shown_failure
from grader.judge.run import Failure, examine
from grader.kit.base import Kit
from grader.kit.declare import Case, Exercise
from grader.learner.compare import in_words, require_lesson, typed_case
from grader.learner.tracing import RESULT, Tracer, holds_arrays, shape_of
from grader.reports import terminal
from grader.reports.terminal import WIDTH, Line, Show, folded, wrapped
from grader.reports.text import one_line
from grader.runners.base import Runner
from grader.runners.here import OpenProgram, load_here
from grader.runtime.messages import Outcome, Start
from grader.runtime.wire import NotPlain, decode
from grader.submission import Submission

OWN_MEGABYTES = 1024  # for Python, the kit and a debugger, besides what the call may use
NO_LIMITS = "That call was stopped in grading. Here it has no time limit, and Ctrl-C stops it."
ONLY_HERE = (
    "It is right here, but failed in grading. Look for something that lasts from one call to the "
    "next, for stray randomness, or for a reliance on the order of a set."
)
LEFT = {"BdbQuit": "You left the debugger.", "KeyboardInterrupt": "You stopped it."}


def debug(
    workspace: Path,
    work: Submission,
    kit: Kit,
    runner: Runner,
    exercise: Exercise,
    typed: str | None,
    trace: bool,
    show: Show,
) -> None:
    """`typed` holds arguments as Python. Without them, it runs the call that `grade` shows."""
    require_lesson(work, exercise)
    failure, reference = None, None
    if typed is not None:
        case, reference = typed_case(typed, kit, runner, exercise)
    else:
        failure = shown_failure(work, kit, runner, exercise)
        cases = kit.check(exercise, failure.index if failure else 0).cases
        case = failure.case if failure and failure.case else cases[0]
        if not failure:
            show([Line("`grade` shows no failing call, so this is the first public one.")])
        elif failure.stopped:
            show(wrapped(NO_LIMITS, colour="yellow"))
    call = call_text(kit, exercise, failure.index if failure else 0, case)
    show([*(Line(line, "cyan") for line in folded(call, WIDTH)), Line()])

    # A debugger finds a breakpoint by the file's whole path.
    modules = {
        name: replace(source, path=(workspace / source.path).as_posix())
        for name, source in work.modules.items()
    }
    program = OpenProgram(Start(modules, kit.exercise_names, {}))
    load_here(program.start, [exercise.lesson], runner, program)
    _limit_memory(OWN_MEGABYTES + runner.limits.megabytes)
    around: AbstractContextManager[object] = nullcontext()
    if trace:
        others = {one.name for one in kit.order} - {exercise.name}
        around = _Trace(program, others, show)
    outcome = program.call_openly(exercise.lesson, exercise.name, case.packed, around)
    has_failed = bool(failure and failure.case)
    ending = [*_ending(exercise, case, outcome, reference, has_failed)]
    inside = f"{workspace.as_posix()}/"
    show([Line(), *(line._replace(text=line.text.replace(inside, "")) for line in ending)])


def _limit_memory(megabytes: int) -> None:
    """A list that grows without end would stall the machine before anyone could press Ctrl-C."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the system's own limit is lower
            _, hard = resource.getrlimit(resource.RLIMIT_DATA)
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 2**20, hard))


def _ending(
    exercise: Exercise, case: Case, outcome: Outcome, reference: Outcome | None, has_failed: bool
) -> Iterator[Line]:
    raised, failure = outcome.raised, examine(exercise, case, outcome)
    has_answer = not (reference and reference.raised)
    shown = failing_call(failure or Failure("", 0, case, outcome, _value(outcome)), "", 0)
    if raised and raised.name in LEFT:
        shown.actual = f"nothing. {LEFT[raised.name]}"
    elif not (shown.actual and has_answer):
        shown.actual = in_words(outcome)
    if reference and not has_answer:
        shown.expected = f"unknown (the reference: {in_words(reference)})"
        shown.where, shown.column = "", None
    if shown.traceback:
        yield from (*(Line(f"    {one_line(line)}") for line in shown.traceback), Line())
    changes = outcome.changed is not None and not exercise.may_change
    is_right = has_answer and not failure and not changes
    if is_right:
        yield from wrapped(ONLY_HERE if has_failed else "It is right on this call.", "    ")
    elif changes:
        yield Line("    It changed an argument, which must be left as it was.", "red")
    for line in terminal.failing_call(replace(shown, traceback=[])):
        if line.text.strip():
            yield line._replace(colour="green") if is_right else line


def _value(outcome: Outcome) -> object:
    try:
        return decode(outcome.value)
    except NotPlain:
        return None


class _Trace(Tracer):
    """Shows the exercise and its helpers, each line before it runs and its values after."""

    def __init__(self, program: OpenProgram, others: set[str], show: Show) -> None:
        self._program, self._others, self._show, self._is_skipping = program, others, show, False
        super().__init__(self._is_own, _described)

    def _is_own(self, frame: FrameType) -> bool:
        code = frame.f_code
        return code.co_filename in self._program.lines and code.co_name not in self._others

    def begins(self, frame: FrameType, lines: range) -> None:
        texts = ((n, linecache.getline(frame.f_code.co_filename, n).rstrip()) for n in lines)
        self._show([Line(f"{number:4}  {one_line(text)}", "cyan") for number, text in texts])
        self._is_skipping = False

    def ran(self, frame: FrameType, line: int, values: dict[str, str]) -> None:
        for name, text in values.items():
            what = f"{frame.f_code.co_name} {RESULT}" if name == RESULT else f"{name} ="
            self._show([Line(f"{'':14}{what} {one_line(text)}")])

    def skips(self) -> None:
        if not self._is_skipping:
            self._show([Line("      ... further rounds are left out", "yellow")])
        self._is_skipping = True


def _described(value: object) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if callable(value):
        return "a function"
    try:
        if isinstance(value, np.ndarray):
            return f"{shape_of(value)} {brief(value.tolist(), 4, 36)}"
        if holds_arrays(value):
            return shape_of(value)
        text = repr(value)
    except Exception:  # an object of the learner's may be half made
        return type(value).__name__
    return text if len(text) <= 54 else f"{text[:24]} ... {text[-14:]}, {shape_of(value)}"
