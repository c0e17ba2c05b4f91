"""Describe an exception in plain words, with the learner's own lines only."""

import re
from collections.abc import Callable
from itertools import groupby, islice
from traceback import walk_tb
from types import TracebackType
from typing import Any, NoReturn

from grader.runtime.messages import Raised, Spot, clip, spot

FindLine = Callable[[str, int], tuple[str, str] | None]
"""Gives the place and the text of a line, if the learner wrote it."""
ADVICE: dict[type[BaseException], str] = {
    RecursionError: "A function kept calling itself. Does it have a case where it stops?",
    MemoryError: "It needed more memory than is allowed. Is something growing without end?",
    SystemExit: "It ended the program. A pass needs a returned value.",
    EOFError: "It asked for typed input, and nobody is there to type it.",
}
NO_ACCESS = "Graded code cannot use files, the network or other programs."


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
        return Raised(
            cause.kind, cause.name, cause.message, (lines + cause.traceback)[-12:], cause.spot
        )
    where = spot_of(last) if (last := last_own_frame(error, find_line)) else None
    if isinstance(error, Looping):
        return Raised("looping", traceback=lines, spot=where)
    if isinstance(error, NotImplementedError) and frames:
        return Raised("todo", clip(frames[-1][0]), traceback=lines)
    return Raised("exception", clip(type(error).__name__, 80), _words(error), lines, where)


def let_go(error: BaseException) -> None:
    """Free a traceback link by link. In one go, a deep one overflows a browser's stack."""
    links, link = [], error.__traceback__
    while link:
        links.append(link)
        link.tb_next, link = None, link.tb_next
    while links:
        links.pop()


def last_own_frame(error: BaseException, find_line: FindLine) -> TracebackType | None:
    last, traceback = None, error.__traceback__
    while traceback:
        if find_line(traceback.tb_frame.f_code.co_filename, 1):
            last = traceback
        traceback = traceback.tb_next
    return last


def spot_of(last: TracebackType) -> Spot:
    code = last.tb_frame.f_code
    first_line, last_line, start, end = next(islice(code.co_positions(), last.tb_lasti // 2, None))
    return spot(
        code.co_filename, last.tb_lineno or 1, start, end if first_line == last_line else None
    )


def _words(error: BaseException) -> str:
    for kind, advice in ADVICE.items():
        if isinstance(error, kind):
            return advice
    try:
        text = str(error)[:1000]
    except BaseException:
        text = ""
    text = clip(without_addresses(text), 300)
    return f"{text}. {NO_ACCESS}" if isinstance(error, OSError) else text


def without_addresses(text: str) -> str:
    """An address differs from run to run, and the same work must give the same record."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)
