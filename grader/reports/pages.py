"""Results as HTML: a learner's feedback, the class report and a notebook's output."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from grader.reports import insights
from grader.reports.summary import headline
from grader.reports.terminal import Line, feedback_lines
from grader.reports.text import printable
from grader.result import ExerciseResult, LearnerResult, Results

if TYPE_CHECKING:
    from jinja2 import Template

TEMPLATES = Path(__file__).with_name("templates")
GENERATOR = Markup('<meta name="generator" content="lmkata">')
# Legible on white and on the dark themes of Jupyter and Colab alike.
COLOURS = {"green": "#1a8a3c", "red": "#d93f3f", "yellow": "#b36b00", "cyan": "#2a7fd4"}


def lines_as_html(lines: Iterable[Line]) -> Markup:
    """Markup escapes as a template does, and spares `check(f)` the wait for Jinja2 to load."""
    spans = "\n".join(map(_span, lines))
    return Markup(f'<pre style="white-space:pre;overflow-x:auto">{spans}</pre>')


@lru_cache(maxsize=4096)  # most lines recur throughout a class
def _span(line: Line) -> str:
    style = f"color:{COLOURS[line.colour]};" if line.colour else ""
    style += "font-weight:bold" if line.bold else ""
    text = escape(printable(line.text))
    return f'<span style="{style}">{text!s}</span>' if style else text


def feedback_page(learner: LearnerResult) -> str:
    title = f"Feedback for {learner.name or learner.id}"
    return _template("page.html").render(title=title, body=lines_as_html(feedback_lines(learner)))


def overview_page(results: Results, pages: dict[str, str]) -> str:
    """`pages` names each learner's feedback page."""
    script = (TEMPLATES / "report.js").read_text("utf-8")
    return _template("report.html").render(
        title="Class report",
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        results=results,
        pages=pages,
        headline=headline(results),
        insights=insights,
        squares=_squares,
    )


def _squares(learner: LearnerResult) -> Markup:
    """A large class has a quarter of a million, which is too many for a template's loop."""
    lessons = ("".join(map(_square, lesson.exercises)) for lesson in learner.lessons)
    return Markup(f"<span>{'</span><span>'.join(lessons)}</span>")


def _square(exercise: ExerciseResult) -> str:
    if exercise.score is None:
        return "<i class=u></i>"
    if exercise.score:
        code = "p" if exercise.score == exercise.max_score else "h"
    else:
        code = "t" if exercise.status in ("todo", "missing") else "f"
    return f"<i class={code} title={exercise.score:d}></i>"


@cache
def _template(name: str) -> Template:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    templates.globals["generator"] = GENERATOR
    return templates.get_template(name)
