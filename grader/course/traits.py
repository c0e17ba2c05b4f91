"""What a writer chose in each function. It is found without parsing, since code may be hostile."""

import builtins
import keyword
import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from grader.intake.tokens import DEPTH, TOKEN
from grader.kit.base import Kit
from grader.result import LessonResult, Traits
from grader.runtime.source import Outline
from grader.submission import Submission

MOST_TEXT = 100_000
MOST_FUNCTIONS = 60
MOST_EACH = 12
LONGEST_QUOTE = 100
SHORTEST_NAME = 3
FEWEST_WORDS = 4
WORD = re.compile(r"\w+")
LAYOUT = {*"(),;", "\\\n"}  # formatters add and remove these
KEYWORDS, BUILTINS = frozenset(keyword.kwlist), frozenset(vars(builtins))


class Given(NamedTuple):
    """What a lesson's stub and hints supply, which is never evidence."""

    functions: set[str]
    words: set[str]
    prose: str
    phrases: set[tuple[str, ...]]


class Function(NamedTuple):
    name: str
    statements: list[list[str]]
    comments: list[str]


def add_traits(lessons: list[LessonResult], submission: Submission, kit: Kit) -> None:
    for lesson in lessons:
        if source := submission.modules.get(lesson.id):
            lesson.traits = traits_of(Outline(source).text, lesson.id, kit)


def traits_of(text: str, lesson: str, kit: Kit) -> list[Traits]:
    given, exercises = _given(kit, lesson), kit.exercise_names[lesson]
    found = []
    for name, statements, comments in [*_functions(text[:MOST_TEXT]).values()][:MOST_FUNCTIONS]:
        tokens = [token for statement in statements for token in _untyped(statement)]
        if name in given.functions or tokens in ([], ["raise", "NotImplementedError"]):
            continue
        form = _form(tokens)
        chosen = dict.fromkeys([name, *(x for one in statements for x in _bound(_untyped(one)))])
        names = [x for x in chosen if len(x) >= SHORTEST_NAME and x.lower() not in given.words]
        said = [_prose(comment) for comment in comments]
        said = [x for x in said if len(x.split()) >= FEWEST_WORDS and x not in given.prose]
        found.append(
            Traits(
                function=name[:LONGEST_QUOTE],
                place=name if name in exercises else lesson,
                form=zlib.crc32(" ".join(form).encode(errors="replace")),
                size=len(_phrases(form) - given.phrases),
                names=tuple(x[:LONGEST_QUOTE] for x in names[:MOST_EACH]),
                comments=tuple(x[:LONGEST_QUOTE] for x in [*dict.fromkeys(said)][:MOST_EACH]),
            )
        )
    return found


@lru_cache(maxsize=100)
def _given(kit: Kit, lesson: str) -> Given:
    stub = kit.stub(lesson)
    hints = [hint for exercise in kit.lesson(lesson).exercises for hint in exercise.hints]
    prose = _prose(" ".join([stub, *hints]))
    code_in_text = [x for x in TOKEN.findall(re.sub("[\"'#`]", " ", stub)) if not x.isspace()]
    functions = set(_functions(stub)) - set(kit.exercise_names[lesson])
    return Given(functions, set(prose.split()), prose, _phrases(_form(code_in_text)))


def _functions(text: str) -> dict[str, Function]:
    """The top-level functions, without their signatures and docstrings."""
    found: dict[str, Function] = {}
    current = None
    for indented, tokens, comments in _statements(text):
        if tokens[:1] == ["def"] and tokens[1:]:
            if not indented:
                current = found[tokens[1]] = Function(tokens[1], [], [])
            tokens = tokens[: 2 * indented] + tokens[_outside_brackets(tokens, ":") + 1 :]
        elif not indented:
            current = None if tokens else current
            continue
        if current:
            current.comments.extend(comments)
            if not all(token[-1] in "\"'" for token in tokens):
                current.statements.append(tokens)
    return found


def _statements(text: str) -> Iterator[tuple[bool, list[str], list[str]]]:
    """Whether each is indented, its tokens and its comments."""
    tokens: list[str] = []
    comments: list[str] = []
    indented, depth, every = False, 0, TOKEN.findall(text + "\n")
    for token, following in zip(every, [*every[1:], "def"]):
        if token[0] == "#":
            comments.append(token)
        elif token[0] not in "\n;":
            tokens.append(token)
            depth += DEPTH.get(token, 0)
        elif depth <= 0 or following == "def":  # an open bracket spoils only its own function
            yield indented, tokens, comments
            tokens, comments, indented, depth = [], [], token != "\n", 0


def _outside_brackets(tokens: list[str], wanted: str) -> int:
    """Where it first stands, or the end."""
    depth = 0
    for place, token in enumerate(tokens):
        if token == wanted and not depth:
            return place
        depth += DEPTH.get(token, 0)
    return len(tokens)


def _untyped(statement: list[str]) -> list[str]:
    if statement[1:2] == [":"] and statement[0] not in KEYWORDS:
        return statement[:1] + statement[_outside_brackets(statement, "=") :]
    return statement


def _bound(statement: list[str]) -> Iterator[str]:
    """The names that it assigns to or loops with."""
    end = _outside_brackets(statement, "=") % len(statement)
    in_loop = False
    for place, token in enumerate(statement):
        in_loop = token == "for" or (in_loop and token != "in")
        if (in_loop or place < end) and _is_name(token) and token not in BUILTINS:
            yield token


def _form(tokens: list[str]) -> list[str]:
    """The same for code that differs only in its names, its strings and its layout."""
    numbers: dict[str, str] = {}
    form, depth = [], 0
    for token, following in zip(tokens, [*tokens[1:], ""]):
        depth += DEPTH.get(token, 0)
        if depth and following == "=":  # a keyword argument, which a local may be named after
            continue
        if token[-1] in "\"'":
            form.append('"')
        elif _is_name(token) and not (token in BUILTINS and following == "("):
            form.append(numbers.setdefault(token, f"${len(numbers)}"))
        elif token == "elif":
            form += ["else", ":", "if"]
        elif token not in LAYOUT:
            form.append("0" if token.lstrip(".")[:1].isdigit() else token)
    return [token for token, _ in groupby(form)]  # a long string may be split in two


def _phrases(form: list[str]) -> set[tuple[str, ...]]:
    """Every run of five tokens. Their number measures code, and repeating a line adds nothing."""
    blank = ["$" if token[0] == "$" else token for token in form]
    return set(zip(*(blank[start:] for start in range(5))))


def _is_name(token: str) -> bool:
    return token.isidentifier() and token not in KEYWORDS


def _prose(text: str) -> str:
    return " ".join(WORD.findall(text.lower()))
