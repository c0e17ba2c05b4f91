from bisect import bisect_left, bisect_right
from functools import partial, reduce
from heapq import nlargest
from itertools import accumulate, islice
from operator import getitem, mul, truediv
from statistics import fmean

from collections.abc import Callable

import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]
Model = Callable[[list[int]], Array]  # T token ids -> logits of shape (T, V)


def toy_model(weights: list[list[float]]) -> Model:

    def model(tokens: list[int]) -> Array:
        row = [0.0] * len(weights)
        rows = []
        for token in tokens:
            row = [weight + row[place - 1] for place, weight in enumerate(weights[token])]
            rows.append(row)
        return np.array(rows)

    return model


def apply_temperature(logits: Array, temperature: float) -> Array:
    return logits / temperature if temperature else np.where(np.arange(len(logits)) == logits.argmax(), logits, -np.inf)


def top_k(logits: Array, k: int) -> Array:
    return np.where(logits >= nlargest(k, logits)[-1], logits, -np.inf)


def top_p(logits: Array, p: float) -> Array:
    return top_k(logits, 1 + bisect_left([*accumulate(sorted(softmax(logits), reverse=True))], p))


def repetition_penalty(logits: Array, tokens: list[int], penalty: float) -> Array:
    seen = frozenset(tokens)
    return np.array([(truediv if z > 0 else mul)(z, penalty) if i in seen else z for i, z in enumerate(logits)])


def generate(
    model: Model,
    prompt: list[int],
    draws: list[float],
    max_new_tokens: int,
    end_token: int | None = None,
    penalty: float = 1.0,
    temperature: float = 1.0,
    k: int | None = None,
    p: float | None = None,
) -> list[int]:
    edits = [partial(f, **{name: value}) for f, name, value in ((apply_temperature, "temperature", temperature), (top_k, "k", k), (top_p, "p", p)) if value is not None]
    tokens = [*prompt]
    for u in islice(draws, max_new_tokens):
        row = reduce(lambda z, edit: edit(z), edits, repetition_penalty(model(tokens)[-1], tokens, penalty))
        tokens = [*tokens, new := bisect_right([*accumulate(softmax(row))], u)]
        if new == end_token:
            break
    return tokens


def teacher_forced_loss(logits: Array, tokens: list[int]) -> float:
    return -fmean(map(getitem, log_softmax(logits), tokens[1:]))
