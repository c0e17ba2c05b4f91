"""The surprise of each character in a text."""

import math
from collections.abc import Callable

from pictures import bars, escaped, heading, visible
from rich.console import Console
from texts import TINY, say_if_cut, split

Table = dict[str, dict[str, int]]
LENGTH = 20


def demo(
    console: Console,
    count_bigrams: Callable[[str], Table],
    conditional_probability: Callable[[Table, str, str], float],
    surprise: Callable[[float], float],
    cross_entropy: Callable[[list[float]], float],
    text_perplexity: Callable[[Table, str], float],
    corpus: str | None = None,
) -> None:
    if corpus is None:
        training, samples = TINY, ["the dog saw the mat.", "the bird sat."]
    else:
        training, held_out = split(corpus)
        samples = [held_out[:LENGTH]]
        console.print("\nThe table counts nine tenths of the corpus, and scores what comes next.")
        say_if_cut(console, held_out, LENGTH, "first", "held-out text")
    table = count_bigrams(training)
    for text in samples:
        steps = list(zip(text, text[1:]))
        probabilities = [conditional_probability(table, *step) for step in steps]
        bits = [surprise(p) for p in probabilities]
        caption = "Each bar is the surprise of one step, in bits. "
        if math.inf in bits:
            caption += (
                f"Steps that the table never saw: {bits.count(math.inf)} of {len(bits)}. "
                "One is enough to make the mean, and so the perplexity, infinite."
            )
        else:
            caption += (
                f"Their mean is {cross_entropy(probabilities):z.3f}, and 2 to that power is the "
                f"perplexity: {text_perplexity(table, text):.3f}."
            )
        console.print(heading(f'Reading "{escaped(text)}"', caption))
        console.print(bars([f"{visible(a)} -> {visible(b)}" for a, b in steps], bits, digits=2))
