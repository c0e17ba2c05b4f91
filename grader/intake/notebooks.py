"""Read the cells of a notebook. Its outputs, ids and metadata are never even decoded."""

from __future__ import annotations

import codecs
import re
import textwrap

import msgspec
from msgspec import Raw, Struct

from grader.intake.entries import Unreadable
from grader.submission import Cell, Source

MAX_CELLS = 5000
MAX_TEXT = 4 * 2**20
CELL_MAGIC = re.compile(r"(?:\s*#.*\n)*\s*%%(\w+)")
RUNS_PYTHON = {"capture", "prun", "time", "timeit"}
RUN_FILE = re.compile(r"""^%run +(?:-\w +)*['"]?(?:\S*/)?(\w+)(?:\.\w+)?['"]? *$""", re.MULTILINE)
DEFINES = re.compile(r"^[\s`]{0,20}def +(\w+)", re.MULTILINE)
# Python writes NaN into JSON. Before a raw line break, it cannot be part of a string.
NOT_JSON = [re.compile(word + rb"(?=,?\r?\n)") for word in (b"NaN", b"Infinity")]


class _Cell(Struct):
    cell_type: str
    source: Raw = Raw(b'""')
    input: Raw = Raw(b'""')  # where format 3 has the code


class _Sheet(Struct):
    cells: list[_Cell] | None = None


class _Notebook(_Sheet):
    worksheets: list[_Sheet] = []
    nbformat: int = 4


def read_cells(data: bytes) -> list[tuple[str, str]]:
    """The kind and the text of each cell."""
    if not data.strip():
        raise Unreadable("is empty. Save the notebook again")
    if data.count(b'"cell_type"') > MAX_CELLS:
        raise Unreadable(f"has more than {MAX_CELLS:,} cells")
    for pattern in NOT_JSON:
        data = pattern.sub(b"0", data)
    try:
        notebook = msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8), type=_Notebook)
        sheets = [sheet.cells for sheet in (notebook, *notebook.worksheets)]
        if notebook.nbformat not in (3, 4) or sheets == [None]:
            raise Unreadable("is not a notebook of format 3 or 4. Save it again from Jupyter")
        cells = [cell for sheet in sheets for cell in sheet or []]
        if sum(len(cell.source) + len(cell.input) for cell in cells) > MAX_TEXT:
            raise Unreadable(f"has more than {MAX_TEXT // 2**20} MB of text in its cells")
        return [(cell.cell_type, _text(cell.source) or _text(cell.input)) for cell in cells]
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Unreadable(
            "is not a whole notebook in UTF-8: it may be cut off. Save it again from Jupyter"
        ) from error


def notebook_source(path: str, data: bytes) -> Source:
    code: list[Cell] = []
    unrun: dict[str, str] = {}
    for number, (kind, text) in enumerate(read_cells(data), 1):
        magic = CELL_MAGIC.match(text)
        if kind == "code" and (not magic or magic[1] in RUNS_PYTHON):
            text = textwrap.dedent(text.replace("\r\n", "\n"))  # as IPython does
            code.append(Cell(RUN_FILE.sub(r"from \1 import *", text), number))
        else:
            what = f"a %%{magic[1]} cell" if magic and kind == "code" else "text"
            unrun |= dict.fromkeys(DEFINES.findall(text), f"cell {number} is {what}")
    return Source(path, tuple(code), unrun)


def _text(raw: Raw) -> str:
    lines: str | list[str] | None = msgspec.json.decode(raw, type=str | list[str] | None)
    return "".join(lines or "")
