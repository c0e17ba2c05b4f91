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
    z = logits
    return z / temperature if temperature else np.where(np.arange(z.size) == z.argmax(), z, -np.inf)


def top_k(logits: Array, k: int) -> Array:
    k = min(k, logits.size)
    return np.where(logits < np.partition(logits, -k)[-k], -np.inf, logits)


def top_p(logits: Array, p: float) -> Array:
    s = np.sort(logits)[::-1]
    return top_k(logits, softmax(s).cumsum().searchsorted(p) + 1)


def repetition_penalty(logits: Array, tokens: list[int], penalty: float) -> Array:
    z = logits.copy()
    z[tokens] = np.minimum(z[tokens] / penalty, z[tokens] * penalty)
    return z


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
    t = list(prompt)
    for u in draws[:max_new_tokens]:
        z = apply_temperature(repetition_penalty(model(t)[-1], t, penalty), temperature)
        z = top_k(z, k) if k else z
        z = top_p(z, p) if p else z
        t.append(softmax(z).cumsum().searchsorted(u, "right"))
        if t[-1] == end_token:
            break
    return t


def teacher_forced_loss(logits: Array, tokens: list[int]) -> float:
    return -log_softmax(logits)[np.arange(len(tokens) - 1), tokens[1:]].mean()
