"""Softmax, and a table of probabilities computed from two small matrices."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from pictures import bars, distributions, heading
from rich.console import Console

Array = NDArray[np.float64]
TOKENS = ["the", "cat", "sat", "mat"]
EMBEDDINGS = np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [-1.0, -1.0]])
UNEMBEDDING = np.array([[-3.0, 2.0, 0.0, 2.0], [0.0, -1.0, 3.0, -2.0]])


def demo(
    console: Console,
    softmax: Callable[[Array], Array],
    factored_logits: Callable[[Array, Array, int], Array],
) -> None:
    logits = np.array([2.0, 1.0, 0.0, -1.0])
    console.print(heading("Logits", "A score for each token. It can be any number."))
    console.print(bars(TOKENS, logits, digits=1))

    changed = {
        "as they are": logits,
        "plus 1000": logits + 1000,
        "times 3": logits * 3,
        "first is -inf": np.array([-np.inf, *logits[1:]]),
    }
    caption = (
        "Only the gaps between logits matter. Adding to all of them changes nothing, wider gaps "
        "help the favourite, and -inf rules a token out."
    )
    console.print(heading("Their softmax", caption))
    console.print(distributions(TOKENS, {name: softmax(row) for name, row in changed.items()}))

    columns = {
        f"after {token} ({x:g}, {y:g})": softmax(factored_logits(EMBEDDINGS, UNEMBEDDING, id))
        for id, (token, (x, y)) in enumerate(zip(TOKENS, EMBEDDINGS))
    }
    caption = (
        "None of these probabilities is stored. Each column comes from the two numbers above it, "
        "a token's embedding, and the unembedding that all four share."
    )
    console.print(heading("The factored model", caption))
    console.print(distributions(TOKENS, columns))
