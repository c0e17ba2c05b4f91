"""One table, and a text for each seed."""

from collections.abc import Callable

from pictures import distributions, heading, table, visible
from rich.console import Console
from texts import TINY, busiest, commonest, require_length

Row = dict[str, int]
Table = dict[str, Row]
LENGTH = 60
SEEDS = (1, 2, 3, 4, 5, 1)


def demo(
    console: Console,
    count_bigrams: Callable[[str], Table],
    normalize: Callable[[Row], dict[str, float]],
    uniform_draws: Callable[[int, int], list[float]],
    pick: Callable[[Row, float], str],
    sample_generate: Callable[[Table, str, int, int], str],
    corpus: str = TINY,
) -> None:
    require_length(corpus)
    counts = count_bigrams(corpus)
    rows = [(str(seed), sample_generate(counts, corpus[0], LENGTH, seed)) for seed in SEEDS]
    caption = (
        "The table and the start stay the same, and only the draws change. Different texts: "
        f"{len({text for _, text in rows})} from {len(set(SEEDS))} seeds. "
        "Seed 1 is there twice, because a seed always writes the same text."
    )
    console.print(heading("A text for each seed", caption))
    console.print(table(["seed", "text"], rows))

    [context] = busiest(counts)
    shares = normalize(counts[context])
    shown = commonest(shares, 8)
    columns = {}
    for draws in (20, 2000):
        picks = [pick(counts[context], u) for u in uniform_draws(1, draws)]
        columns[f"{draws:,} draws"] = [picks.count(symbol) / draws for symbol in shown]
    columns["probability"] = [shares[symbol] for symbol in shown]
    caption = "Over many draws, a symbol's share of the picks tends to its probability."
    console.print(heading(f'What is picked after "{visible(context)}"', caption))
    console.print(distributions(shown, columns))
