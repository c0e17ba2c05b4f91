"""A learner's two pages. The instructor's holds all of the feedback, and more."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from grader.reports import terminal
from grader.reports.listings import Listing
from grader.reports.pages import shade, style_sheet, template
from grader.reports.tables import adjustment_row
from grader.reports.terminal import UNTRIED
from grader.reports.text import printable
from grader.result import ExerciseResult, LearnerResult, LessonResult, Withheld

# Text is escaped, so none of it can look like these.
BETWEEN = "<!--next page-->"
STYLE = "<!--style-->"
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


class Card(NamedTuple):
    """The parts of one exercise's box, which are rendered once for both pages."""

    key: str
    exercise: ExerciseResult
    names: list[str]
    heading: Markup
    account: Markup
    code: Markup


def both_pages(
    learner: LearnerResult,
    code: dict[str, list[Listing]],
    withheld: dict[str, Withheld],
    attempts: list[AttemptRow],
    file_name: str,
    groups: Mapping[str, tuple[str, str]] = {},
) -> str:
    """In one text for the cache, which `separated` takes apart. `groups` is a dossier's."""
    parts: Any = template("parts.html").module
    cards = [
        Card(
            key,
            one,
            names,
            parts.heading(names, terminal.verdict(one), shade(one)),
            parts.account(one),
            _code(code.get(key, [])),
        )
        for key, one, names in _explained(learner)
    ]
    lists = {
        "Adjustments": [*map(str, learner.adjustments)],
        "Notes": terminal.note_texts(learner),
        "Not attempted": _not_attempted(learner),
    }
    rows = Markup("".join(map(_lesson_row, learner.lessons)))
    shared = {
        "learner": learner,
        "score": parts.score(learner),
        "summary": parts.summary(rows, lists, cards),
        "cards": cards,
    }
    feedback = template("feedback.html").render(
        shared,
        title=f"Feedback for {learner.name or learner.id}",
        status=terminal.STATUSES.get(learner.status, ""),
    )
    latest = next((one.name for one in reversed(attempts) if one.counts), "")

    def rows_to_paste(part: str, value: int | str) -> list[tuple[str, str]]:
        """Each with whose marks it changes. A group's comes first, as the work is theirs."""
        own = adjustment_row(learner.id, part, value, latest)
        group, attempt = groups.get(part.partition(".")[0], ("", ""))
        if not group:
            return [("", own)]
        who = group if " " in group else f"group {group}"  # one word could be a learner's id
        return [
            (f"For every member of {group}:", adjustment_row(who, part, value, attempt)),
            (f"For {learner.id} alone:", own),
        ]

    instructors = template("instructor.html").render(
        shared,
        title=f"{learner.name} ({learner.id})" if learner.name else learner.id,
        withheld=withheld,
        attempts=attempts,
        file_name=file_name,
        looks=Markup(LOOKS.decode() * 2),
        failing_call=parts.failing_call,
        remedy=terminal.remedy,
        rows_to_paste=rows_to_paste,
    )
    return feedback + BETWEEN + instructors


def separated(pages: bytes) -> list[bytes]:
    """The style sheet is added last, or it would be most of what the cache holds."""
    style = "".join(map(style_sheet, ("page.css", "learner.css")))
    return pages.replace(STYLE.encode(), style.encode()).split(BETWEEN.encode())


def looks_section(reasons: list[str]) -> bytes:
    if not reasons:
        return b""
    items = "".join(f"<li>{_text(why)}" for why in reasons)
    return f'<section class="look"><h2>Needs a look</h2><ul>{items}</ul></section>'.encode()


def _text(text: str) -> str:
    return str(escape(printable(text)))


def _code(listings: list[Listing]) -> Markup:
    parts = []
    for one in listings:
        look = f": look at line {one.suspect}" if one.suspect else ""
        parts.append(f'<h4>{_text(one.place)}{look}</h4><pre class="code">{_numbered(one)}</pre>')
    return Markup(f"<section>{''.join(parts)}</section>" if parts else "")


def _numbered(listing: Listing) -> str:
    """The numbers are drawn by the style sheet, so that copying the code leaves them behind."""
    texts = _text("\n".join(text for _, text in listing.lines)).split("\n")
    rows, last = [], 0
    for (number, _), text in zip(listing.lines, texts):
        tag = "mark" if number == listing.suspect else "span"
        gap = '<span data-n="⋮"></span>' if 0 < last < number - 1 else ""
        rows.append(f'{gap}<{tag} data-n="{number}">{text}\n</{tag}>')
        last = number
    return "".join(rows)


def _lesson_row(lesson: LessonResult) -> Markup:
    exercises = tuple(
        (x.name, x.status, shade(x), terminal.is_explained(x)) for x in lesson.exercises
    )
    score = terminal.points(lesson) if lesson.max_score else ""
    return _cached_row(lesson.id, lesson.file, score, exercises)


@lru_cache(maxsize=2048)  # most rows recur throughout a class
def _cached_row(*data: object) -> Markup:
    return Markup(template("lesson.html").render(lesson=data))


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
