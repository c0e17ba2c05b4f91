"""The pictures that the demos draw. Each can be read without colour, and has an ASCII form.

Here they are drawn for a terminal, and page_pictures.py draws the same figures for the web page.
"""

import math
import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle, zip_longest

import page_pictures as page
from rich.cells import cell_len, set_cell_size
from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

WIDTH = 80
PLOT_HEIGHT = 16
LABEL_WIDTH = 32
ENCODING = getattr(sys.stdout, "encoding", None) or "utf-8"
UNICODE = ENCODING.lower().startswith("utf")
SPACE = "␣" if UNICODE else "_"
SHADES = "░▒▓█" if UNICODE else ":+*#"
EIGHTHS = " ▏▎▍▌▋▊▉█" if UNICODE else "    #####"
FRAME = str.maketrans({} if UNICODE else dict(zip("─│┌┐└┘├┤┬┴┼", "-|+++++++++")))
MARKERS = list(zip("•ox+#=" if UNICODE else "*ox+#=", ["cyan", "magenta", "green", "yellow"] * 2))


class Picture:
    """It has two forms, and only the one that is shown gets made."""

    def __init__(self, terminal: Callable[[], RenderableType], html: Callable[[], str]) -> None:
        self.__rich__, self._repr_html_ = terminal, html


def on_page(console: Console) -> bool:
    """Whether the demo is drawn for a browser, which is slow and has no options or threads."""
    return getattr(console, "is_page", False)


