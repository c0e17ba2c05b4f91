"""Results as HTML: each learner's two pages, the class report and a notebook's output."""

from __future__ import annotations

import base64
import hashlib
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from markupsafe import Markup, escape

from grader.reports import insights, terminal
from grader.reports.listings import Listing
from grader.reports.summary import headline
from grader.reports.terminal import UNTRIED
from grader.reports.text import printable
from grader.result import (
    ExerciseResult,
    FailingCall,
    LearnerResult,
    LessonResult,
    Results,
    Withheld,
)

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).with_name("templates")
GENERATOR = Markup('<meta name="generator" content="lmkata">')
# Legible on white and on the dark themes of Jupyter and Colab alike.
LOOKS = b"<!--looks-->"
"""It stands before and after the reasons for a look, on an instructor's page."""


class AttemptRow(NamedTuple):
    owner: str
    name: str
    """These two are its folders in handins/."""
    time: str
    late: bool
    counts: bool
    files: list[tuple[str, str]]
    """Each one's name there, and what the learner called it."""
    unread: list[str]


def feedback_page(learner: LearnerResult, code: dict[str, list[Listing]]) -> str:
    title = f"Feedback for {learner.name or learner.id}"
    return (
        _templates().get_template("feedback.html").render(title=title, learner=learner, code=code)
    )


def instructor_page(
    learner: LearnerResult,
    code: dict[str, list[Listing]],
    withheld: dict[str, Withheld],
    attempts: list[AttemptRow],
    page: str,
) -> str:
    from grader.reports.tables import adjustment_row

    latest = next((one.name for one in reversed(attempts) if one.counts), "")
    return (
        _templates()
        .get_template("instructor.html")
        .render(
            title=f"{learner.name} ({learner.id})" if learner.name else learner.id,
            learner=learner,
            code=code,
            withheld=withheld,
            attempts=attempts,
            page=page,
            row=lambda exercise, value: adjustment_row(learner.id, exercise, value, latest),
        )
    )


def quiz_files(quiz: object, code: str) -> list[str]:
    """The sheets to print, and their key."""
    templates = map(_templates().get_template, ("quiz.html", "quiz_key.html"))
    return [one.render(quiz=quiz, code=code) for one in templates]


def looks_section(reasons: list[str]) -> bytes:
    if not reasons:
        return b""
    items = "".join(f"<li>{_text(why)}" for why in reasons)
    return f'<section class="look"><h2>Needs a look</h2><ul>{items}</ul></section>'.encode()


def _text(text: str) -> str:
    return str(escape(printable(text)))


def _numbered(listing: Listing) -> Markup:
    """The numbers are drawn by the style sheet, so that copying the code leaves them behind."""
    texts = _text("\n".join(text for _, text in listing.lines)).split("\n")
    rows, last = [], 0
    for (number, _), text in zip(listing.lines, texts):
        tag = "mark" if number == listing.suspect else "span"
        gap = '<span data-n="⋮"></span>' if 0 < last < number - 1 else ""
        rows.append(f'{gap}<{tag} data-n="{number}">{text}\n</{tag}>')
        last = number
    return Markup("".join(rows))


@lru_cache(maxsize=512)  # each is on two pages, and many recur throughout a class
def _call(packed: bytes) -> Markup:
    call = msgspec.msgpack.decode(packed, type=FailingCall)
    return Markup(_templates().get_template("call.html").render(call=call))


def _lesson_row(lesson: LessonResult) -> Markup:
    exercises = tuple(
        (x.name, x.status, _shade(x), terminal.is_explained(x)) for x in lesson.exercises
    )
    score = terminal.points(lesson) if lesson.max_score else ""
    return _cached_row(lesson.id, lesson.file, score, exercises)


@lru_cache(maxsize=2048)  # most rows recur throughout a class
def _cached_row(*data: object) -> Markup:
    return Markup(_templates().get_template("lesson.html").render(lesson=data))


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
    return f"<i class={_shade(exercise)}{title}></i>"


def _shade(exercise: ExerciseResult) -> str:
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
    templates.globals |= {
        "generator": GENERATOR,
        "looks": Markup(LOOKS.decode() * 2),
        "css": cache(lambda name: Markup((TEMPLATES / name).read_text("utf-8"))),
        "statuses": terminal.STATUSES,
    }
    templates.filters |= {
        "points": terminal.points,
        "verdict": terminal.verdict,
        "remedy": terminal.remedy,
        "notes": terminal.note_texts,
        "call": lambda call: _call(msgspec.msgpack.encode(call)),
        "numbered": _numbered,
        "lesson_row": _lesson_row,
        "shade": _shade,
        "explained": _explained,
        "not_attempted": _not_attempted,
    }
    return templates


def _explained(learner: LearnerResult) -> list[tuple[str, ExerciseResult, list[str]]]:
    """Exercises that were left ungraded for one reason are told of once, with the others' names."""
    found: dict[object, tuple[str, ExerciseResult, list[str]]] = {}
    for lesson in learner.lessons:
        for one in filter(terminal.is_explained, lesson.exercises):
            key = f"{lesson.id}.{one.name}"
            alike = (
                (lesson.id, one.message) if one.status == "ungraded" and not one.question else key
            )
            found.setdefault(alike, (key, one, []))[2].append(one.name)
    return [*found.values()]


def _not_attempted(learner: LearnerResult) -> list[str]:
    found = []
    for lesson in learner.lessons:
        left = [x for x in lesson.exercises if x.status in UNTRIED and not terminal.is_explained(x)]
        if left and lesson.file:
            names = (x.name + f" ({x.message.rstrip('.')})" * _is_news(x) for x in left)
            found.append(f"{lesson.id}: {', '.join(names)}")
        elif left:
            found.append(f"{lesson.id}: no file was found for it")
    return found


def _is_news(exercise: ExerciseResult) -> bool:
    return exercise.status == "missing" and bool(exercise.message)
