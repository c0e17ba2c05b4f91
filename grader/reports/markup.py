"""Write text into HTML."""

from collections.abc import Iterable
from html import escape

from grader.reports.terminal import Line
from grader.reports.text import printable

# Legible on white and on the dark themes of Jupyter and Colab alike.
COLOURS = {"green": "#1a8a3c", "red": "#d93f3f", "yellow": "#b36b00", "cyan": "#2a7fd4"}


def as_html(text: object) -> str:
    return escape(printable(str(text)))


def lines_as_html(lines: Iterable[Line]) -> str:
    return '<pre style="white-space:pre;overflow-x:auto">' + "\n".join(map(_span, lines)) + "</pre>"


def _span(line: Line) -> str:
    style = f"color:{COLOURS[line.colour]};" if line.colour else ""
    style += "font-weight:bold" if line.bold else ""
    return f'<span style="{style}">{as_html(line.text)}</span>' if style else as_html(line.text)
