"""The loop that greedy generation falls into."""

from collections.abc import Callable

from pictures import bars, heading, table, visible
from rich.console import Console
from texts import TINY, busiest, require_length

Table = dict[str, dict[str, int]]
LENGTH = 80
STEPS_SHOWN = 12
LONGEST_LOOP_SHOWN = 10


def demo(
    console: Console,
    count_bigrams: Callable[[str], Table],
    conditional_probability: Callable[[Table, str, str], float],
    greedy_generate: Callable[[Table, str, int], str],
    greedy_cycle: Callable[[Table, str], str],
    corpus: str = TINY,
) -> None:
    require_length(corpus)
    counts = count_bigrams(corpus)
    start = corpus[0]
    walk, loop = greedy_generate(counts, start, STEPS_SHOWN + 1), greedy_cycle(counts, start)
    caption = "Each step takes the top of a row, and its bar is the probability of that choice. "
    if loop:
        caption += f'The walk comes back to "{visible(loop[0])}", so it repeats for ever.'
    else:
        caption += "This walk finds no loop: it reaches a symbol that nothing ever followed."
    steps = list(zip(walk, walk[1:]))
    labels = [f"{visible(before)} -> {visible(after)}" for before, after in steps]
    console.print(heading(f'The greedy walk from "{visible(start)}"', caption))
    console.print(bars(labels, [conditional_probability(counts, *step) for step in steps], 3))

    rows = [
        (
            visible(first),
            _brief(greedy_cycle(counts, first)),
            greedy_generate(counts, first, LENGTH),
        )
        for first in busiest(counts, 8)
    ]
    console.print(heading("Other starts", "Wherever it starts, a greedy text loops or stops."))
    console.print(table(["start", "loop", "text"], rows))


def _brief(loop: str) -> str:
    return f"({len(loop)} symbols)" if len(loop) > LONGEST_LOOP_SHOWN else visible(loop) or "(none)"
