"""Show a real model's text: cut into tokens, or as it is being written."""

import re
from collections.abc import Callable

import page_pictures as page
from pictures import Picture, escaped, heading, on_page, passage, visible
from rich.cells import cell_len, chop_cells
from rich.columns import Columns
from rich.console import Console
from rich.text import Text

MOST_TOKENS = 48


def show_tokens(console: Console, ids: list[int], vocabulary: list[str]) -> None:
    caption = f"The model sees only the id under each token. Tokens: {len(ids):,}."
    if len(ids) > MOST_TOKENS:
        caption += f" These are the last {MOST_TOKENS}."
    last = ids[-MOST_TOKENS:]
    names = [visible(vocabulary[id]) for id in last]
    cells = [Text.assemble((name, "cyan"), f"\n{id}") for name, id in zip(names, last)]
    console.print(heading("How the prompt is cut into tokens", caption))
    console.print(Picture(lambda: Columns(cells, padding=(0, 2)), lambda: page.tokens(names, last)))


class Stream:
    """Prints tokens as they come, starting a new line where a word would not fit.

    A page gets the whole text at the end, and wraps it to its own width.
    """

    def __init__(self, console: Console, decode: Callable[[list[int]], str], opening: str) -> None:
        self._console, self._decode = console, decode
        self._column = self._printed = 0
        self._waiting = ""  # it ends in a character that lacks some bytes yet
        self._parts: list[str] = []
        self._write(opening, "bold")

    def show(self, ids: list[int]) -> None:
        """`ids` holds all that has been written so far."""
        self._waiting = self._decode(ids[self._printed :])
        if self._waiting and not self._waiting.endswith("\N{REPLACEMENT CHARACTER}"):
            self._write(self._waiting, "cyan")
            self._printed, self._waiting = len(ids), ""

    def finish(self) -> None:
        self._write(f"{self._waiting}\n", "cyan")
        if on_page(self._console):
            opening, *written = self._parts
            self._console.print(passage("".join(written).rstrip(), opening))

    def _write(self, text: str, style: str) -> None:
        if on_page(console := self._console):
            self._parts.append(text)
            return
        for word in re.findall(r"\n| ?[^ \n]+| ", text):
            if word == "\n":
                console.print()
                self._column = 0
                continue
            for piece in chop_cells(escaped(word), console.width):
                if self._column + cell_len(piece) > console.width:
                    console.print()
                    piece, self._column = piece.lstrip(" "), 0
                console.print(piece, style=style, end="", soft_wrap=True)
                self._column += cell_len(piece)
