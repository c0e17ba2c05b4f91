"""A product underflows while the sum of its logs carries on."""

import math
from bisect import bisect_left
from collections.abc import Callable
from itertools import cycle, islice

from pictures import curves, heading, table
from rich.console import Console
from texts import TINY, require_length

Row = dict[str, int]
Table = dict[str, Row]
MOST_FACTORS = 5000


def demo(
    console: Console,
    count_symbols: Callable[[str], Row],
    count_bigrams: Callable[[str], Table],
    step_probabilities: Callable[[Row, Table, str], list[float]],
    product: Callable[[list[float]], float],
    log_probability: Callable[[list[float]], float],
    corpus: str = TINY,
) -> None:
    require_length(corpus)
    steps = step_probabilities(count_symbols(corpus), count_bigrams(corpus), corpus[:MOST_FACTORS])
    factors = list(islice(cycle(steps), MOST_FACTORS))
    first_zero = bisect_left(range(MOST_FACTORS + 1), True, key=lambda n: product(factors[:n]) == 0)
    end = min(first_zero * 3 // 2, MOST_FACTORS)
    caption = "The corpus is scored by its own table, one factor for each symbol. "
    if len(steps) < end:
        caption += f"It has only {len(steps):,}, so they are used over and over. "
    if first_zero <= end:
        caption += (
            f"At factor {first_zero:,} the product becomes 0.0 and has no log any more, though "
            "no factor is 0. The sum of the logs carries on."
        )
    else:
        caption += f"This text is so predictable that {end:,} factors leave the product above 0."
    console.print(heading("Multiplying against adding logs", caption))

    lengths = range(0, end + 1, max(end // 150, 1))
    products = [product(factors[:n]) for n in lengths]
    series = {
        "sum of the logs": (lengths, [log_probability(factors[:n]) for n in lengths]),
        "log of the product": (lengths, [math.log(p) if p else -math.inf for p in products]),
    }
    console.print(curves(series, "factors", "log probability"))
    rows = [
        (f"{n:,}", f"{product(factors[:n]):.3g}", f"{log_probability(factors[:n]):,.1f}")
        for n in sorted({1, 10, 100, first_zero - 1, first_zero, end})
        if n <= end
    ]
    console.print("", table(["factors", "product", "sum of the logs"], rows))
