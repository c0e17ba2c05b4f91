"""The table of bigram counts, as a heat map."""

from collections.abc import Callable

from pictures import bars, heading, heat_map, visible
from rich.console import Console
from texts import TINY, commonest, require_length

SHOWN = 24


def demo(
    console: Console,
    count_symbols: Callable[[str], dict[str, int]],
    vocabulary: Callable[[str], list[str]],
    count_bigrams: Callable[[str], dict[str, dict[str, int]]],
    corpus: str = TINY,
) -> None:
    require_length(corpus)
    symbols, table = vocabulary(corpus), count_bigrams(corpus)
    common = commonest(count_symbols(corpus), SHOWN)
    shown = [symbol for symbol in symbols if symbol in common]
    pairs = {first + second: n for first, row in table.items() for second, n in row.items()}
    caption = (
        f"The corpus is {len(corpus):,} symbols long, with a vocabulary of {len(symbols):,}. "
        "Find a symbol on the left, and its row shows how often each symbol came next. "
        f"The text fills {len(pairs):,} of the table's {len(symbols) ** 2:,} cells."
    )
    if len(shown) < len(symbols):
        caption += f" These are the {len(shown)} commonest symbols."
    if " " in shown:
        caption += f" {visible(' ')} is the space."
    console.print(heading("What follows what", caption))
    counts = [[table.get(first, {}).get(second, 0) for second in shown] for first in shown]
    console.print(heat_map(counts, shown, shown))

    top = commonest(pairs, 6)
    console.print(heading("The commonest pairs", "Each is one cell of the table."))
    console.print(bars(top, [pairs[pair] for pair in top], digits=0))
