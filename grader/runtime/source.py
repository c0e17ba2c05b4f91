"""A file's code as text, and its outline: what it defines and imports."""

import re
import sys
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

DOCSTRING_OR_COMMENT = re.compile(r'"""(?:[^"]++|"(?!""))*+"""|#[^\n]*')
DEFINITION = re.compile(
    r"^def +(\w+)(\((?:[^()]++|\([^()]*+\))*+\)[^:\n]*+:"
    r"\s*+raise NotImplementedError.*+(?!\s*+(?<=[ \t])\S))?",  # and no indented line after it
    re.MULTILINE,
)
FUNCTION = re.compile(r"^def +(\w+)(.*(?:\n(?![^\s)]).*){0,2000})", re.MULTILINE)
# These take all that they scan, so that no text is scanned twice.
IMPORTS = [  # one pattern for all three words would take four times as long
    re.compile(word + r"""\b[\w.,*/"' \t-]*+(?:\((?:[\w\s,]++|#.*+)*+)?""")
    for word in ("from", "import", "%run")
]
BOUND = re.compile(r"^[ \t]++def +(\w+)|^([\w ,]++)(?::[^=\n]*+)?=(?!=)", re.MULTILINE)
COMPUTED_IMPORT = re.compile(r"importlib|__import__|exec\b|eval\b|modules\b")
BRACKET_OR_COMMA = re.compile(r"[][(){},]")


class Cell(Struct, frozen=True):
    text: str
    number: int | None = None
    """Its place in a notebook, from 1. A .py file is one cell with no number."""


class Source(Struct, frozen=True):
    path: str
    cells: tuple[Cell, ...]
    unrun: dict[str, str] = {}
    """Functions that stand in a cell that is not Python, each with "cell 3 is text"."""
    answers: dict[str, dict[int, str]] = {}
    """The written answers, by lesson and number. The cells have blank lines in their place."""

    @property
    def is_notebook(self) -> bool:
        return not self.cells or self.cells[0].number is not None


def is_stub(function: str) -> bool:
    """Whether a function holds nothing but its docstring and `raise NotImplementedError`."""
    if "NotImplementedError" not in function:
        return False
    found = DEFINITION.match(DOCSTRING_OR_COMMENT.sub("", function))
    return bool(found and found[2])


class Outline:
    """It is found without parsing, since the code may be broken or hostile."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.path = source.path
        self.text = "\n".join(cell.text for cell in source.cells)

    @cached_property
    def code(self) -> str:
        return DOCSTRING_OR_COMMENT.sub("", self.text)

    @cached_property
    def _definitions(self) -> list[tuple[str, str]]:
        return DEFINITION.findall(self.code)

    @cached_property
    def defined(self) -> set[str]:
        return {name for name, _ in self._definitions}

    @cached_property
    def answered(self) -> set[str]:
        """The functions that are more than stubs."""
        return {name for name, stub in self._definitions if not stub}

    @cached_property
    def bodies(self) -> dict[str, str]:
        """Each function's code, from the bracket after its name."""
        return dict(FUNCTION.findall(self.code))

    @cached_property
    def imported(self) -> set[str]:
        """Every word that may name a module in an import. A few too many do no harm."""
        return _words(_imports(self.text))

    def may_import(self, modules: Iterable[str]) -> list[str]:
        """Those of these that it imports, or all of them if it can compute a name."""
        computes = COMPUTED_IMPORT.search(self.code)
        return [name for name in modules if computes or name in self.imported]

    def gives(self, names: Iterable[str]) -> bool:
        """Whether it may answer one of these: by a def, an assignment or an import."""
        return any(name in self.answered or self._bound & {name, "*"} for name in names)

    @cached_property
    def _bound(self) -> set[str]:
        imports = _imports(self.code)
        starred = _words(line.split()[1] for line in imports if "*" in line and " " in line.strip())
        targets = (a or b for a, b in BOUND.findall(self.code))
        is_open = starred - sys.stdlib_module_names - {"numpy"}
        return _words([*imports, *targets]) | ({"*"} if is_open else set())

    def arguments(self, function: str) -> int:
        """How many parameters a function has. A star stands for any number."""
        text, depth, count, start = self.bodies.get(function, ""), 0, 0, 1
        for mark in BRACKET_OR_COMMA.finditer(text):
            if depth == 1 and mark[0] in ",)":
                parameter, start = text[start : mark.start()].strip(), mark.end()
                count += 100 if parameter.startswith("*") else bool(parameter)
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            if depth == 0:
                break
        return count


def _imports(text: str) -> list[str]:
    text = text.replace("\\\n", " ")
    found = (one for pattern in IMPORTS for one in pattern.findall(text))
    return [statement for statement in found if "import" in statement or statement[0] == "%"]


def _words(texts: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(texts)))
