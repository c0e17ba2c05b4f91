"""A lesson's questions: their text, their points, and the places in a stub for the answers."""

import ast
import re
import textwrap
from collections.abc import Iterator, Mapping

from grader.errors import BadInput
from grader.kit.base import Kit
from grader.kit.declare import Lesson, Question

HEADING = "Questions to think about"
NUMBERED = re.compile(r"^\d+\. (.+?)(?=^\d+\. |\Z)", re.MULTILINE | re.DOTALL)
NAME = re.compile(r"(?:question_)?(\d{1,4})")
ASK = "Your instructor marks these. Type each answer under its line in square brackets."
PLACES = f"\n\n# Written answers\n# {ASK}\n"


def questions_in(code: str) -> list[str]:
    """Those that end a lesson's docstring, each on one line."""
    docstring = ast.get_docstring(ast.parse(code)) or ""
    return [" ".join(text.split()) for text in NUMBERED.findall(docstring.partition(HEADING)[2])]


def give_points(kit: Kit, table: Mapping[str, int | Mapping[str, int]]) -> None:
    """Points for one question come before those for each of its lesson's. With 0 it is left out."""
    points: dict[str, dict[int | None, int]] = {}
    for key, value in _flattened(table):
        lesson, _, name = key.partition(".")
        try:
            id = kit.lesson_id(lesson)
            count, named = len(questions_in(kit.solution(id))), NAME.fullmatch(name)
            if not count:
                raise BadInput(f'The docstring of {id} has no numbered "{HEADING}".')
            if name and not (named and 1 <= int(named[1]) <= count):
                raise BadInput(f"{id} has only question_1 to question_{count}.")
            if (number := int(named[1]) if named else None) in points.setdefault(id, {}):
                raise BadInput("Another line gives these points already. Keep one.")
        except BadInput as error:
            raise BadInput(f"The settings, at `{key}` under [questions]: {error}") from error
        points[id][number] = value
    for id, given in points.items():
        kit.lesson(id).questions = [
            Question(id, number, text, worth)
            for number, text in enumerate(questions_in(kit.solution(id)), 1)
            if (worth := given.get(number, given.get(None, 0)))
        ]


def _flattened(table: Mapping[str, int | Mapping[str, int]]) -> Iterator[tuple[str, int]]:
    """TOML reads 2.question_1 as a table in a table, unless it is in quotes."""
    for key, value in table.items():
        if isinstance(value, int):
            yield key, value
        else:
            yield from ((f"{key}.{name}", points) for name, points in value.items())


def find_question(kit: Kit, name: str) -> Question | None:
    """By a name such as 2.question_1. None for a name of another form."""
    lesson, _, own = name.rpartition(".")
    if not re.fullmatch(r"question_\d+", own):
        return None
    ids = [kit.lesson_id(lesson)] if lesson else kit.ids
    found = [one for id in ids for one in kit.lesson(id).questions if one.name == own]
    if found[1:]:
        raise BadInput(f"Several lessons have a {own}. Name one, as in {found[0].lesson}.{own}.")
    if not found:
        raise BadInput(f"The settings give no points to {name} under [questions].")
    return found[0]


def open_answers(lesson: Lesson) -> list[str]:
    """The model answers that learners may read, with a blank for each question that counts."""
    marked = {question.number for question in lesson.questions}
    return ["" if number in marked else text for number, text in enumerate(lesson.answers, 1)]


def answer_marker(question: Question) -> str:
    return f"[Your answer to question {question.number} of {question.lesson}]"


def with_places(stub: str, lesson: Lesson) -> str:
    """A string for each answer, after the code. grader/intake/answers.py reads them."""
    if not lesson.questions:
        return stub
    stub = stub.replace(HEADING, f"{HEADING} (write your answers after the code, not here)", 1)
    return stub + PLACES + "".join(map(_place, lesson.questions))


def _place(question: Question) -> str:
    worth = f"{question.points} point{'s' * (question.points != 1)}"
    title = f"[Question {question.number} of {question.lesson}, {worth}]"
    quoted = textwrap.indent(textwrap.fill(question.text, 77, break_on_hyphens=False), "> ")
    return f'\nr"""{title}\n{quoted}\n\n{answer_marker(question)}\n\n\n"""\n'


def split_places(stub: str) -> tuple[str, list[tuple[str, str, str]]]:
    """The code, and for each place its title, its question and the marker of its answer."""
    code, _, places = stub.partition(PLACES)
    found = re.findall(r'^r"""(.*)\n((?:> .*\n)+)\n(.*)', places, re.MULTILINE)
    return code, [(title, quoted[2:-1].replace("\n> ", " "), end) for title, quoted, end in found]


def reminders(kit: Kit, ids: list[str], answers: Mapping[str, Mapping[int, str]]) -> list[str]:
    """What a learner is told about the written questions of these lessons."""
    if not (asked := [question for id in ids for question in kit.lesson(id).questions]):
        return []
    worth = sum(question.points for question in asked)
    note = f"Your instructor marks the written answers, for up to {worth} more points."
    blank = [one for one in asked if not answers.get(one.lesson, {}).get(one.number)]
    names = ", ".join(f"question {one.number} of {one.lesson}" for one in blank)
    notes = [f"{note} Still unanswered: {names}." if blank else f"{note} All are answered."]
    lost = [one for one in blank if one.number not in answers.get(one.lesson, {})]
    if lost:
        notes.append(
            "Where the place for an answer is gone, end the lesson with a line such as "
            f"{answer_marker(lost[0])} and write under it."
        )
    return notes
