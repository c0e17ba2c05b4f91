"""One learner's result, as lines for a terminal."""

import math
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from grader.reports.text import for_log, one_line
from grader.result import TO_DO, ExerciseResult, FailingCall, LearnerResult, LessonResult, Status

WIDTH = 79
BAR = 40
PRINTED_LINES = 8
UP_TO_COMMA = re.compile(r"""(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^,])+,? ?|, ?""")
MARKS: dict[Status, str] = {
    "passed": "+",
    "todo": ".",
    "missing": "-",
    "ungraded": "?",
    "excused": "e",
}
LEGEND = {
    "+": "passed",
    "x": "failed",
    ".": "to do",
    "-": "missing",
    "?": "not graded",
    "e": "excused",
}
FAILED = ("wrong", "error", "timeout", "ungraded")
UNTRIED = ("todo", "missing")
WORDS: dict[Status, str] = {"todo": "Not written", "timeout": "Too slow", "ungraded": "Not graded"}
# A message says what happened, to anyone. What to do about it is for whoever runs the command.
LIMITS = {
    "did not finish within": "If it is only slow, raise the limit with --time-limit.",
    "runs out of time": "If it is only slow, raise the limit with --time-limit.",
    "more memory than is allowed": "If it needs that much, raise the limit with --memory-limit.",
    "used up its time": "To allow more, raise --budget.",
}
REMEDIES = LIMITS | {
    "are different answers to": "You can pick one in adjustments.csv.",
    "keeps its own solution": "You can pick it in adjustments.csv.",
    "and the work is not here": "Grade its download again.",
}
STATUSES = {
    "excused": "You are excused from this assignment.",
    "missing": "No lesson was found in what was handed in.",
    "needs_review": "Some of this could not be graded, so there is no total yet.",
}


class Line(NamedTuple):
    text: str = ""
    colour: str | None = None
    bold: bool = False
    part_of_prose: int = 0
    """Which line of a wrapped paragraph it is, from 1."""


Show = Callable[[list[Line]], None]

_wrap = lru_cache(maxsize=1024)(textwrap.wrap)  # it is slow, and a class repeats its messages


