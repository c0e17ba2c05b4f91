"""Train a GPT from random weights, draw its losses, and let it write. Or run the challenge."""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from challenge import Borrow, Ids, Model, checked, run_challenge
from numpy.typing import NDArray
from pictures import curves, escaped, heading, on_page, passage
from rich.console import Console
from sampling import Sampling
from texts import held_out_text, require_length, say_if_cut, split, training_text
from training import affordable, progress_bar

from grader.errors import BadInput

Array = NDArray[np.floating[Any]]
Weights = dict[str, Array]
GradientsOf = Callable[[Weights, Ids, Ids], tuple[float, Weights]]

LENGTH = 32
PEAK, LIMIT = 0.008, 1.0
PASSES = 6  # over a short text; more would learn it by heart
FEWEST_STEPS, MOST_STEPS = 40, 1100
CURVE_POINTS = 10
SHORTEST_CORPUS = 100
MOST_SYMBOLS = 256
MOST_COUNTED = 2_000_000  # by the challenge's ladder
UNKNOWN = "\N{REPLACEMENT CHARACTER}"


class Size(NamedTuple):
    width: int
    blocks: int
    batch: int
    curve_symbols: int


FULL, SMALL = Size(64, 2, 16, 2048), Size(32, 1, 8, 1024)


class Corpus(NamedTuple):
    symbols: list[str]
    training: Ids
    held_out: Ids


def demo(
    console: Console,
    borrow: Borrow,
    random_gpt: Callable[[int, int, int, int], Weights],
    gpt_logits: Callable[[Weights, Ids], Array],
    gpt_gradients: GradientsOf,
    train_model: Callable[..., tuple[Weights, list[float]]],
    windowed_loss: Callable[[Callable[[Ids], Array], Ids, int], float],
    challenger: Callable[[Ids, int, float], Model],
    corpus: str | None = None,
    seconds: float | None = None,
    prompt: str | None = None,
    tokens: int = 300,
    temperature: float = 0.8,
    top_p: float | None = None,
    seed: int | None = None,
) -> None:
    symbols, training, held_out = encoded(console, corpus, counted=seconds is not None)
    start = prompt_ids(prompt, symbols) if prompt else held_out[:1].tolist()

    def loss_on(weights: Weights, ids: Ids) -> float:
        model = partial(gpt_logits, in_float32(weights))
        return windowed_loss(lambda inputs: model(np.asarray(inputs)), ids, LENGTH)

    def by_the_recipe() -> Callable[[list[int]], Array]:
        size = SMALL if on_page(console) else FULL
        weights = random_gpt(len(symbols), size.width, size.blocks, 0)
        history, losses = train(console, train_model, gpt_gradients, weights, training, size)
        weights = history[len(losses)]
        scored = held_out[: size.curve_symbols]
        sample = {step: loss_on(then, scored) for step, then in history.items()}
        draw_losses(console, losses, sample, len(scored))
        console.print(
            f"\nheld-out loss {loss_on(weights, held_out):z.4f} nats a symbol, on the whole "
            f"held-out text of {len(held_out):,}"
        )
        return lambda ids: np.asarray(gpt_logits(weights, np.array([ids[-LENGTH:]]))[0, -1], float)

    def by_the_challenger(seconds: float) -> Callable[[list[int]], Array]:
        size = len(symbols)
        model = run_challenge(console, borrow, challenger, training, held_out, size, seconds)
        return lambda ids: np.log(checked(model, np.array(ids), size) + 1e-300)  # never -inf

    with nullcontext() if on_page(console) else one_thread():
        next_logits = by_the_recipe() if seconds is None else by_the_challenger(seconds)
        write(
            console, borrow, next_logits, symbols, start, tokens, Sampling(temperature, top_p, seed)
        )


def one_thread() -> AbstractContextManager[object]:
    """On small products, threads crawl if the machine is busy."""
    from threadpoolctl import threadpool_limits  # a browser has none

    return threadpool_limits(1)


def write(
    console: Console,
    borrow: Borrow,
    next_logits: Callable[[list[int]], Array],
    symbols: list[str],
    start: list[int],
    tokens: int,
    sampling: Sampling,
) -> None:
    def rows(ids: list[int]) -> Array:
        """The sampler reads only the last."""
        return np.broadcast_to(next_logits(ids), (len(ids), len(symbols)))

    try:
        draws = sampling.draws(tokens)
        written = borrow("generate")(rows, start, draws, tokens, **sampling.settings)
    except BadInput as reason:  # such as a handout without lesson 12, which has no reference
        console.print(f"\nLesson 12's sampler could not write a text. {reason}")
        return
    console.print(heading("What it writes", sampling.described(console)))
    console.print(passage("".join(symbols[id] for id in written)))


