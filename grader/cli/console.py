"""Print for a person."""

import sys
import time
from collections.abc import Iterable

from termcolor import colored

from grader.reports.terminal import Line, wrapped
from grader.reports.text import for_log

REDRAW = 0.1

if sys.platform == "win32":
    from colorama import just_fix_windows_console

    just_fix_windows_console()


def show(lines: Iterable[Line]) -> None:
    print("".join(f"{_painted(line)}\n" for line in lines), end="", flush=True)


def say(text: str) -> None:
    show(wrapped(text))


def with_progress[Item](items: Iterable[Item], total: int, unit: str) -> Iterable[Item]:
    """Show a bar where someone is watching, and keep it out of logs."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # No thread redraws it and no stream is replaced, because a pool forks while it is shown.
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
        transient=True,
    ) as bar:
        task, drawn = bar.add_task(f"{unit.capitalize()}s", total=total), 0.0
        for item in items:
            if is_due := time.monotonic() - drawn > REDRAW:
                drawn = time.monotonic()
            bar.update(task, advance=1, refresh=is_due)
            yield item


def _painted(line: Line) -> str:
    text = for_log(line.text)
    if line.colour or line.bold:
        return colored(text, line.colour, attrs=["bold"] if line.bold else None)
    return text