def wrapped(text: str, indent: str = "", colour: str | None = None, first: str = "") -> list[Line]:
    lines = _wrap(
        one_line(text),
        WIDTH,
        initial_indent=first or indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return [Line(line, colour, False, number) for number, line in enumerate(lines, 1)]


def as_text(lines: Iterable[Line]) -> str:
    return for_log("\n".join(line.text for line in lines))


def points(result: ExerciseResult | LessonResult | LearnerResult) -> str:
    return f"{'?' if result.score is None else result.score}/{result.max_score}"


def verdict(exercise: ExerciseResult) -> str:
    """A status and its points, in words that never contradict each other."""
    word = WORDS.get(exercise.status, exercise.status.capitalize())
    if exercise.question and exercise.status not in (*UNTRIED, "excused"):
        word = "Not marked yet" if exercise.score is None else "Marked"
    if exercise.status == "excused" or exercise.score is None:
        return word
    if not exercise.max_score:
        return f"{word}, not for points"
    if exercise.score >= exercise.max_score and word not in ("Passed", "Marked"):
        word = "Full marks given"
    return f"{word}, {points(exercise)}"


def remedy(message: str, remedies: dict[str, str] = REMEDIES) -> str:
    return next((advice for words, advice in remedies.items() if words in message), "")


def is_explained(exercise: ExerciseResult) -> bool:
    """Whether there is more to say of it than its status."""
    if exercise.status in UNTRIED:
        return exercise.status == "todo" and exercise.message != TO_DO and not exercise.question
    return exercise.status in FAILED or (bool(exercise.question) and exercise.status == "passed")


def progress(learner: LearnerResult) -> Iterator[Line]:
    """A line for each lesson, with the file that was read and a mark for each exercise."""
    names = [one_line(_title(lesson)) for lesson in learner.lessons]
    marks = ["".join(MARKS.get(e.status, "x") for e in one.exercises) for one in learner.lessons]
    name_width, mark_width = min(52, max(map(len, names))), max(map(len, marks))
    for lesson, name, mark in zip(learner.lessons, names, marks):
        colour = "green" if lesson.passed else "red" if "x" in mark else None
        yield Line(f"{name:{name_width}}  {mark:{mark_width}}  {points(lesson):>7}", colour)
    used = [f"{mark} {word}" for mark, word in LEGEND.items() if mark in "".join(marks)]
    yield Line()
    yield Line(f"Score: {points(learner)}   ({', '.join(used)})", bold=True)


def _title(lesson: LessonResult) -> str:
    return (lesson.file or lesson.id) if lesson.handed_in else f"{lesson.id} (no file)"


def progress_bar(learner: LearnerResult) -> Iterator[Line]:
    """The whole course on one line, which leaves a small screen to the failure."""
    exercises = learner.exercises
    passed = sum(exercise.status == "passed" for exercise in exercises)
    filled = math.ceil(BAR * passed / len(exercises))
    bar = "#" * filled + "." * (BAR - filled)
    yield Line(f"[{bar}] {passed} of {len(exercises)} passed, {points(learner)} points", "green")


def note_texts(learner: LearnerResult) -> list[str]:
    texts = [*learner.notes, *(note for lesson in learner.lessons for note in lesson.notes)]
    assumed: dict[str, list[str]] = {}
    for exercise in learner.exercises:
        if exercise.assuming and exercise.status == "passed":
            assumed.setdefault(exercise.message, []).append(exercise.name)
    texts += [f"{', '.join(names)}: {words}" for words, names in assumed.items()]
    return [*dict.fromkeys(texts)]


def notes(learner: LearnerResult) -> Iterator[Line]:
    changes = [f"Adjusted by your instructor: {change}" for change in learner.adjustments]
    for position, text in enumerate([*note_texts(learner), *changes]):
        if not position:
            yield Line()
        yield from wrapped(text, "      ", "yellow", first="Note: ")


def about_limits(exercises: Sequence[ExerciseResult]) -> Iterator[Line]:
    """For someone who chose the limits, which a class's learner did not."""
    tips = (remedy(one.message, LIMITS) for one in exercises if one.status in FAILED)
    for tip in filter(None, dict.fromkeys(tips)):
        yield from wrapped(tip, "  ")


def next_to_do(exercises: Sequence[ExerciseResult]) -> list[ExerciseResult]:
    """The one exercise to work on: a failure before one not begun."""
    open_ones = [exercise for exercise in exercises if exercise.status not in ("passed", "excused")]
    first = sorted(open_ones, key=lambda e: (e.status not in FAILED, e.status == "missing"))[:1]
    return [cause for e in first for cause in open_ones if cause.name == e.caused_by][:1] or first


def all_failures(exercises: Sequence[ExerciseResult]) -> list[ExerciseResult]:
    failed = [exercise for exercise in exercises if exercise.status in FAILED]
    return failed or next_to_do(exercises)


def explanation(file: str | None, exercise: ExerciseResult, lead: str = "") -> Iterator[Line]:
    place = f" in {one_line(file)}" if file else ""
    yield Line(f"{lead}{exercise.name}{place}", bold=True)
    if exercise.status != "todo":
        yield from wrapped(headline(exercise), "  ", "red" if exercise.status in FAILED else None)
    yield from findings(exercise)


def headline(exercise: ExerciseResult) -> str:
    failed = f" Failed: {'; '.join(exercise.failed_checks)}." if exercise.failed_checks else ""
    return f"{verdict(exercise)}.{failed}"


def findings(exercise: ExerciseResult) -> Iterator[Line]:
    if exercise.failure:
        yield Line()
        yield from failing_call(exercise.failure)
    for position, paragraph in enumerate(exercise.message.split("\n")):
        if exercise.failure:
            yield Line()
        yield from wrapped(paragraph, "  ", "yellow" if position and exercise.mistake else None)
    if exercise.withheld and exercise.withheld.hidden:
        yield from (Line(), Line("  A hidden case that fails. Keep it from learners:", "yellow"))
        yield from failing_call(exercise.withheld.hidden)


def folded(call: str, width: int) -> list[str]:
    """Break a call after commas outside its strings, so that it can still be pasted."""
    *lines, last = call.split("\n")
    if len(last) <= width:
        return [*lines, last]
    name, _, arguments = last.partition("(")
    lines += [f"{name}(", "    "]
    for piece in UP_TO_COMMA.findall(arguments[:-1]):
        if lines[-1].strip() and len(lines[-1] + piece) > width:
            lines.append("    ")
        lines[-1] += piece
    return [*(line.rstrip() for line in lines), ")"]


def failing_call(failure: FailingCall) -> Iterator[Line]:
    yield from (Line(f"    {line}", "cyan") for line in folded(failure.call, WIDTH - 4))
    if failure.where:
        yield Line(f"    at        {one_line(failure.where)}")
    if failure.expected:
        yield Line(f"    expected  {one_line(failure.expected)}", "green")
    if failure.actual:
        yield Line(f"    got       {one_line(failure.actual)}", "red")
    if failure.column is not None:
        yield Line(f"{' ' * (14 + failure.column)}^", "red")
    if failure.steps:
        yield from (Line(), *wrapped(failure.steps, "    "))
    for lines in filter(None, (failure.traceback, failure.pointer)):
        yield Line()
        yield from (Line(f"    {one_line(line)}") for line in lines)
    yield from printed(failure.printed)


def printed(output: str) -> Iterator[Line]:
    if output:
        yield Line()
        yield Line("    It printed:")
        lines = output.rstrip("\n").split("\n")
        for line in lines[:PRINTED_LINES] + ["..."] * (len(lines) > PRINTED_LINES):
            text = one_line(line)
            yield Line(f"    | {text if len(text) < 74 else text[:70] + '...'}".rstrip())


def feedback_lines(learner: LearnerResult) -> Iterator[Line]:
    """All that there is to tell one learner, from their record alone."""
    if learner.status in STATUSES:
        yield from (Line(STATUSES[learner.status], "yellow"), Line())
    yield from progress(learner)
    yield from notes(learner)
    for lesson in learner.lessons:
        for exercise in lesson.exercises:
            is_absent = exercise.status == "missing" and not lesson.file
            if exercise.message not in ("", TO_DO) and not is_absent:
                yield from (Line(), *explanation(lesson.file, exercise))
