"""Rows of counts, as distributions."""

from collections.abc import Callable

from pictures import bars, heading, visible
from rich.console import Console
from texts import TINY, busiest, commonest, require_length

Row = dict[str, int]
SHOWN = 8


def demo(
    console: Console,
    count_bigrams: Callable[[str], dict[str, Row]],
    normalize: Callable[[Row], dict[str, float]],
    most_likely: Callable[[Row], str],
    corpus: str = TINY,
) -> None:
    require_length(corpus)
    table = count_bigrams(corpus)
    for context in busiest(table, 3):
        row, shares = table[context], normalize(table[context])
        best, shown = most_likely(row), commonest(shares, SHOWN)
        caption = (
            f"The row's total is {sum(row.values()):,}, and its shares add up to "
            f'{sum(shares.values()):.3f}. The most likely next symbol is "{visible(best)}", '
            f"with a count of {row[best]:,}."
        )
        labels, values = list(shown), [shares[symbol] for symbol in shown]
        if rest := [share for symbol, share in shares.items() if symbol not in shown]:
            labels.append(f"{len(rest):,} more")
            values.append(sum(rest))
        console.print(heading(f'P(symbol | "{visible(context)}")', caption))
        console.print(bars(labels, values, digits=3))
