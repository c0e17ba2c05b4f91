"""Turn a file's bytes into source text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from importlib.util import decode_source
from itertools import count, product

import msgspec
from msgspec import Raw, Struct

from grader.intake.answers import Answers
from grader.intake.cells import code_of
from grader.intake.entries import Entry, Unreadable
from grader.intake.files import NOTEBOOKS
from grader.runtime.source import Cell, Source

MAX_CODE = 2**20
MAX_NOTEBOOK = 100 * 2**20
SAVE_AS_UTF8 = "Save it again with the encoding UTF-8"
MAX_CELLS = 5000
MAX_TEXT = 4 * 2**20
DEFINES = re.compile(r"^[\s`]{0,20}def +(\w+)", re.MULTILINE)
# Python writes NaN into JSON. Before a raw line break, it cannot be part of a string.
NOT_JSON, LINE_ENDS = (b"NaN", b"Infinity"), (b"\n", b",\n", b"\r\n", b",\r\n")
OPENS_NOTEBOOK = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat\w*|worksheets)"'
)
CONFLICT = re.compile(rb"^<{7}(?!<)", re.MULTILINE)
_PARTS_READ: ContextVar[Iterator[int]] = ContextVar("parts read")


def _read(file: Entry) -> tuple[bytes, bool]:
    """A file's bytes, and whether it is a notebook. One that was renamed .py still is."""
    if file.path.lower().endswith(NOTEBOOKS):
        return file.read(MAX_NOTEBOOK), True
    try:
        data = file.read(MAX_CODE)
    except Unreadable:
        with suppress(Unreadable):
            if OPENS_NOTEBOOK.match(data := file.read(MAX_NOTEBOOK)):
                return data, True
        raise
    return data, bool(OPENS_NOTEBOOK.match(data))


def read_source(file: Entry) -> Source:
    data, is_notebook = _read(file)
    if is_notebook:
        return notebook_source(file.path, data)
    if b"\0" in data:
        raise Unreadable(f"holds NUL characters, as a file saved in UTF-16 does. {SAVE_AS_UTF8}")
    try:
        text = decode_source(data)
        text.encode()  # a coding line can name a codec that makes lone surrogates
    except (SyntaxError, ValueError, LookupError) as error:
        raise Unreadable(
            f"is not UTF-8, or not in the encoding that it names. {SAVE_AS_UTF8}"
        ) from error
    answers = Answers()
    return Source(file.path, (Cell(answers.take_from(text)),), answers=answers.found())


def without_outputs(file: Entry) -> bytes:
    """A file's bytes, or for a notebook a valid one with only the text of its cells."""
    data, is_notebook = _read(file)
    if not is_notebook:
        return data
    unrun: dict[str, object] = {"execution_count": None, "outputs": []}
    cells = [
        {"cell_type": kind if kind in ("code", "raw") else "markdown", "source": text}
        | {"metadata": {}, **(unrun if kind == "code" else {})}
        for kind, text in read_cells(data)
    ]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return msgspec.json.format(msgspec.json.encode(notebook), indent=1) + b"\n"


class _Part(Struct):
    def __post_init__(self) -> None:
        """Count while decoding: a small zip can hold more parts than there is memory for."""
        if next(_PARTS_READ.get()) > MAX_CELLS:
            raise Unreadable(f"has more than {MAX_CELLS:,} cells")


class _Cell(_Part):
    cell_type: str
    source: Raw = Raw(b'""')
    input: Raw = Raw(b'""')  # where format 3 has the code


class _Sheet(_Part):
    cells: list[_Cell] | None = None


class _Notebook(_Sheet):
    worksheets: list[_Sheet] = []
    nbformat: int = 4


def read_cells(data: bytes) -> list[tuple[str, str]]:
    """The kind and the text of each cell."""
    if not data.strip():
        raise Unreadable("is empty. Save the notebook again")
    for word, end in product([word for word in NOT_JSON if word in data], LINE_ENDS):
        data = data.replace(word + end, b"0" + end)
    _PARTS_READ.set(count())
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
        if conflict := CONFLICT.search(data):
            line = data.count(b"\n", 0, conflict.start()) + 1
            raise Unreadable(
                f"holds a merge conflict from git, at line {line}. Open it in a text editor, keep "
                "one version, and delete the lines with <<<<<<<, ======= and >>>>>>>"
            ) from error
        raise Unreadable(
            "is not a whole notebook in UTF-8: it may be cut off. Save it again from Jupyter"
        ) from error


def notebook_source(path: str, data: bytes) -> Source:
    code: list[Cell] = []
    unrun: dict[str, str] = {}
    answers = Answers()
    for number, (kind, text) in enumerate(read_cells(data), 1):
        if kind == "code":
            text = answers.take_from(text)
        else:
            answers.read_text(text)
        python, magic = code_of(text) if kind == "code" else ("", "")
        if kind == "code" and (python or not magic):
            code.append(Cell(python, number))
        if magic or kind != "code":
            what = f"a %%{magic} cell" if magic else "text"
            unrun |= dict.fromkeys(DEFINES.findall(text), f"cell {number} is {what}")
    return Source(path, tuple(code), unrun, answers.found())


def _text(raw: Raw) -> str:
    lines: str | list[str] | None = msgspec.json.decode(raw, type=str | list[str] | None)
    return "".join(lines or "")
