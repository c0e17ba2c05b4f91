import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from ex10_softmax import softmax
from ex15_neural_lm import batch_loss
from ex19_autograd import Tape, backward_pass, leaf, record
from numpy.typing import NDArray

Array = NDArray[np.float64]  # finite floats
Ids = NDArray[np.int64]  # symbols, as whole numbers from 0 to V - 1
Weights = dict[str, Array]  # name -> array; keys in any order
GradientsOf = Callable[[Weights, Ids, Ids], tuple[float, Weights]]  # like `gpt_gradients`


def random_gpt(vocab_size: int, width: int, blocks: int, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    weights = {
        "embedding": rng.normal(size=(3 * vocab_size, width)),
        "logits": np.zeros((width, vocab_size)),
    }
    for block in range(blocks):
        weights |= {
            f"query{block}": rng.normal(scale=0.5 / width**0.5, size=(width, width)),
            f"key{block}": rng.normal(scale=0.5 / width**0.5, size=(width, width)),
            f"value{block}": rng.normal(scale=1 / width**0.5, size=(width, width)),
            f"mix{block}": np.zeros((width, width)),
            f"up{block}": rng.normal(scale=1 / width**0.5, size=(width, 2 * width)),
            f"down{block}": np.zeros((2 * width, width)),
        }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def record_gpt(tape: Tape, places: dict[str, int], inputs: Ids) -> int:
    run = partial(record, tape)
    batch, length = inputs.shape
    last_layer = tape[places["logits"]]["value"]
    width, vocab_size = last_layer.shape

    def linear(x: int, name: str) -> int:
        return run("matmul", x, places[name])

    def heads(x: int) -> int:
        return run("swapaxes", run("reshape", x, setting=(batch, length, 2, -1)), setting=(1, 2))

    # A row has a 1 for each of the last three symbols, so a product adds up their embeddings.
    recent = np.zeros((batch, length, 3, vocab_size), last_layer.dtype)
    for back in range(min(3, length)):
        windows, positions = np.arange(batch)[:, None], np.arange(back, length)
        recent[windows, positions, back, inputs[:, : length - back]] = 1
    stream = linear(leaf(tape, recent.reshape(batch * length, -1)), "embedding")

    # One head looks near and the other far. Neither may look ahead.
    distance = np.arange(length)[:, None] - np.arange(length)
    bias = np.where(distance < 0, -np.inf, [-distance, -distance / 4]).astype(last_layer.dtype)

    for block in range(sum(name.startswith("query") for name in places)):
        x = run("norm", stream)
        q, k, v = (heads(linear(x, f"{name}{block}")) for name in ("query", "key", "value"))
        x = run("swapaxes", run("attention", q, k, v, setting=bias), setting=(1, 2))
        x = run("reshape", x, setting=(-1, width))
        stream = run("add", stream, linear(x, f"mix{block}"))

        x = run("squared_relu", linear(run("norm", stream), f"up{block}"))
        stream = run("add", stream, linear(x, f"down{block}"))
    return linear(run("norm", stream), "logits")


def gpt_logits(weights: Weights, inputs: Ids) -> Array:
    tape: Tape = []
    places = {name: leaf(tape, array) for name, array in weights.items()}
    return tape[record_gpt(tape, places, inputs)]["value"].reshape(*inputs.shape, -1)


def line_gradients() -> GradientsOf:

    def gradients_of(weights: Weights, inputs: Ids, targets: Ids) -> tuple[float, Weights]:
        errors = np.multiply(weights["slope"], inputs) + weights["offset"] - targets
        return float(np.mean(errors**2)), {
            "offset": np.full_like(weights["offset"], np.mean(2 * errors)),
            "slope": np.full_like(weights["slope"], np.mean(2 * errors * inputs)),
        }

    return gradients_of


def summing_model(table: Array) -> Callable[[Ids], Array]:

    def model(inputs: Ids) -> Array:
        if np.ndim(inputs) != 2 or not 1 <= len(inputs) <= 32:
            raise ValueError(f"A model takes 1 to 32 windows, not the shape {np.shape(inputs)}.")
        return table[np.asarray(inputs)].cumsum(axis=1)

    return model


def cut_batch(ids: Ids, starts: list[int], length: int) -> tuple[Ids, Ids]:
    w = np.take(ids, np.add.outer(starts, np.arange(length + 1)))
    return w[:, :-1], w[:, 1:]


def gpt_gradients(weights: Weights, inputs: Ids, targets: Ids) -> tuple[float, Weights]:
    t = []
    at = {n: leaf(t, weights[n]) for n in sorted(weights)}
    record(t, "cross_entropy", record_gpt(t, at, inputs), setting=np.ravel(targets))
    return t[-1]["value"].item(), dict(zip(at, map(backward_pass(t).get, at.values())))


def adam_step(
    w: Array, g: Array, m: Array, v: Array, step: int, rate: float
) -> tuple[Array, Array, Array]:
    m, v, c = m + (g - m) / 10, v + (g * g - v) / 100, math.sqrt(1 - 0.99**step)
    return w - rate * c / (1 - 0.9**step) * m / (v**0.5 + 1e-8 * c), m, v


def scheduled_rate(step: int, steps: int, warmup: int, peak: float) -> float:
    return float(np.interp(step, (0, warmup, steps + 1), (0, peak, 0)))


def clip_gradients(gradients: Weights, limit: float) -> Weights:
    n = float(np.hypot.reduce(np.concatenate([[0.0], *gradients.values()], axis=None, dtype=np.float64)))
    return {k: g / max(1.0, n / limit) for k, g in gradients.items()}


def train_model(
    gradients_of: GradientsOf,
    weights: Weights,
    ids: Ids,
    starts: list[list[int]],
    length: int,
    warmup: int,
    peak: float,
    limit: float,
) -> tuple[Weights, list[float]]:
    names = sorted(weights)
    cuts = np.cumsum([np.size(weights[k]) for k in names])[:-1]

    def flat(d):
        return np.concatenate([d[k] for k in names], axis=None)

    def named(w):
        return {k: a.reshape(np.shape(weights[k])) for k, a in zip(names, np.split(w, cuts))}

    w, losses = flat(weights), np.empty(len(starts), np.float64)
    m, v = np.zeros((2, w.size), w.dtype)
    for t, s in enumerate(starts, 1):
        losses[t - 1], g = gradients_of(named(w), *cut_batch(ids, s, length))
        rate = float(scheduled_rate(t, len(starts), warmup, peak))
        w, m, v = adam_step(w, flat(clip_gradients(g, limit)), m, v, t, rate)
    return named(w), losses


def windowed_loss(model: Callable[[Ids], Array], ids: Ids, length: int) -> float:
    def total(s):
        n, rest = divmod(len(s) - 1, length)
        if n > 32 or n and rest:
            c = (n if n <= 32 else n // 2) * length
            return total(s[c:]) + total(s[: c + 1])
        z = np.asarray(model(s[:-1].reshape(n or 1, -1)), np.float64).reshape(len(s) - 1, -1)
        return np.logaddexp.reduce(z - np.take_along_axis(z, s[1:, None], 1), axis=1).sum()

    return float(total(np.asarray(ids)) / (len(ids) - 1))


def challenger(ids: Ids, vocab_size: int, seconds: float) -> Callable[[Ids], Array]:
    deadline = time.perf_counter() + seconds
    width, blocks, length, batch, peak = 64, 2, 32, 16, 0.008
    rng = np.random.default_rng(0)

    def trained(steps: int) -> Weights:
        starts = rng.integers(len(ids) - length, size=(steps, batch)).tolist()
        weights = random_gpt(vocab_size, width, blocks, seed=0)
        warmup = 1 + steps // 20
        return train_model(gpt_gradients, weights, ids, starts, length, warmup, peak, 1.0)[0]

    # A trial shows how many steps will fit, with time to spare.
    trial, started = 2 + int(2 * seconds), time.perf_counter()
    trained(trial)
    now = time.perf_counter()
    fitting = int(0.8 * (deadline - now) / (now - started) * trial)
    eight_passes = 8 * len(ids) // (batch * length)  # more would learn a short text by heart
    weights = trained(max(1, min(fitting, eight_passes)))
    return lambda context: softmax(gpt_logits(weights, context[None, -length:])[0, -1])
