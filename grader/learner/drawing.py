"""A demo as HTML, for the web page."""

import re
from contextlib import redirect_stdout
from html import escape
from io import StringIO
from typing import Any

from rich.console import Console

from grader.errors import BadInput, GraderFault
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.learner.demos import CONSOLE, RECORDED, Function, Learners, Reference, draw, find_demo
from grader.learner.pace import Pace
from grader.learner.replies import RESET
from grader.reports.text import printable
from grader.runners.base import Runner
from grader.runners.browser import BrowserRunner
from grader.submission import Submission

RUNNING, SECONDS = "the demo", 120
LOCALLY = "download your work, and run `grade demo {}` in a workspace on your computer."
ENDED = {
    "slow": f"The demo was stopped after {SECONDS} seconds. One of your functions may be very "
    "slow, or never end, on its input. Look for a loop that does more than it must.",
    "stack": "The demo went deeper than this browser's stack allows. Your code may be right.",
    "crash": "The demo ended Python, perhaps by using too much memory. Your work is safe.",
}


class Page(Console):
    """Collects HTML: an object's own, a paragraph for a line of prose, or what rich would print."""

    is_page = True

    def __init__(self) -> None:
        self.printed = StringIO()
        self._parts: list[str] = []
        super().__init__(
            file=self.printed,
            color_system=None,
            force_jupyter=False,
            force_terminal=False,
            **CONSOLE,
        )

    def print(self, *objects: Any, **options: Any) -> None:
        if any(hasattr(one, "_repr_html_") for one in objects):
            for one in objects:
                self._add(one._repr_html_()) if hasattr(one, "_repr_html_") else self.print(one)
        elif self._is_prose(objects, options.get("end", "\n")):
            self._add(f"<p>{_text(objects[0].strip())}</p>")
        else:
            super().print(*objects, **options)

    def html(self) -> str:
        self._add("")
        return "\n".join(filter(None, self._parts)) + "\n"

    def _is_prose(self, objects: tuple[Any, ...], end: str) -> bool:
        """A whole line, with nothing in it that was lined up by spaces."""
        is_whole = end == "\n" and self.printed.getvalue()[-1:] in ("", "\n")
        text = objects[0] if len(objects) == 1 and isinstance(objects[0], str) else ""
        return is_whole and bool(re.fullmatch(r"\n*\S+( \S+)*\n*", text))

    def _add(self, html: str) -> None:
        if (text := self.printed.getvalue().strip("\n")).strip():
            self._parts.append(f"<pre>{_text(text)}</pre>")
        self.printed.seek(0)
        self.printed.truncate()
        self._parts.append(html)


class Unwatched(Pace):
    """A browser has no thread to watch the pace with."""

    def __enter__(self) -> None:
        pass

    def follow(self, exercise: Exercise, function: object) -> None:
        pass


class OnPage(Learners):
    """The learner's functions, under a time limit."""

    OURS = " Or run it on the reference."
    RESET = RESET

    def __init__(self, work: Submission, kit: Kit, runner: Runner, lesson: str) -> None:
        super().__init__(work, kit, runner, lesson, Unwatched(kit, ()))

    def _own(self, homes: dict[str, str]) -> dict[str, Function]:
        functions = super()._own(homes)
        _set_alarm(self._runner, SECONDS)  # only now, since checking them sets alarms of its own
        return functions


def demo_page(work: Submission, kit: Kit, runner: Runner, lesson: str, reference: bool) -> str:
    if (recording := kit.root / RECORDED / f"{lesson}.html").is_file():
        note = (
            "This demo needs more than a browser can load, so these results were recorded, with "
            f"the reference's code. To see them from your own, {LOCALLY.format(lesson)}"
        )
        note = re.sub("`(.*)`", r"<code>\1</code>", escape(note))
        return f'<p class="note recorded">{note}</p>\n{recording.read_text("utf-8")}'
    if isinstance(runner, BrowserRunner) and (why := runner.ended.get(RUNNING)):
        raise BadInput(ENDED.get(why, ENDED["crash"]))
    try:
        return drawn(Reference(kit, lesson) if reference else OnPage(work, kit, runner, lesson))
    except (GraderFault, ImportError) as error:
        if isinstance(lacking := error.__cause__ or error, ModuleNotFoundError):
            cause = f"This demo needs {lacking.name}, which this page lacks."
            raise BadInput(f"{cause} To see it, {LOCALLY.format(lesson)}") from error
        raise
    finally:
        _set_alarm(runner, 0)


def drawn(functions: Reference) -> str:
    page = Page()
    with redirect_stdout(page.printed):
        draw(find_demo(functions.kit, functions.lesson), functions, {}, page)
    return page.html()


def _set_alarm(runner: Runner, seconds: float) -> None:
    if isinstance(runner, BrowserRunner):
        runner.set_alarm(RUNNING if seconds else "", seconds)


def _text(text: str) -> str:
    return escape("\n".join(printable(line.rstrip()) for line in text.split("\n")))
