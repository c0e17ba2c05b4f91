"""Write text into HTML."""

import base64
import hashlib
from collections.abc import Iterable
from html import escape

from grader.reports.terminal import Line
from grader.reports.text import printable

# Legible on white and on the dark themes of Jupyter and Colab alike.
COLOURS = {"green": "#1a8a3c", "red": "#d93f3f", "yellow": "#b36b00", "cyan": "#2a7fd4"}
GENERATOR = '<meta name="generator" content="lmkata">'
BASE_STYLE = "body{font:15px/1.45 system-ui,sans-serif;margin:2em;color:#1c2026;background:#fff}"


def as_html(text: object) -> str:
    return escape(printable(str(text)))


def lines_as_html(lines: Iterable[Line]) -> str:
    return '<pre style="white-space:pre;overflow-x:auto">' + "\n".join(map(_span, lines)) + "</pre>"


def _span(line: Line) -> str:
    style = f"color:{COLOURS[line.colour]};" if line.colour else ""
    style += "font-weight:bold" if line.bold else ""
    return f'<span style="{style}">{as_html(line.text)}</span>' if style else as_html(line.text)


def page(title: str, style: str, body: str, script: str = "") -> str:
    """A page that loads nothing, and in which no script but its own can run."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8">{GENERATOR}'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{as_html(title)}</title><style>{BASE_STYLE}{style}</style>\n"
        f"<h1>{as_html(title)}</h1>\n{body}\n{f'<script>{script}</script>' if script else ''}"
    )
