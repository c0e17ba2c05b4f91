"""Call a function on packed arguments and record all that it did."""

import decimal
import io
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from grader.runtime.arguments import Arguments
from grader.runtime.failures import FindLine, describe, let_go
from grader.runtime.messages import Outcome, Probe, Raised
from grader.runtime.probes import run_probe
from grader.runtime.wire import NotPlain, encode

# After one of these, the remaining cases would only repeat it, and slowly.
FINAL = {"MemoryError", "RecursionError"}
_STREAMS_IN_USE = threading.RLock()  # on a cluster, several judges are threads of one process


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
        if np.get_printoptions() != self.print_options:  # setting them is slow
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
    probe: Probe | None = None,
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
                if probe:
                    value = run_probe(probe, function, packed, find_line)
                else:
                    value = encode(function(*arguments.args, **arguments.kwargs))
                changed = arguments.first_changed()
                is_inner = changed is not None and arguments.only_inner_changed()
                outcome = Outcome(value, None, printed.take(), changed, is_inner)
            except NotPlain as error:
                outcome = Outcome(raised=Raised("unusable", message=f"Its result is {error}."))
            except BaseException as error:
                if interruptible and isinstance(error, KeyboardInterrupt):
                    raise
                outcome = Outcome(raised=describe(error, find_line), printed=printed.take())
                let_go(error)
            outcomes.append(outcome)
            if outcome.raised and outcome.raised.name in FINAL:
                break
    return outcomes + outcomes[-1:] * (len(cases) - len(outcomes))
