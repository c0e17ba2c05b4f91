"""report.html: the class at a glance."""

from collections.abc import Iterable, Sequence
from importlib.resources import files

from grader.reports import insights
from grader.reports.markup import as_html, page
from grader.reports.summary import headline
from grader.result import ExerciseResult, LearnerResult, Results

KEY = {"p": "full marks", "h": "part marks", "f": "failed", "t": "not attempted", "u": "ungraded"}
SHOWN_AT_FIRST = 15


def overview_page(results: Results, pages: dict[str, str]) -> str:
    def link(id: str) -> str:
        return f'<a href="feedback/{pages[id]}">{as_html(id)}</a>'

    looks = [(link(id), as_html(why)) for id, why in insights.needing_a_look(results)]
    adjusted = [(link(one.id), as_html(a)) for one in results.learners for a in one.adjustments]
    hardest = [
        (as_html(name), f"{share:.0%}", f"{passed} of {graded}")
        for name, share, passed, graded in insights.hardest(results)
    ]
    mistakes = [[*map(as_html, one)] for one in insights.common_mistakes(results)]
    key = " ".join(f'<i class="{code}"></i> {words}' for code, words in KEY.items())
    rows = (_row(learner, link(learner.id)) for learner in results.learners)
    body = [
        f"<p>{as_html(headline(results))}</p>",
        f"<h2>Scores</h2>{_histogram(insights.distribution(results))}",
        _section("Needing a look", ["Learner", "Why"], looks),
        _section("Hardest exercises", ["Exercise", "Points earned", "Passed"], hardest),
        _section("Common mistakes", ["Exercise", "Mistake", "Explanation", "Learners"], mistakes),
        _section("Adjustments", ["Learner", "Change"], adjusted),
        f'<h2>Learners</h2><p class="key">{key}. Click a heading or an exercise to sort.</p>',
        f'<table id="learners">{_head(results.learners[0])}<tbody>{"".join(rows)}</table>',
    ]
    style, script = (
        files(__package__).joinpath(name).read_text("utf-8")
        for name in ("overview.css", "overview.js")
    )
    return page("Class report", style, "\n".join(body), script)


def _histogram(counts: list[int]) -> str:
    step, tallest = 100 // len(counts), max(*counts, 1)
    bars = (
        f'<div>{count}<b style="height:{100 * count / tallest:.0f}px"></b>{step * band}%+</div>'
        for band, count in enumerate(counts)
    )
    return f'<div class="histogram">{"".join(bars)}</div>'


def _section(title: str, headings: list[str], rows: Sequence[Iterable[str]]) -> str:
    """The cells are HTML already."""
    if not rows:
        return ""
    head = "".join(f"<th><button>{heading}</button>" for heading in headings)
    body = "".join("<tr><td>" + "<td>".join(row) for row in rows)
    table = f"<table><thead><tr>{head}<tbody>{body}</table>"
    if len(rows) > SHOWN_AT_FIRST:
        table = f'<div class="long">{table}</div>'
    return f"<h2>{title} ({len(rows)})</h2>{table}"


def _head(learner: LearnerResult) -> str:
    headings = "".join(f"<th><button>{name}</button>" for name in ("Id", "Name", "Status", "Score"))
    lessons = (
        f'<span title="{as_html(lesson.id)}">'
        + "".join(f"<button>{as_html(exercise.name)}</button>" for exercise in lesson.exercises)
        + "</span>"
        for lesson in learner.lessons
    )
    return f'<thead><tr>{headings}<th class="map">{"".join(lessons)}'


def _row(learner: LearnerResult, link: str) -> str:
    status = learner.status.replace("_", " ") + ", late" * learner.late
    status += ", adjusted" * bool(learner.adjustments)
    squares = "</span><span>".join("".join(map(_square, one.exercises)) for one in learner.lessons)
    return (
        f"<tr><td>{link}<td>{as_html(learner.name)}<td>{status}"
        f"<td>{'' if learner.score is None else learner.score}"
        f'<td class="map"><div><span>{squares}</span></div>\n'
    )


def _square(exercise: ExerciseResult) -> str:
    if exercise.score is None:
        return "<i class=u></i>"
    if exercise.score:
        code = "p" if exercise.score == exercise.max_score else "h"
    else:
        code = "t" if exercise.status in ("todo", "missing") else "f"
    return f"<i class={code} title={exercise.score}></i>"
