"""A file's code as text, and its outline: what it defines and imports."""

import re
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

DOCSTRING_OR_COMMENT = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)
DEFINITION = re.compile(
    r"^def +(\w+)(\((?:[^()]++|\([^()]*+\))*+\)[^:\n]*+:"
    r"\s*+raise NotImplementedError.*+(?!\s*+(?<=[ \t])\S))?",  # and no indented line after it
    re.MULTILINE,
)
FUNCTION = re.compile(r"^def +(\w+)(.*(?:\n(?![^\s)]).*){0,2000})", re.MULTILINE)
IMPORT = re.compile(r"\b(?:from|import) ++(?:\([\w\s,]*+|[\w., ]++)")
COMPUTED_IMPORTS = ("importlib", "__import__", "exec", "eval", "modules")


class Cell(Struct, frozen=True):
    text: str
    number: int | None = None
    """Its place in a notebook, from 1. A .py file is one cell with no number."""


class Source(Struct, frozen=True):
    path: str
    cells: tuple[Cell, ...]
    unrun: dict[str, str] = {}
    """Functions that stand in a cell that is not Python, each with "cell 3 is text"."""

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.path.lower().rpartition("/")[2]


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
        lines = (line for line in self.text.split("\n") if "import" in line)
        return set(re.findall(r"\w+", " ".join(IMPORT.findall("\n".join(lines)))))

    def may_import(self, modules: Iterable[str]) -> list[str]:
        """Every one of these that it names anywhere, or all of them if it can compute a name."""
        computes = any(word in self.text for word in COMPUTED_IMPORTS)
        return [name for name in modules if computes or name in self.text]
