"""Lesson 20's challenge: time a learner's training, and score the model beside counted tables."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pictures import bars, heading
from rich.console import Console

from grader.errors import BadInput

Ids = NDArray[np.int64]
Model = Callable[[Ids], Any]  # the ids so far -> the probabilities of the next
Borrow = Callable[[str], Callable[..., Any]]

# The docstring of `challenger` states these three.
CONTEXT = 256
MOST_SCORED = 5000
SCORING_SECONDS = 60
KNESER_NEY_CONTEXTS = (2, 3, 5)
YOURS = "your model"


def run_challenge(
    console: Console,
    borrow: Borrow,
    challenger: Callable[[Ids, int, float], Model],
    training: Ids,
    held_out: Ids,
    vocab_size: int,
    seconds: float,
) -> Model:
    console.print(f"Your `challenger` has {seconds:g} seconds to train.")
    started = time.perf_counter()
    model = challenger(training.copy(), vocab_size, seconds)
    took = time.perf_counter() - started
    if not callable(model):
        raise BadInput("`challenger` must return a function that gives the next probabilities.")

    ids = np.concatenate([training, held_out])
    spread = np.linspace(len(training), len(ids) - 1, min(len(held_out), MOST_SCORED))
    places = spread.round().astype(int).tolist()
    loss = model_loss(model, ids, places, vocab_size)
    try:
        rungs = ladder(borrow, ids, len(training), places, vocab_size)
    except BadInput as missing:  # a handout has no reference to borrow from
        console.print(f"The ladder needs lessons 7, 8 and 14, so it is left out. {missing}")
        rungs = {}
    else:
        caption = (
            f"All learned from the same {len(training):,} symbols, and predict the same "
            f"{len(places):,}, spread evenly over the held-out text. Lower is better."
        )
        console.print(heading("The ladder", caption))
        ranked = dict(sorted((rungs | {YOURS: loss}).items(), key=lambda item: -item[1]))
        console.print(bars(ranked, ranked.values(), digits=3))
    console.print(f"\nYour held-out loss {loss:z.4f}, after {took:.1f} of {seconds:g} seconds.")
    console.print(verdict(loss, rungs, overran=took > seconds))
    return model


def checked(model: Model, ids: Ids, vocab_size: int) -> NDArray[np.float64]:
    """The model's distribution after `ids`. It gets a copy, since a view leads to the rest."""
    answer = model(ids[-CONTEXT:].copy())
    try:
        p = np.array(answer, dtype=float)
    except (TypeError, ValueError) as error:
        raise BadInput("Your model must return an array or a list of probabilities.") from error
    if p.shape != (vocab_size,):
        raise BadInput(f"Your model must return the shape ({vocab_size},), not {p.shape}.")
    if np.isnan(p).any():
        raise BadInput("Your model returned nan. If training blew up, try a lower rate.")
    if p.min() < 0 or not math.isclose(p.sum(), 1, abs_tol=1e-3):
        raise BadInput(
            "Your model must return probabilities, which are 0 or more and add up to 1. These add "
            f"up to {p.sum():.4g}, and the lowest is {p.min():.4g}. Logits need a softmax."
        )
    p /= p.sum()  # so that rounding earns nothing
    return p


def model_loss(model: Model, ids: Ids, places: list[int], vocab_size: int) -> float:
    """One place at a time and in order, so that even a model with a memory has not seen it."""
    deadline = time.perf_counter() + SCORING_SECONDS
    probabilities = []
    for place in places:
        probabilities.append(checked(model, ids[:place], vocab_size)[ids[place]])
        if time.perf_counter() > deadline:
            raise BadInput(
                f"Your model made only {len(probabilities):,} of its {len(places):,} predictions "
                f"in the {SCORING_SECONDS} seconds that it has for them. Make it quicker."
            )
    return mean_surprise(probabilities)


def mean_surprise(probabilities: list[float]) -> float:
    with np.errstate(divide="ignore"):
        return float(-np.log(probabilities).mean())


def ladder(
    borrow: Borrow, ids: Ids, trained: int, places: list[int], vocab_size: int
) -> dict[str, float]:
    count, add_k = borrow("count_ngrams"), borrow("add_k_probability")
    tables_of, kneser_ney = borrow("kneser_ney_tables"), borrow("kneser_ney_probability")
    text = "".join(map(chr, ids.tolist()))
    training = text[:trained]
    bigrams = count(training, 1)
    rungs = {
        "bigram table, add-one": mean_surprise(
            [add_k(bigrams, text[i - 1], text[i], vocab_size, 1.0) for i in places]
        )
    }
    longest = tables_of(training, max(KNESER_NEY_CONTEXTS))
    for n in KNESER_NEY_CONTEXTS:
        tables = [*longest[:n], count(training, n)]  # the shorter tables are the same for all
        rungs[f"Kneser-Ney, context {n}"] = mean_surprise(
            [kneser_ney(tables, text[i - n : i], text[i], vocab_size) for i in places]
        )
    return rungs


def verdict(loss: float, rungs: dict[str, float], overran: bool) -> str:
    if overran:
        return "Training overran its time, so this result does not count."
    if loss == math.inf:
        return "Your model gave the probability 0 to a symbol that came. Smooth it, as in lesson 8."
    if not rungs:
        return "Training kept to its time."
    ahead = [name for name in rungs if rungs[name] <= loss]
    if not ahead:
        return "You beat every table. Can you do it in half the time?"
    next_rung = max(ahead, key=lambda name: rungs[name])
    return f"You beat {len(rungs) - len(ahead)} of the {len(rungs)} tables. Next: {next_rung}."
