"""One table, and a text for each seed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pictures import distributions, heading, table, visible
from rich.console import Console
from texts import TINY, busiest, commonest, require_length

Row = dict[str, int]
Table = dict[str, Row]
LENGTH = 60
TEXTS = 5
TOP_COUNT = 10**9  # large, so that rounding to whole counts hardly moves a share


def demo(
    console: Console,
    borrow: Callable[[str], Any],
    count_bigrams: Callable[[str], Table],
    normalize: Callable[[Row], dict[str, float]],
    uniform_draws: Callable[[int, int], list[float]],
    pick: Callable[[Row, float], str],
    sample_generate: Callable[[Table, str, int, int], str],
    corpus: str = TINY,
    temperature: float = 1.0,
    top_p: float = 1.0,
    seed: int = 1,
) -> None:
    require_length(corpus)
    counts = count_bigrams(corpus)
    [context] = busiest(counts)
    shown = commonest(counts[context], 8)
    if temperature != 1:
        counts = _reshaped(counts, borrow("apply_temperature"), temperature)
        console.print(f"Each row is reshaped by a temperature of {temperature:g} (lesson 12).")
    if top_p != 1:
        counts = _reshaped(counts, borrow("top_p"), top_p)
        console.print(f"Each row is cut down by a top-p of {top_p:g} (lesson 12).")

    seeds = [*range(seed, seed + TEXTS), seed]
    rows = [(str(one), sample_generate(counts, corpus[0], LENGTH, one)) for one in seeds]
    caption = (
        "The table and the start stay the same, and only the draws change. Different texts: "
        f"{len({text for _, text in rows})} from {TEXTS} seeds. "
        f"Seed {seed} is there twice, because a seed always writes the same text."
    )
    console.print(heading("A text for each seed", caption))
    console.print(table(["seed", "text"], rows))

    shares = normalize(counts[context])
    columns = {}
    for draws in (20, 2000):
        picks = [pick(counts[context], u) for u in uniform_draws(seed, draws)]
        columns[f"{draws:,} draws"] = [picks.count(symbol) / draws for symbol in shown]
    columns["probability"] = [shares.get(symbol, 0.0) for symbol in shown]
    caption = "Over many draws, a symbol's share of the picks tends to its probability."
    console.print(heading(f'What is picked after "{visible(context)}"', caption))
    console.print(distributions(shown, columns))


def _reshaped(counts: Table, edit: Callable[[Any, float], Any], setting: float) -> Table:
    """Lesson 12 edits logits and this lesson samples counts, so go there and back."""
    reshaped = {}
    for context, row in counts.items():
        symbols = sorted(row)
        logits = np.log([row[symbol] for symbol in symbols])
        weights = np.rint(TOP_COUNT * np.exp(edit(logits - logits.max(), setting)))
        reshaped[context] = {symbol: int(n) for symbol, n in zip(symbols, weights) if n}
    return reshaped