def encoded(console: Console, corpus: str | None, counted: bool) -> Corpus:
    """The texts as ids. Symbols that training lacks, or has no room for, share the last id."""
    if corpus is not None:
        require_length(corpus, SHORTEST_CORPUS)
    training, held_out = (training_text(), held_out_text()) if corpus is None else split(corpus)
    if counted:
        say_if_cut(console, training, MOST_COUNTED, "last", "training text")
        training = training[-MOST_COUNTED:]
    codes = np.frombuffer((training + held_out).encode("utf-32-le"), "<i4")
    counts = np.bincount(codes[: len(training)], minlength=codes.max() + 1)
    known = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_SYMBOLS, (counts > 0).sum())])
    id_of = np.full(len(counts), len(known))
    id_of[known] = np.arange(len(known))
    ids, symbols = id_of[codes], [chr(code) for code in known]
    if strangers := np.count_nonzero(ids == len(known)):
        console.print(
            f"Rare or new symbols, {strangers:,} in all, are read and scored as one symbol, "
            f"{escaped(UNKNOWN)}."
        )
        symbols.append(UNKNOWN)
    return Corpus(symbols, ids[: len(training)], ids[len(training) :])


def prompt_ids(prompt: str, symbols: list[str]) -> list[int]:
    if strangers := "".join(sorted(set(prompt).difference(symbols))):
        raise BadInput(
            f'The model has no symbol for "{escaped(strangers)}". Write the prompt in the '
            "symbols of the training text."
        )
    return [symbols.index(symbol) for symbol in prompt]


def in_float32(weights: Weights) -> Weights:
    """A copy. A right answer may hold lists, or float64, which is slower."""
    return {name: np.array(array, np.float32) for name, array in weights.items()}


def train(
    console: Console,
    train_model: Callable[..., tuple[Weights, list[float]]],
    gpt_gradients: GradientsOf,
    weights: Weights,
    ids: Ids,
    size: Size,
) -> tuple[dict[int, Weights], list[float]]:
    """Return the weights as they were after some of the steps, and the loss of every step."""
    steps = min(max(PASSES * len(ids) // (FULL.batch * LENGTH), FEWEST_STEPS), MOST_STEPS)
    trial = np.tile(ids[:LENGTH], (size.batch, 1))
    one_step = partial(gpt_gradients, in_float32(weights), trial, trial)
    steps = affordable(console, steps, one_step, is_smaller=size != FULL)
    starts = np.random.default_rng(0).integers(len(ids) - LENGTH, size=(steps, size.batch)).tolist()
    kept = {steps * point // CURVE_POINTS for point in range(CURVE_POINTS)}
    history = {}
    progress = progress_bar(console)
    task = progress.add_task("Training", total=steps)

    def watched(weights: Weights, inputs: Ids, targets: Ids) -> tuple[float, Weights]:
        weights = in_float32(weights)
        if (done := int(progress.tasks[task].completed)) in kept:
            history[done] = weights
        progress.advance(task)
        return gpt_gradients(weights, np.asarray(inputs), np.asarray(targets))

    started = time.perf_counter()
    with progress:
        last, losses = train_model(watched, weights, ids, starts, LENGTH, steps // 20, PEAK, LIMIT)
    caption = (
        f"It has {size.blocks} block{'s' * (size.blocks > 1)} of width {size.width}, and "
        f"{sum(array.size for array in weights.values()):,} weights. It took {steps:,} steps of "
        f"{size.batch} windows of {LENGTH} symbols, from a text of {len(ids):,}, in "
        f"{time.perf_counter() - started:.1f} seconds."
    )
    console.print(heading("The GPT learns", caption))
    return history | {steps: in_float32(last)}, losses


def draw_losses(
    console: Console, losses: list[float], held_out: dict[int, float], scored: int
) -> None:
    """Each point of the training curve is the mean of the batches since the point before."""
    stride = math.ceil(len(losses) / (4 * CURVE_POINTS))
    ends = range(stride, len(losses) + 1, stride)
    means = [float(np.mean(losses[end - stride : end])) for end in ends]
    series = {
        "training batches": ([0, *ends], [losses[0], *means]),
        f"first {scored:,} held-out symbols": (list(held_out), list(held_out.values())),
    }
    console.print(curves(series, "steps", "loss in nats"))
