"""Call a function on packed arguments and record all that it did."""

from __future__ import annotations

import decimal
import io
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count, groupby
from traceback import walk_tb
from types import FrameType
from typing import Any, NamedTuple, NoReturn

import numpy as np

from grader.runtime.arguments import Arguments
from grader.runtime.messages import Outcome, Raised, clip
from grader.runtime.wire import NotPlain, encode

# After one of these, the remaining cases would only repeat it, and slowly.
FINAL = {"MemoryError", "RecursionError"}
_STREAMS_IN_USE = threading.RLock()  # on a cluster, several judges are threads of one process
FindLine = Callable[[str, int], tuple[str, str] | None]
"""Gives the place and the text of a line, if the learner wrote it."""
ADVICE: dict[type[BaseException], str] = {
    RecursionError: "A function kept calling itself. Does it have a case where it stops?",
    MemoryError: "It needed more memory than is allowed (--memory-limit). Is something growing "
    "without end?",
    SystemExit: "It ended the program. A pass needs a returned value.",
    EOFError: "It asked for typed input, and nobody is there to type it.",
}
NO_ACCESS = "Graded code cannot use files, the network or other programs."


class Printed(io.RawIOBase):
    """Keeps the beginning of what is printed."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.kept = b""
        self.stream = io.TextIOWrapper(
            io.BufferedWriter(self), "utf-8", errors="replace", newline="\n"
        )

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept += bytes(data[: max(0, 4 * self.limit + 1 - len(self.kept))])
        return len(data)

    def take(self) -> str:
        try:  # noqa: SIM105 (this runs for every case, and suppress() is slow)
            self.stream.flush()
        except ValueError:
            pass  # the learner's code closed it
        if not self.kept:
            return ""
        text, self.kept = self.kept.decode(errors="replace"), b""
        return text if len(text) <= self.limit else text[: self.limit] + "..."


class Modes(NamedTuple):
    """What a module may set for the whole of Python. It holds for that module's functions."""

    numpy_errors: dict[str, Any]
    warning_filters: list[Any]
    recursion_limit: int
    print_options: dict[str, Any]
    decimal_digits: int
    decimal_rounding: str

    @staticmethod
    def now() -> Modes:
        return Modes(
            dict(np.geterr()),
            list(warnings.filters),
            sys.getrecursionlimit(),
            dict(np.get_printoptions()),
            decimal.getcontext().prec,
            decimal.getcontext().rounding,
        )

    def apply(self) -> None:
        np.seterr(**self.numpy_errors)
        warnings.resetwarnings()
        warnings.filters[:] = self.warning_filters  # type: ignore[index]
        sys.setrecursionlimit(self.recursion_limit)
        np.set_printoptions(**self.print_options)
        decimal.getcontext().prec = self.decimal_digits
        decimal.getcontext().rounding = self.decimal_rounding


# As Python starts, but with room for a right answer that recurses once per step.
PLAIN = Modes.now()._replace(
    numpy_errors={"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"},
    warning_filters=[],
    recursion_limit=6000,
)


@contextmanager
def isolated(output: int = 0, modes: Modes = PLAIN) -> Iterator[Printed]:
    """Run code with no input and its printing kept, and undo what it sets."""
    printed = Printed(output)
    with _STREAMS_IN_USE:
        before = sys.stdin, sys.stdout, sys.stderr, warnings.showwarning, Modes.now()
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), printed.stream, printed.stream
        warnings.showwarning = lambda *args, **kwargs: None
        modes.apply()
        try:
            yield printed
        finally:
            sys.stdin, sys.stdout, sys.stderr, warnings.showwarning, modes = before
            modes.apply()


def nowhere(file: str, number: int) -> None:
    """Finds no line of a learner's, for code that is not theirs."""


def run_cases(
    function: object,
    cases: list[bytes],
    find_line: FindLine = nowhere,
    output: int = 0,
    max_lines: int | None = None,
    modes: Modes = PLAIN,
    interruptible: bool = True,
) -> list[Outcome]:
    """`interruptible` lets Ctrl-C through. In a worker, only the learner's code can raise it."""
    if function is None:
        return [Outcome(raised=Raised("missing"))] * len(cases)
    if not callable(function):
        message = "The file gives its name to something that is not a function."
        return [Outcome(raised=Raised("unusable", message=message))] * len(cases)
    outcomes: list[Outcome] = []
    with isolated(output, modes) as printed:
        for packed in cases:
            arguments = Arguments(packed)
            try:
                value = encode(_call(function, arguments, find_line, max_lines))
                outcome = Outcome(value, None, printed.take(), arguments.first_changed())
            except NotPlain as error:
                outcome = Outcome(raised=Raised("unusable", message=f"Its result is {error}."))
            except BaseException as error:
                if interruptible and isinstance(error, KeyboardInterrupt):
                    raise
                outcome = Outcome(raised=describe(error, find_line), printed=printed.take())
            outcomes.append(outcome)
            if outcome.raised and outcome.raised.name in FINAL:
                break
    return outcomes + outcomes[-1:] * (len(cases) - len(outcomes))


def _call(
    function: Callable[..., Any], arguments: Arguments, find_line: FindLine, max_lines: int | None
) -> Any:
    if max_lines is None:
        return function(*arguments.args, **arguments.kwargs)

    def enter(frame: FrameType, *_: Any) -> Any:
        lines = count()  # for each call apart, so that the one that loops is the one stopped

        def step(*_: Any) -> Any:
            if next(lines) > max_lines:
                raise Looping
            return step

        return step if find_line(frame.f_code.co_filename, 1) else None

    sys.settrace(enter)
    try:
        return function(*arguments.args, **arguments.kwargs)
    finally:
        sys.settrace(None)


class Unusable(BaseException):
    """Something was used that failed to load. `except Exception` must not hide why."""

    def __init__(self, cause: Raised) -> None:
        self.cause = cause


class Looping(BaseException):
    """A call has run as many lines as it was given."""


class Lost:
    """Takes the place of a function or import that failed to load, so only its users fail."""

    def __init__(self, cause: Raised) -> None:
        self._cause = cause

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise Unusable(self._cause)

    def __getattr__(self, name: str) -> NoReturn:
        raise Unusable(self._cause)


def describe(error: BaseException, find_line: FindLine) -> Raised:
    frames = [
        (frame.f_code.co_name, *found)
        for frame, number in walk_tb(error.__traceback__)
        if (found := find_line(frame.f_code.co_filename, number or 0))
    ]
    lines = [
        clip(line, 200)
        for (function, place, text), _ in list(groupby(frames))[-4:]
        for line in (f"{place}, in {function}", f"    {text.strip()}")
    ]
    if isinstance(error, Unusable):
        cause = error.cause
        return Raised(cause.kind, cause.name, cause.message, (lines + cause.traceback)[-12:])
    if isinstance(error, Looping):
        return Raised("looping", traceback=lines)
    if isinstance(error, NotImplementedError) and frames:
        return Raised("todo", clip(frames[-1][0]), traceback=lines)
    return Raised("exception", clip(type(error).__name__, 80), _words(error), lines)


def _words(error: BaseException) -> str:
    for kind, advice in ADVICE.items():
        if isinstance(error, kind):
            return advice
    try:
        text = str(error)[:1000]
    except BaseException:
        text = ""
    # An address differs from run to run, and the same work must give the same record.
    text = clip(re.sub(r" at 0x[0-9a-fA-F]+", "", text), 300)
    return f"{text}. {NO_ACCESS}" if isinstance(error, OSError) else text
