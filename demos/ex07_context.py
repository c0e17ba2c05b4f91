"""Perplexity on the training text and on held-out text, as the context grows."""

import math
from collections.abc import Callable
from typing import Any

from pictures import curves, heading, table
from rich.console import Console
from texts import MOST_SCORED, training_and_held_out

from grader.errors import BadInput

Table = dict[str, dict[str, int]]
LONGEST_CONTEXT = 7
K = 0.01


def demo(
    console: Console,
    borrow: Callable[[str], Any],
    vocabulary: Callable[[str], list[str]],
    count_ngrams: Callable[[str, int], Table],
    unseen_steps: Callable[[Table, int, str], int],
    ngram_loss: Callable[[Table, int, str], float],
    corpus: str | None = None,
) -> None:
    training, held_out = training_and_held_out(console, corpus)
    try:
        smoothed_perplexity = borrow("smoothed_perplexity")
    except BadInput:  # a handout has no answers to lend
        smoothed_perplexity = None
    size = len(vocabulary(training + held_out))
    lengths = range(min(LONGEST_CONTEXT + 1, len(held_out)))
    familiar = training[:MOST_SCORED]
    rows, trained, unseen, smoothed = [], [], [], []
    for n in lengths:
        counts = count_ngrams(training, n)
        trained.append(math.exp(ngram_loss(counts, n, familiar)))
        unseen.append(100 * unseen_steps(counts, n, held_out) / (len(held_out) - n))
        new = math.exp(ngram_loss(counts, n, held_out))
        scores = f"{trained[-1]:.2f}", f"{new:.2f}", f"{unseen[-1]:.2f}%"
        rows.append((str(n), f"{len(counts):,}", *scores))
        if smoothed_perplexity:
            smoothed.append(smoothed_perplexity(counts, n, held_out, size, K))

    caption = (
        f"Each table counts {len(training):,} symbols. Its perplexity is measured on "
        f"{len(familiar):,} of those, and on {len(held_out):,} that were held out. "
        "One unseen step makes it infinite."
    )
    console.print(heading("Memory or skill?", caption))
    console.print(table(["context length", "contexts", "training", "held-out", "unseen"], rows))
    if not smoothed:
        caption = "Solve lesson 8, and this picture will show a finite held-out perplexity."
        console.print(heading("Held-out steps that the table never saw", caption))
        console.print(curves({"unseen": (lengths, unseen)}, "context length", "% of steps"))
        return
    best = smoothed.index(min(smoothed))
    caption = (
        f"To keep the held-out line finite, it borrows the smoothing of lesson 8 (k = {K}). "
        f"It is lowest at context length {best}, with {smoothed[best]:.2f}."
    )
    if trained[-1] < trained[best] and smoothed[-1] > smoothed[best]:
        caption += " Beyond that, only the training text gains: the model is overfitting."
    console.print(heading("Training against held-out text", caption))
    series = {"training": (lengths, trained), "held-out": (lengths, smoothed)}
    console.print(curves(series, "context length", "perplexity"))
