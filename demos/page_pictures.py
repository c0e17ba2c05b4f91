"""The pictures as HTML and SVG, for the web page. pictures.py prepares what they show.

The page allows no inline style, so sizes are attributes, and its pictures.css styles the classes.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from rich.cells import cell_len

Point = tuple[float, float]
Ticks = Mapping[float, str]
FIGURE = re.compile(r"(→ )? *-?([\d,.]+(e[-+]\d+)?%?|inf)|↓|")
CELL, LETTER = 26, 8  # in a heat map's own units
MOST_DOTS = 20
COLOURS = 4


class Html(str):
    """Markup. Any other string is text, and `tag` escapes it."""


def tag(name: str, kind: str = "", *inside: str, **attributes: object) -> Html:
    settings = "".join(
        f' {key.replace("_", "-")}="{escape(str(round(x, 2) if isinstance(x, float) else x))}"'
        for key, x in ({"class": kind} | attributes).items()
        if x != ""
    )
    content = "".join(part if isinstance(part, Html) else escape(part) for part in inside)
    return Html(f"<{name}{settings}>{content}</{name}>")


def heading(title: str, caption: str) -> Html:
    return Html(tag("h3", "", title) + tag("p", "caption", caption))


def note(text: str) -> Html:
    return tag("p", "note", text)


def table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> Html:
    kinds = [
        "number" if all(map(FIGURE.fullmatch, column)) else "text" for column in zip(*rows)
    ] or ["text"] * len(headers)
    head = [tag("th", kind, name, scope="col") for kind, name in zip(kinds, headers)]
    body = [[tag("td", kind, cell) for kind, cell in zip(kinds, row)] for row in rows]
    return _table("figures", head, body)


def bars(rows: Iterable[tuple[str, str, float]], low: float, high: float) -> Html:
    """Each row has a name, a figure and its number."""
    body = [
        [_name(name), tag("td", "number", figure), tag("td", "track", _bar(number, low, high))]
        for name, figure, number in rows
    ]
    return _table("bars", [], body)


def distributions(
    names: Sequence[str], titles: Sequence[str], rows: Sequence[Sequence[float]], high: float
) -> Html:
    def cell(p: float) -> Html:
        return tag("td", "" if p else "zero", f"{p:.3f}" if p else "-", _bar(p, 0, high))

    width = f"{100 // len(titles)}%"  # equal columns keep the bars on one scale
    head = [tag("td"), *(tag("th", "", title, scope="col", width=width) for title in titles)]
    return _table("shares", head, [[_name(x), *map(cell, row)] for x, row in zip(names, rows)])


def _table(kind: str, head: Sequence[Html], body: Iterable[Sequence[Html]]) -> Html:
    top = tag("thead", "", tag("tr", "", *head)) if head else ""
    rows = tag("tbody", "", *(tag("tr", "", *cells) for cells in body))
    return tag("div", "wide", tag("table", kind, top, rows))


def _name(name: str) -> Html:
    return tag("th", "text", name.replace(" -> ", " → "), scope="row")


def _bar(number: float, low: float, high: float) -> Html:
    """The figure beside it is its text alternative."""
    end = high if number == math.inf else number if math.isfinite(number) else 0
    start, width = (min(end, 0) - low) / (high - low), abs(end) / (high - low)
    if number == math.inf:
        shape = tag("line", "endless", x1=f"{start:.2%}", x2="100%", y1="50%", y2="50%")
    else:
        kind = "below" if number < 0 else ""
        shape = tag("rect", kind, x=f"{start:.2%}", width=f"{width:.2%}", height="100%", rx=2)
    return tag("svg", "length", shape, aria_hidden="true")


def heat_map(
    rows: Sequence[Sequence[float]], names: Sequence[str], columns: Sequence[str], ends: Ticks
) -> Html:
    """`ends` has the lowest and the highest value of the scale."""
    low, high = ends
    longest = max(map(cell_len, columns))
    left = LETTER * max(map(cell_len, names)) + 10
    top = 20 if longest <= 2 else LETTER * longest + 10
    size = CELL if longest <= 2 else CELL * 3 // 2

    def square(value: float, words: str, x: int, y: int) -> Html:
        share = (value - low) / (high - low) if math.isfinite(value) else 0
        kind, opacity = ("hot", 0.14 + 0.86 * share) if share else ("cold", "")
        box = {"x": x, "y": y, "width": size - 2, "height": size - 2, "rx": 3}
        return tag("rect", kind, words and tag("title", "", words), fill_opacity=opacity, **box)

    parts, cells = [], []
    for place, label in enumerate(columns):
        x, y = left + size * place + size // 2 - 1, top - 10
        turn = f"rotate(-90 {x} {y + 4})" if longest > 2 else ""
        parts.append(
            tag("text", "" if turn else "middle", label, x=x, y=y + 4 * bool(turn), transform=turn)
        )
    for line, (name, row) in enumerate(zip(names, rows)):
        y = top + size * line
        parts.append(tag("text", "end", name, x=left - 6, y=y + size // 2 - 1))
        for place, (label, value) in enumerate(zip(columns, row)):
            words = f"{name} → {label}: {value:,.{0 if value.is_integer() else 3}f}"
            parts.append(square(value, words if value else "", left + size * place, y))
            cells += [(value, words)] if math.isfinite(value) else []
    largest = "; ".join(words for _, words in sorted(cells, key=lambda cell: -cell[0])[:5])
    words = f"A heat map of {len(names)} rows and {len(columns)} columns. Largest: {largest}."
    width, height = left + size * len(columns), top + size * len(names)
    box = f"0 0 {width} {height}"
    picture = tag("svg", "heat", *parts, viewBox=box, width=width, role="img", aria_label=words)
    steps = (square(low + (high - low) * n / 5, "", size * n, 0) for n in range(6))
    scale = tag("svg", "scale", *steps, viewBox=f"0 0 {6 * size} {size}", aria_hidden="true")
    return tag("figure", "", picture, tag("figcaption", "", ends[low], scale, ends[high]))


def curves(
    series: Mapping[str, Sequence[Point]], labels: Sequence[str], ticks: Sequence[Ticks]
) -> Html:
    """Places are in percent, so that the plot takes any width and its text keeps its size."""
    drawn = [point for points in series.values() for point in points]
    spans = [(min(*v, *marks), max(*v, *marks)) for v, marks in zip(zip(*drawn), ticks)]

    def placed(axis: int, value: float) -> float:
        low, high = spans[axis]
        return float(round(100 * (high - value if axis else value - low) / (high - low), 2))

    parts, key, words = [], [], [f"A plot of {labels[1]} against {labels[0]}."]
    for value, figure in ticks[0].items():
        x = f"{placed(0, value)}%"
        parts.append(tag("line", "grid", x1=x, x2=x, y2="100%"))
        parts.append(tag("text", "middle", figure, x=x, y="100%", dy=16))
    for value, figure in ticks[1].items():
        y = f"{placed(1, value)}%"
        parts.append(tag("line", "grid", x2="100%", y1=y, y2=y))
        parts.append(tag("text", "end", figure, x=-8, y=y))
    for number, (name, points) in enumerate(series.items()):
        kind = f"series-{number % COLOURS}"
        places = [(placed(0, x), placed(1, y)) for x, y in points]
        line = tag("polyline", "curve", points=" ".join(f"{x},{y}" for x, y in places))
        stretched = tag("svg", "", line, viewBox="0 0 100 100", preserveAspectRatio="none")
        dotted = places if len(places) <= MOST_DOTS else places[-1:]
        dots = (tag("circle", "", cx=f"{x}%", cy=f"{y}%", r=3.5) for x, y in dotted)
        parts.append(tag("g", kind, stretched, *dots))
        sample = tag("line", "curve", x2="100%", y1="50%", y2="50%")
        key.append(tag("span", "", tag("svg", f"sample {kind}", sample, aria_hidden="true"), name))
        if points:
            first, last = (f"{y:.4g} at {x:g}" for x, y in (points[0], points[-1]))
            words.append(f"{name}: from {first} to {last}.")
    plot = tag("svg", "plot", *parts, role="img", aria_label=" ".join(words))
    legend = tag("figcaption", "", tag("b", "", labels[1]), *key)
    return tag("figure", "", legend, plot, tag("div", "axis", labels[0]))


def tokens(names: Sequence[str], ids: Sequence[int]) -> Html:
    boxes = (
        tag("li", f"series-{n % COLOURS}", tag("span", "", name), " ", tag("small", "", str(id)))
        for n, (name, id) in enumerate(zip(names, ids))
    )
    return tag("ol", "tokens", *boxes, aria_label="Tokens, each with its id")


def passage(given: str, written: str) -> Html:
    return tag("p", "passage", tag("span", "given", given), written)


def passages(titled: Mapping[str, Sequence[str]]) -> Html:
    parts = (tag("div", "", tag("h4", "", title), passage(*x)) for title, x in titled.items())
    return tag("div", "passages", *parts)
