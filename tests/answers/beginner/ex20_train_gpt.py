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
    inputs = np.stack([ids[s : s + length] for s in starts])
    targets = np.stack([ids[s + 1 : s + length + 1] for s in starts])
    return inputs, targets


def gpt_gradients(weights: Weights, inputs: Ids, targets: Ids) -> tuple[float, Weights]:
    tape = []
    places = {name: leaf(tape, w) for name, w in weights.items()}
    logits = record_gpt(tape, places, inputs)
    loss = record(tape, "cross_entropy", logits, setting=targets.ravel().tolist())
    g = backward_pass(tape)
    return tape[loss]["value"], {name: g[places[name]] for name in weights}


def adam_step(
    w: Array, g: Array, m: Array, v: Array, step: int, rate: float
) -> tuple[Array, Array, Array]:
    m = 0.9 * m + 0.1 * g
    v = 0.99 * v + 0.01 * g**2
    return w - rate * (m / (1 - 0.9**step)) / (np.sqrt(v / (1 - 0.99**step)) + 1e-8), m, v


def scheduled_rate(step: int, steps: int, warmup: int, peak: float) -> float:
    if step <= warmup:
        return peak * step / warmup
    return peak * (steps + 1 - step) / (steps + 1 - warmup)


def clip_gradients(gradients: Weights, limit: float) -> Weights:
    norm = np.sqrt(sum((g**2).sum() for g in gradients.values()))
    if norm <= limit:
        return gradients
    return {name: g * limit / norm for name, g in gradients.items()}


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
    weights = dict(weights)
    m = {n: np.zeros_like(w) for n, w in weights.items()}
    v = {n: np.zeros_like(w) for n, w in weights.items()}
    losses = []
    for step, batch in enumerate(starts, 1):
        loss, g = gradients_of(weights, *cut_batch(ids, batch, length))
        losses.append(loss)
        g = clip_gradients(g, limit)
        rate = scheduled_rate(step, len(starts), warmup, peak)
        for n in weights:
            weights[n], m[n], v[n] = adam_step(weights[n], g[n], m[n], v[n], step, rate)
    return weights, losses


def windowed_loss(model: Callable[[Ids], Array], ids: Ids, length: int) -> float:
    total = 0.0
    for s in range(0, len(ids) - 1, length):
        n = min(length, len(ids) - 1 - s)
        inputs, targets = cut_batch(ids, [s], n)
        total += n * batch_loss(model(inputs)[0], targets[0].tolist())
    return total / (len(ids) - 1)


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
