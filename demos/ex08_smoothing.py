"""What smoothing moves, and how much of it is best."""

from collections.abc import Callable

from pictures import bars, distributions, heading, visible
from rich.console import Console
from texts import busiest, commonest, training_and_held_out

Table = dict[str, dict[str, int]]
CONTEXT_LENGTH = 3
KS = (1e-6, 1e-5, 0.0001, 0.001, 0.01, 0.1, 1.0, 10.0)
MODEST_TOTAL = 20


def demo(
    console: Console,
    vocabulary: Callable[[str], list[str]],
    conditional_probability: Callable[[Table, str, str], float],
    count_ngrams: Callable[[str, int], Table],
    add_k_probability: Callable[[Table, str, str, int, float], float],
    smoothed_perplexity: Callable[[Table, int, str, int, float], float],
    corpus: str | None = None,
) -> None:
    training, held_out = training_and_held_out(console, corpus)
    length = min(CONTEXT_LENGTH, len(held_out) - 1)
    table, symbols = count_ngrams(training, length), vocabulary(training + held_out)

    # Smoothing hardly shows in a row with thousands of counts.
    modest = {context: row for context, row in table.items() if sum(row.values()) <= MODEST_TOTAL}
    [context] = busiest(modest or table)
    seen = commonest(table[context], 6)
    unseen = [symbol for symbol in symbols if symbol not in table[context]]
    columns = {"counted": [conditional_probability(table, context, s) for s in seen] + [0.0]}
    for k in (0.01, 0.1, 1.0):
        shares = {s: add_k_probability(table, context, s, len(symbols), k) for s in seen + unseen}
        columns[f"k = {k:g}"] = [shares[s] for s in seen] + [sum(shares[s] for s in unseen)]
    caption = (
        f"This row's total is {sum(table[context].values()):,}, and the vocabulary's size is "
        f"{len(symbols):,}. The last line adds up the symbols that the row never saw: what they "
        "gain, the others lose."
    )
    console.print(heading(f'What smoothing moves after "{visible(context)}"', caption))
    console.print(distributions([*seen, f"{len(unseen):,} unseen"], columns))

    scores = [smoothed_perplexity(table, length, held_out, len(symbols), k) for k in KS]
    caption = (
        f"Context length {length}, with {len(training):,} symbols counted and {len(held_out):,} "
        "held out. A small k makes an unseen step costly, and a large k drowns the counts. "
        f"The lowest here is at k = {KS[scores.index(min(scores))]:g}."
    )
    console.print(heading("Held-out perplexity by k", caption))
    console.print(bars([f"k = {k:g}" for k in KS], scores, digits=2))
