"""How the table outgrows any text."""

import math
from collections.abc import Callable

from pictures import bars, curves, heading, table
from rich.console import Console
from texts import MOST_COUNTED, TINY, require_length, say_if_cut

LENGTHS = (0, 1, 2, 4, 8, 16)
TOKENS, DIMENSION = 50_000, 256


def demo(
    console: Console,
    vocabulary: Callable[[str], list[str]],
    count_ngrams: Callable[[str, int], dict[str, dict[str, int]]],
    table_cells: Callable[[int, int], int],
    compact: Callable[[int], str],
    factored_parameters: Callable[[int, int], int],
    corpus: str = TINY,
) -> None:
    require_length(corpus)
    say_if_cut(console, corpus, MOST_COUNTED, "first", "corpus")
    text = corpus[:MOST_COUNTED]
    size = len(vocabulary(text))
    lengths = [n for n in LENGTHS if n < len(text)]
    cells = [table_cells(size, n) for n in lengths]
    filled = [sum(map(len, count_ngrams(text, n).values())) for n in lengths]
    caption = (
        f"Each further symbol of context multiplies the cells by the vocabulary's size, {size:,}. "
        f"But {len(text):,} symbols of text can never fill more than {len(text):,} of them. "
        "On this scale, 1 higher is 10 times as many."
    )
    console.print(heading("The table and the text", caption))
    series = {
        "cells": (lengths, [math.log10(n) for n in cells]),
        "cells that the text fills": (lengths, [math.log10(n) for n in filled]),
    }
    console.print(curves(series, "context length", "power of ten"))
    rows = [(str(n), compact(a), compact(b)) for n, a, b in zip(lengths, cells, filled)]
    console.print("", table(["context length", "cells", "filled"], rows))

    caption = f"The numbers to store for {TOKENS:,} tokens, with embeddings of {DIMENSION}."
    console.print(heading("Computing a row in place of storing it", caption))
    numbers = [table_cells(TOKENS, 1), factored_parameters(TOKENS, DIMENSION)]
    console.print(bars(["bigram table", "two matrices"], numbers, digits=0))
