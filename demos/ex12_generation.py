"""Temperature, top-k and top-p reshape a distribution, and so the text."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pictures import distributions, heading, table, visible
from rich.console import Console
from sampling import Sampling
from texts import busiest, commonest, require_length, training_text

Array = NDArray[np.float64]
SHOWN = 10
LENGTH = 64
COLD, HOT, K, P = 0.5, 2.0, 3, 0.6
SETTINGS: dict[str, dict[str, Any]] = {
    "none": {},
    "temp. 0": {"temperature": 0.0},
    f"temp. {COLD:g}": {"temperature": COLD},
    f"temp. {HOT:g}": {"temperature": HOT},
    f"top-k {K}": {"k": K},
    f"top-p {P}": {"p": P},
}


def demo(
    console: Console,
    borrow: Callable[[str], Callable[[Array, float], Array]],
    vocabulary: Callable[[str], list[str]],
    count_bigrams: Callable[[str], dict[str, dict[str, int]]],
    softmax: Callable[[Array], Array],
    apply_temperature: Callable[[Array, float], Array],
    top_k: Callable[[Array, int], Array],
    generate: Callable[..., list[int]],
    corpus: str | None = None,
    temperature: float | None = None,
    top_p: float | None = None,
    seed: int = 1,
) -> None:
    keep_top_p = borrow("top_p")  # here that name is the option's
    text = training_text() if corpus is None else corpus
    require_length(text)
    symbols, counts = vocabulary(text), count_bigrams(text)

    @cache
    def logits_after(token: int) -> Array:
        row = counts.get(symbols[token], {})
        return np.log([row.get(symbol, 0) + 1e-30 for symbol in symbols])  # logits must be finite

    def model(tokens: list[int]) -> Array:
        return np.array([logits_after(token) for token in tokens])

    [context] = busiest(counts)
    start = symbols.index(context)
    logits = logits_after(start)
    edited = {
        "none": logits,
        f"temp. {COLD:g}": apply_temperature(logits, COLD),
        f"temp. {HOT:g}": apply_temperature(logits, HOT),
        f"top-k {K}": top_k(logits, K),
        f"top-p {P}": keep_top_p(logits, P),
    }
    sampling, settings = Sampling(temperature, top_p, seed), dict(SETTINGS)
    caption_of_own = ""
    if temperature is not None or top_p is not None:
        own = settings["yours"] = sampling.settings
        tempered = apply_temperature(logits, own["temperature"])
        edited["yours"] = keep_top_p(tempered, own["p"]) if "p" in own else tempered
        caption_of_own = " The last is written with your options."
    shown = commonest(counts[context], SHOWN)
    ids = [symbols.index(symbol) for symbol in shown]
    caption = (
        "The logits are the logs of this text's bigram counts, for its likeliest symbols. "
        "Temperature widens or narrows the gaps between them. Top-k and top-p remove symbols "
        "(a dash), and those that are left share all the probability."
    )
    console.print(heading(f'What may follow "{visible(context)}", by setting', caption))
    console.print(distributions(shown, {name: softmax(row)[ids] for name, row in edited.items()}))

    draws = sampling.draws(LENGTH)
    rows = [
        (name, "".join(symbols[id] for id in generate(model, [start], draws, LENGTH, **setting)))
        for name, setting in settings.items()
    ]
    caption = "The model, the start and the draws are the same for every text." + caption_of_own
    console.print(heading("What each setting writes", caption))
    console.print(table(["setting", "text"], rows))
