"""The loss falls towards that of the counted table, and the gradient gets a check."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from pictures import curves, distributions, heading, table, visible
from rich.console import Console
from texts import TINY, busiest, commonest, require_length

Array = NDArray[np.float64]
STEPS = 200
MOST_SYMBOLS = 150
NUDGE = 0.001


def demo(
    console: Console,
    count_bigrams: Callable[[str], dict[str, dict[str, int]]],
    softmax: Callable[[Array], Array],
    loss: Callable[[Array, Array], float],
    gradient: Callable[[Array, Array], Array],
    train: Callable[[Array, float, int], tuple[Array, list[float]]],
    corpus: str = TINY,
) -> None:
    require_length(corpus)
    bigrams = count_bigrams(corpus)
    [context] = busiest(bigrams)
    shown = commonest(bigrams[context], 8)
    symbols = list(dict.fromkeys([context, *shown, *busiest(bigrams, MOST_SYMBOLS), corpus[-1]]))
    counts = np.array([[bigrams.get(a, {}).get(b, 0) for b in symbols] for a in symbols], float)
    counted_logits = np.log(counts + 1e-12)
    floor = loss(counted_logits, counts)

    # The busiest row has the steepest slope, so it limits the rate at which steps stay safe.
    rate = round(2.5 * counts.sum() / counts.sum(axis=1).max())
    logits, losses = train(counts, rate, STEPS)
    steps = range(STEPS + 1)
    series = {
        "counted table": (steps, [floor] * len(steps)),
        f"rate {rate / 10:g}": (steps, train(counts, rate / 10, STEPS)[1]),
        f"rate {rate}": (steps, losses),
    }
    caption = (
        f"With all logits 0 the loss is {losses[0]:z.3f}. After {STEPS} steps at rate {rate} it is "
        f"{losses[-1]:z.3f}. No logits can beat the counted table, at {floor:z.3f}."
    )
    if counts.sum() < len(corpus) - 1:
        caption += f" To be quick, this keeps only the pairs among {len(symbols)} common symbols."
    console.print(heading("The loss, step by step", caption))
    console.print(curves(series, "steps", "loss in nats"))

    stages = {f"{n} steps": train(counts, rate, n)[0] for n in (0, 3)}
    stages |= {f"{STEPS} steps": logits, "counted": counted_logits}
    ids = [symbols.index(symbol) for symbol in shown]
    columns = {name: softmax(stage)[symbols.index(context), ids] for name, stage in stages.items()}
    caption = "Descent starts from a blind guess, and heads for what counting gave in lesson 2."
    console.print(heading(f'P(symbol | "{visible(context)}") as it is learned', caption))
    console.print(distributions(shown, columns))

    # Not at the end of training, where every slope is near 0 and any two would agree.
    early, row = stages["3 steps"], symbols.index(context)
    claimed = gradient(early, counts)[row, ids]
    measured = np.array([measured_slope(loss, early, counts, (row, column)) for column in ids])
    caption = (
        f'The slopes of the logits after "{visible(context)}", 3 steps in. A finite difference '
        f"moves one logit by {NUDGE:g} each way, and sees how your loss changes. The largest gap "
        f"between the two columns is {np.abs(claimed - measured).max():.0e}; a right gradient "
        f"stays below {NUDGE**2:.0e}."
    )
    rows = [
        (visible(symbol), f"{slope:z9.6f}", f"{estimate:z9.6f}")
        for symbol, slope, estimate in zip(shown, claimed, measured)
    ]
    console.print(heading("A gradient check", caption))
    console.print(table(["symbol", "your gradient", "finite difference"], rows))


def measured_slope(
    loss: Callable[[Array, Array], float], logits: Array, counts: Array, cell: tuple[int, int]
) -> float:
    nudge = np.zeros(logits.shape)
    nudge[cell] = NUDGE
    return (loss(logits + nudge, counts) - loss(logits - nudge, counts)) / (2 * NUDGE)