def escaped(text: str) -> str:
    """The text on one line, with an escape such as \\n for whatever cannot be printed."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return shown.encode(ENCODING, "backslashreplace").decode(ENCODING)


def visible(text: str) -> str:
    """A symbol or token, escaped, and with a mark for each space at its start or end."""
    shown = escaped(text)
    if not cell_len(shown):  # an accent with no letter to sit on
        return ascii(shown)[1:-1]
    marked = shown.lstrip(" ").rjust(len(shown), SPACE)
    return marked.rstrip(" ").ljust(len(shown), SPACE)


def heading(title: str, caption: str) -> RenderableType:
    lines = Text(), Text(title, "bold"), Text(caption), Text()
    return Picture(lambda: Group(*lines), lambda: page.heading(title, caption))


def note(text: str) -> RenderableType:
    return Picture(lambda: Text(text), lambda: page.note(text))


def escaped_lines(text: str) -> str:
    return "\n".join(map(escaped, text.split("\n")))


def passage(text: str, given: str = "") -> RenderableType:
    """What a model wrote, after what it was given."""
    given, text = escaped_lines(given), escaped_lines(text)
    lines = (Text(textwrap.fill(line, WIDTH)) for line in (given + text).split("\n"))
    return Picture(lambda: Group(*lines), lambda: page.passage(given, text))


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> RenderableType:
    """Columns of text. The last takes the room that is left, and is cut off where that ends."""
    columns = [Column(Text(escaped(name)), no_wrap=True, overflow="crop") for name in headers]
    columns[-1].ratio = 1
    grid = Table(*columns, box=None, pad_edge=False, expand=True)
    cells = [[escaped(cell) for cell in row] for row in rows]
    for row in cells:
        grid.add_row(*map(Text, row))
    return Picture(lambda: grid, lambda: page.table([*map(escaped, headers)], cells))


def bars(labels: Iterable[str], values: Iterable[float], digits: int = 4) -> RenderableType:
    """A bar for each value. Negative ones point left, and +inf is an arrow off the scale."""
    names, numbers = [visible(label) for label in labels], [float(value) for value in values]
    figures = [f"{number + 0.0:,.{digits}f}" for number in numbers]
    name_width = min(max(map(cell_len, names), default=0), LABEL_WIDTH)
    figure_width = max(map(len, figures), default=0)
    low, high = _span(numbers)
    scale = (WIDTH - name_width - figure_width - 5) / (high - low)
    zero = round(-low * scale)
    lines = []
    for name, figure, number in zip(names, figures, numbers):
        length = abs(number) * scale if math.isfinite(number) else 0
        bar = _bar(round(length)).rjust(zero) if number < 0 else " " * zero + _bar(length)
        if number == math.inf:
            bar = " " * zero + ">".rjust(round(high * scale), "-")
        start = f"{set_cell_size(name, name_width)}  {figure:>{figure_width}}  "
        lines.append(Text.assemble(start, (bar, "magenta" if number < 0 else "cyan")))
    return _unwrapped(lines, lambda: page.bars(zip(names, figures, numbers), low, high))


def distributions(labels: Sequence[str], columns: Mapping[str, Iterable[float]]) -> RenderableType:
    """Named lists of probabilities, side by side and on one scale. Exactly 0 shows as a dash."""
    names = [visible(label) for label in labels]
    name_width = max(map(cell_len, names)) + 2
    width = (WIDTH - name_width) // len(columns)
    rows = list(zip(*columns.values()))
    _, high = _span(p for row in rows for p in row)
    scale = (width - 7) / high
    titles = "".join(set_cell_size(escaped(title), width) for title in columns)
    lines = [Text(" " * name_width + titles, "bold")]
    for name, row in zip(names, rows):
        lines.append(Text(set_cell_size(name, name_width)))
        for p in row:
            lines[-1].append(f"{p:.3f} " if p else "  -   ")
            lines[-1].append(_bar(p * scale).ljust(width - 6), "cyan")
    return _unwrapped(
        lines, lambda: page.distributions(names, [*map(escaped, columns)], rows, high)
    )


def heat_map(
    matrix: Iterable[Iterable[float]], row_labels: Iterable[str], column_labels: Iterable[str]
) -> RenderableType:
    """A shade for each value, and a blank for 0. Labels too wide for a column run downwards."""
    rows = [[float(value) for value in row] for row in matrix]
    names, columns = list(map(visible, row_labels)), list(map(visible, column_labels))
    name_width = min(max(map(cell_len, names)), LABEL_WIDTH)
    room = max((WIDTH - name_width - 1) // len(columns), 1)
    width = min(max(3, *(cell_len(label) + 1 for label in columns)), room)
    filled = width - 1 if width > 2 else width
    low, high = _span([value for row in rows for value in row])
    step = (high - low) / len(SHADES)

    def shade(value: float) -> str:
        if value == 0 == low or not math.isfinite(value):
            return " "
        return SHADES[min(max(math.ceil((value - low) / step), 1), len(SHADES)) - 1]

    stacks = [[label] if cell_len(label) <= filled else list(label) for label in columns]
    lines = [
        Text(" " * (name_width + 1) + "".join(set_cell_size(part, width) for part in level))
        for level in zip_longest(*stacks, fillvalue="")
    ]
    for name, row in zip(names, rows):
        cells = "".join((shade(value) * filled).ljust(width) for value in row)
        lines.append(Text.assemble(set_cell_size(name, name_width), " ", (cells, "cyan")))
    key = Text("blank 0   " if low == 0 else "")
    for place, mark in enumerate(SHADES, 1):
        key += Text.assemble((mark * 2, "cyan"), f" to {_short(low + place * step)}   ")
    ends = {end: _short(end) for end in (low, high)}
    return _unwrapped([*lines, Text(), key], lambda: page.heat_map(rows, names, columns, ends))


def curves(
    series: Mapping[str, tuple[Iterable[float], Iterable[float]]], x_label: str, y_label: str
) -> RenderableType:
    """A line for each named (xs, ys). Points that are not finite are left out."""
    lines = {
        escaped(name): [(float(x), float(y)) for x, y in zip(xs, ys) if math.isfinite(x + y)]
        for name, (xs, ys) in series.items()
    }
    if not (drawn := [point for points in lines.values() for point in points]):
        return note("No value is finite, so there is nothing to draw.")
    labels = escaped(x_label), escaped(y_label)
    ticks = [{tick: _short(tick) for tick in _ticks(values)} for values in zip(*drawn)]
    return Picture(lambda: _plot(lines, labels, ticks), lambda: page.curves(lines, labels, ticks))


def _plot(
    series: Mapping[str, Sequence[page.Point]], labels: Sequence[str], ticks: Sequence[page.Ticks]
) -> RenderableType:
    import plotext  # type: ignore[import-untyped]  # slow to load, and most demos need none

    figure = plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.plot_size(WIDTH - 1, PLOT_HEIGHT)
    key = Text(labels[1])
    drawn: list[tuple[float, float]] = []
    for (name, points), (marker, colour) in zip(series.items(), cycle(MARKERS)):
        if points:
            figure.draw(figure.signal(*map(list, zip(*points)), marker=marker).lines())
        drawn += points
        key += Text.assemble("   ", (marker * 2, colour), " ", name)
    for axis, values, marks in zip("xy", zip(*drawn), ticks):
        figure.ruler(axis).lim(min(*values, *marks), max(*values, *marks))
        figure.ruler(axis).ticks([*marks], [*marks.values()])
    plot = Text(figure.build().string(colorless=True).rstrip().translate(FRAME))
    for marker, colour in MARKERS[: len(series)]:
        plot.highlight_words([marker], colour)
    return Group(key, _joined([plot, Text(labels[0].center(WIDTH).rstrip())]))


def _bar(length: float) -> str:
    whole, part = divmod(round(length * 8), 8)
    return (EIGHTHS[-1] * whole + EIGHTHS[part]).rstrip()


def _ticks(values: Sequence[float]) -> list[float]:
    """Up to eight round numbers among the values."""
    low, high = min(values), max(values)
    if math.isclose(low, high, abs_tol=1e-12):
        return [low - 1, low, low + 1]
    unit = 10.0 ** math.floor(math.log10((high - low) / 7))
    step = next(unit * size for size in (1, 2, 5, 10) if (high - low) / (unit * size) <= 7.001)
    if all(value.is_integer() for value in values):
        step = max(step, 1)
    return [place * step for place in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _span(values: Iterable[float]) -> tuple[float, float]:
    """A range that holds 0 and every finite value."""
    finite = [0.0, *filter(math.isfinite, values)]
    return (min(finite), max(finite)) if any(finite) else (0.0, 1.0)


def _short(number: float) -> str:
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e12 else f"{number + 0.0:.4g}"


def _unwrapped(lines: Iterable[Text], html: Callable[[], str]) -> RenderableType:
    return Picture(lambda: _joined(lines), html)


def _joined(lines: Iterable[Text]) -> RenderableType:
    return Group(Text("\n", no_wrap=True, overflow="crop").join(lines))
