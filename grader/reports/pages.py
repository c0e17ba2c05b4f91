"""Results as HTML: the class report, a quiz, and what all pages share."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from grader.reports import insights
from grader.reports.summary import headline
from grader.reports.terminal import UNTRIED
from grader.reports.text import printable
from grader.result import (
    ExerciseResult,
    LearnerResult,
    Results,
)

if TYPE_CHECKING:
    from jinja2 import Environment, Template

TEMPLATES = Path(__file__).with_name("templates")
GENERATOR = Markup('<meta name="generator" content="lmkata">')


def quiz_files(quiz: object, code: str) -> list[str]:
    """The sheets to print, and their key."""
    return [template(name).render(quiz=quiz, code=code) for name in ("quiz.html", "quiz_key.html")]


def overview_page(results: Results, pages: dict[str, str]) -> str:
    """`pages` names each learner's feedback page."""
    script = (TEMPLATES / "report.js").read_text("utf-8")
    return (
        _templates()
        .get_template("report.html")
        .render(
            title="Class report",
            script=Markup(script),
            script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            results=results,
            pages=pages,
            names={one.id: one.name for one in results.learners},
            varies=len({one.max_score for one in results.learners}) > 1,
            headline=headline(results),
            insights=insights,
            squares=_squares,
        )
    )


def _squares(learner: LearnerResult) -> Markup:
    """A large class has a quarter of a million, which is too many for a template's loop."""
    lessons = ("".join(map(_square, lesson.exercises)) for lesson in learner.lessons)
    return Markup(f"<span>{'</span><span>'.join(lessons)}</span>")


def _square(exercise: ExerciseResult) -> str:
    title = "" if exercise.score is None else f" title={exercise.score:d}"
    return f"<i class={shade(exercise)}{title}></i>"


def shade(exercise: ExerciseResult) -> str:
    """Its class in the style sheet: excused, ungraded, passed, half, to do or failed."""
    if exercise.status == "excused":
        return "e"
    if exercise.score is None:
        return "u"
    if exercise.score:
        return "p" if exercise.score >= exercise.max_score else "h"
    if exercise.status in UNTRIED:
        return "t"
    return "p" if exercise.status == "passed" else "f"


@cache
def style_sheet(name: str) -> Markup:
    return Markup((TEMPLATES / name).read_text("utf-8"))


def template(name: str) -> Template:
    return _templates().get_template(name)


@cache
def _templates() -> Environment:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        auto_reload=False,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    templates.globals |= {"generator": GENERATOR, "css": style_sheet}
    return templates
