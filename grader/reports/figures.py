"""Turn a drawing that is made of characters into SVG. What is not clearly a line stays text."""

import re
from itertools import combinations
from typing import NamedTuple

from markupsafe import Markup

WIDTH, HEIGHT = 9, 18
"""Of one character's cell, in pixels."""
ACROSS = re.compile(r"<?(?:\+?-)+\+?>?")
DOWN = re.compile(r"\^?(?:\+?\|)+\+?v?|\^\+|\+v")
# What only looks like part of an upright line: P(b | a), the v of a word, x^2.
WORDS = re.compile(r"\([^()|]*\|[^()|]*\)|\w[\w^]+")
PHRASE = re.compile(r"\S+(?: \S+)*")

Cell = complex
"""A column and a row, as the real and the imaginary part, so that a step is an addition."""


class Line(NamedTuple):
    first: Cell
    step: Cell
    marks: str

    @property
    def cells(self) -> list[Cell]:
        return [self.first + self.step * x for x in range(len(self.marks))]


def figure_svg(drawing: str, caption: str) -> Markup:
    rows = drawing.split("\n")
    rows = [row.ljust(max(map(len, rows))) for row in rows]
    across = _across(rows)
    down = _down(rows, _cells(across))
    drawn = _cells(across + down)
    paths = [_paths(line, drawn) for line in across + down]
    phrases = [
        (complex(found.start(), y), found[0])
        for y, row in enumerate(_without(rows, drawn))
        for found in PHRASE.finditer(row)
    ]
    return Markup(
        '<svg role="img" aria-label="{alternative}" width="{width}" height="{height}" '
        'viewBox="{left} {top} {width} {height}" font-size="15">'
        '<path class="boxes" d="{boxes}"/><path class="lines" d="{lines}"/>'
        '<path class="heads" d="{heads}"/>{texts}</svg>'
    ).format(
        alternative=f"Diagram: {caption} Its labels: {'; '.join(x for _, x in phrases)}",
        left=-WIDTH,
        top=-HEIGHT // 2,
        width=WIDTH * (len(rows[0]) + 1),
        height=HEIGHT * len(rows),
        boxes=_boxes(across, down),
        lines="".join(line for line, _ in paths),
        heads="".join(heads for _, heads in paths),
        texts=Markup().join(_text(*phrase) for phrase in phrases),
    )


def _across(rows: list[str]) -> list[Line]:
    return [
        Line(complex(run.start(), y), 1, run[0])
        for y, row in enumerate(rows)
        for run in ACROSS.finditer(row)
        if "---" in run[0] or (run[0] != "-" and not _touches_word(run))
    ]


def _touches_word(run: re.Match[str]) -> bool:
    beside = run.string[: run.start()][-1:] + run.string[run.end() :][:1]
    return any(map(str.isalnum, beside))


def _down(rows: list[str], across: set[Cell]) -> list[Line]:
    """Bars make a line only if they have an arrowhead or meet a line that runs across."""
    plus_signs = {
        complex(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "+"
    } - across
    bare = [WORDS.sub(lambda words: " " * len(words[0]), x) for x in _without(rows, plus_signs)]
    runs = (
        Line(complex(x, run.start()), 1j, run[0])
        for x, column in enumerate(zip(*bare))
        for run in DOWN.finditer("".join(column))
    )
    return [x for x in runs if x.marks.strip("|") or {x.first - 1j, x.cells[-1] + 1j} & across]


def _cells(lines: list[Line]) -> set[Cell]:
    return {cell for line in lines for cell in line.cells}


def _without(rows: list[str], cells: set[Cell]) -> list[str]:
    return [
        "".join(" " if complex(x, y) in cells else mark for x, mark in enumerate(row))
        for y, row in enumerate(rows)
    ]


def _paths(line: Line, drawn: set[Cell]) -> tuple[str, str]:
    """The outlines of the line itself, and of its arrowheads."""
    ends, heads = [], ""
    for index, outward in ((0, -line.step), (-1, line.step)):
        cell, mark = line.cells[index], line.marks[index]
        # A corner ends in its cell's middle. Other ends fill their cell, or reach the next line.
        reach = 0 if mark == "+" else 1 if cell + outward in drawn else 0.4
        end = _pixel(cell + outward * reach)
        if mark in "<>^v":
            tip, end, side = end, end - 9 * outward, 4j * outward
            heads += _outline(tip, end + side, end - side) + "Z"
        ends.append(end)
    return _outline(*ends), heads


def _boxes(across: list[Line], down: list[Line]) -> str:
    walls = {pair for line in down for pair in combinations(line.cells, 2)}
    edges = [(x.first, x.cells[-1]) for x in across if x.marks[0] == x.marks[-1] == "+"]
    return "".join(
        _outline(*map(_pixel, [*top, *reversed(bottom)])) + "Z"
        for top, bottom in combinations(edges, 2)
        if set(zip(top, bottom)) <= walls
    )


def _text(cell: Cell, words: str) -> Markup:
    """It keeps to the grid, whatever the width of the reader's font."""
    start = _pixel(cell) + complex(-WIDTH / 2, 5)
    return Markup('<text x="{:g}" y="{:g}" textLength="{}">{}</text>').format(
        start.real, start.imag, WIDTH * len(words), words
    )


def _pixel(cell: Cell) -> complex:
    return complex(cell.real * WIDTH, cell.imag * HEIGHT)


def _outline(*pixels: complex) -> str:
    return "M" + "L".join(f"{pixel.real:g} {pixel.imag:g}" for pixel in pixels)
