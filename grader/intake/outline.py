"""What a source defines and imports, found without parsing it: it may be broken, or hostile."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from grader.submission import Source

DOCSTRING_OR_COMMENT = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)
DEFINITION = re.compile(
    r"^def +(\w+)(\((?:[^()]++|\([^()]*+\))*+\)[^:\n]*+:"
    r"\s*+raise NotImplementedError.*+(?!\s*+(?<=[ \t])\S))?",  # and no indented line after it
    re.MULTILINE,
)
FUNCTION = re.compile(r"^def +(\w+)(.*(?:\n(?![^\s)]).*){0,2000})", re.MULTILINE)
IMPORT = re.compile(r"\b(?:from|import) ++(?:\([\w\s,]*+|[\w., ]++)")
COMPUTED_IMPORTS = ("importlib", "__import__", "exec", "eval", "modules")


def is_stub(function: str) -> bool:
    """Whether a function holds nothing but its docstring and `raise NotImplementedError`."""
    if "NotImplementedError" not in function:
        return False
    found = DEFINITION.match(DOCSTRING_OR_COMMENT.sub("", function))
    return bool(found and found[2])


class Outline:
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
