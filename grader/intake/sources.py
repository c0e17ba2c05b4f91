"""Turn a file's bytes into source text."""

import codecs
import re
import textwrap
from importlib.util import decode_source

import msgspec
from msgspec import Raw, Struct

from grader.intake.entries import Entry, Unreadable
from grader.intake.files import NOTEBOOKS
from grader.runtime.source import Cell, Source

MAX_CODE = 2**20
MAX_NOTEBOOK = 100 * 2**20
SAVE_AS_UTF8 = "Save it again with the encoding UTF-8"
MAX_CELLS = 5000
MAX_TEXT = 4 * 2**20
CELL_MAGIC = re.compile(r"(?:\s*#.*\n)*\s*%%(\w+)")
RUNS_PYTHON = {"capture", "prun", "time", "timeit"}
RUN_FILE = re.compile(r"""^%run +(?:-\w +)*['"]?(?:\S*/)?(\w+)(?:\.\w+)?['"]? *$""", re.MULTILINE)
DEFINES = re.compile(r"^[\s`]{0,20}def +(\w+)", re.MULTILINE)
# Python writes NaN into JSON. Before a raw line break, it cannot be part of a string.
NOT_JSON = [re.compile(word + rb"(?=,?\r?\n)") for word in (b"NaN", b"Infinity")]


def read_source(file: Entry) -> Source:
    if file.path.lower().endswith(NOTEBOOKS):
        return notebook_source(file.path, file.read(MAX_NOTEBOOK))
    data = file.read(MAX_CODE)
    if b"\0" in data:
        raise Unreadable(f"holds NUL characters, as a file saved in UTF-16 does. {SAVE_AS_UTF8}")
    try:
        text = decode_source(data)
        text.encode()  # a coding line can name a codec that makes lone surrogates
    except (SyntaxError, ValueError, LookupError) as error:
        raise Unreadable(
            f"is not UTF-8, or not in the encoding that it names. {SAVE_AS_UTF8}"
        ) from error
    return Source(file.path, (Cell(text),))


def without_outputs(file: Entry) -> bytes:
    """A file's bytes, or for a notebook a valid one with only the text of its cells."""
    if not file.path.lower().endswith(NOTEBOOKS):
        return file.read(MAX_CODE)
    unrun: dict[str, object] = {"execution_count": None, "outputs": []}
    cells = [
        {"cell_type": kind if kind in ("code", "raw") else "markdown", "source": text}
        | {"metadata": {}, **(unrun if kind == "code" else {})}
        for kind, text in read_cells(file.read(MAX_NOTEBOOK))
    ]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return msgspec.json.format(msgspec.json.encode(notebook), indent=1) + b"\n"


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
