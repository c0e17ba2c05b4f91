"""Read a notebook's cell as IPython does, keeping the number of each line."""

import re
from typing import NamedTuple

RUNS_PYTHON = {"capture", "prun", "time"}  # what %%timeit defines is gone when it ends
MAX_STACKED = 3
FIRST_CODE = re.compile(r"^([ \t]*+)[^#\s].*", re.MULTILINE)
CELL_MAGIC = re.compile(r"[ \t]*%%(\w+)(.*)")
FIRST_PROMPT = r"[ \t]*+(?:>>>(?!>)[ \t]?|In \[\d+\]: ?)"
PROMPT = re.compile(rf"^(?:{FIRST_PROMPT}|[ \t]*+\.{{3,}}+(?:: ?|[ \t]|$))", re.MULTILINE)
PASTED = re.compile(f"^{FIRST_PROMPT}", re.MULTILINE)
LONG_STRING = re.compile(r"""(\"{3}.*?\"{3}|'{3}.*?'{3})""", re.DOTALL)
RUN_FILE = re.compile(
    r"""^%run +(?:-\w +)*+['"]?(?:\S*/)?(\w++)(?:\.\w+)?['"]?(?: .*)?$""", re.MULTILINE
)


class Code(NamedTuple):
    python: str
    magic: str = ""
    """The cell magic that keeps the cell's own text from being run."""


def code_of(cell: str) -> Code:
    text = _unindented(_without_prompts(cell.replace("\r\n", "\n")))
    for _ in range(MAX_STACKED):
        if not (first := FIRST_CODE.search(text)) or not (magic := CELL_MAGIC.match(first[0])):
            break
        above, body = "\n" * text.count("\n", 0, first.start()), text[first.end() :]
        if magic[1] in ("writefile", "file"):
            return Code(above + _writing(magic[2].split(), body[1:]), magic[1])
        if magic[1] not in RUNS_PYTHON:
            return Code("", magic[1])
        text = above + _unindented(body)
    return Code(RUN_FILE.sub(r"from \1 import *", text))


def _unindented(text: str) -> str:
    if not (first := FIRST_CODE.search(text)) or not first[1]:
        return text
    return "\n".join(line.removeprefix(first[1]) for line in text.split("\n"))


def _without_prompts(text: str) -> str:
    """The examples in a docstring keep theirs."""
    if (first := FIRST_CODE.search(text)) and PASTED.match(first[0]):
        return PROMPT.sub("", text)
    parts = LONG_STRING.split(text)
    if any(map(PASTED.search, parts[::2])):
        parts[::2] = [PROMPT.sub("", part) for part in parts[::2]]
    return "".join(parts)


def _writing(words: list[str], body: str) -> str:
    """A call to the loader, which keeps the file in memory for later imports."""
    name = " ".join(word for word in words if not word.startswith("-")).strip("'\"")
    if not name.endswith(".py"):
        return ""
    lines = "\n".join(repr(line + "\n") for line in body.split("\n"))
    return f"__writefile__({name!r}, {not {'-a', '--append'}.isdisjoint(words)},\n{lines})"
