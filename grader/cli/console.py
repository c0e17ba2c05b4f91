"""Print for a person."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from termcolor import colored

from grader.reports.terminal import Line, wrapped
from grader.reports.text import for_log

Item = TypeVar("Item")

if sys.platform == "win32":
    from colorama import just_fix_windows_console

    just_fix_windows_console()


def show(lines: Iterable[Line]) -> None:
    print("\n".join(map(_painted, lines)), flush=True)


def say(text: str) -> None:
    show(wrapped(text))


def with_progress(items: Iterable[Item], total: int, unit: str) -> Iterable[Item]:
    """Show a bar where someone is watching, and keep it out of logs."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, because a pool forks after this
    return tqdm(items, total=total, unit=unit, leave=False)


def _painted(line: Line) -> str:
    text = for_log(line.text)
    if line.colour or line.bold:
        return colored(text, line.colour, attrs=["bold"] if line.bold else None)
    return text
