"""What axes and broadcasting do, and how much faster a whole array is than a loop."""

from collections.abc import Callable
from timeit import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pictures import bars, heading, heat_map, on_page, table, visible
from rich.console import Console, RenderableType

Array = NDArray[Any]
READINGS = np.array([[1.0, 2.0, 6.0, 5.0], [4.0, 8.0, 3.0, 3.0], [5.0, 5.0, 4.0, 2.0]])
TEXT = "the cat sat on the mat and the dog sat on the cat"
ROWS, COLUMNS = 1_000, 200


def demo(
    console: Console,
    biggest_jumps: Callable[[Array], Array],
    chance_counts: Callable[[Array], Array],
    bigram_grid: Callable[[Array, int], Array],
) -> None:
    caption = (
        "Your biggest_jumps removes the last axis: shape (3, 4) becomes (3,), on the right. Given "
        "the transpose, it runs down the columns and leaves (4,), at the bottom."
    )
    console.print(heading("A reduction removes an axis", caption))
    across, down = biggest_jumps(READINGS), biggest_jumps(READINGS.T)
    console.print(with_margins(console, READINGS, list("012"), list("0123"), "jump", across, down))

    symbols = sorted(set(TEXT))
    size = len(symbols)
    texts = np.array([[symbols.index(symbol) for symbol in TEXT]])
    counts = np.array(bigram_grid(texts, size), dtype=float)
    console.print(heading("Counts in an array", f'Your bigram_grid of "{TEXT}".'))
    console.print(heat_map(counts, symbols, symbols))

    caption = (
        f"Your chance_counts spreads the column of totals on the right, shape ({size}, 1), across "
        f"the row of totals at the bottom, (1, {size}). Every row comes out in the same "
        "proportions, and the pattern above is gone."
    )
    console.print(heading("Broadcasting fills a table from its edges", caption))
    chance, names = chance_counts(counts), list(map(visible, symbols))
    console.print(
        with_margins(console, chance, names, names, "total", counts.sum(1), counts.sum(0))
    )

    race(console, biggest_jumps)


def with_margins(
    console: Console,
    cells: Array,
    rows: list[str],
    columns: list[str],
    name: str,
    right: Array,
    bottom: Array,
) -> RenderableType:
    """A table with a figure to the right of each row and below each column."""

    def figures(numbers: Array) -> list[str]:
        return [f"{round(float(number), 1):g}" for number in numbers]

    across, down = "→↓" if on_page(console) else ">v"
    lines = [
        [row, *figures(line), f"{across} {end:g}"] for row, line, end in zip(rows, cells, right)
    ]
    arrows = ["", *down * len(columns), ""]
    return table(["", *columns, name], [*lines, arrows, [name, *figures(bottom), ""]])


def race(console: Console, biggest_jumps: Callable[[Array], Array]) -> None:
    numbers = np.random.default_rng(0).normal(size=(ROWS, COLUMNS))
    plain = numbers.tolist()
    ways: dict[str, Callable[[], object]] = {
        "squares, by loops": lambda: [sum(x * x for x in row) for row in plain],
        "squares, as an array": lambda: (numbers * numbers).sum(axis=1),
        "your biggest_jumps": lambda: biggest_jumps(numbers),
    }
    times = [1000 * min(repeat(way, number=1, repeat=3)) for way in ways.values()]
    caption = (
        f"Milliseconds to add up the squares in each of {ROWS:,} rows of {COLUMNS} numbers. On "
        f"this computer the array is {times[0] / times[1]:.0f} times as fast. Your biggest_jumps "
        "gets the same rows: if it takes as long as the loops, look for a loop in it."
    )
    console.print(heading("A loop against a whole array", caption))
    console.print(bars(ways, times, digits=2))
