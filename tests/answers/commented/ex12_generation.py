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


def _keep_only(logits: Array, kept_ids: NDArray[np.intp] | list[int]) -> Array:
    """Return a copy of the logits in which every other id is ruled out."""
    filtered = np.full(logits.shape, -np.inf)
    filtered[kept_ids] = logits[kept_ids]
    return filtered


def apply_temperature(logits: Array, temperature: float) -> Array:
    if temperature == 0:
        # argmax picks the lowest id on a tie.
        return _keep_only(logits, [int(np.argmax(logits))])
    return logits / temperature


def top_k(logits: Array, k: int) -> Array:
    cutoff = np.sort(logits)[-min(k, len(logits))]
    return np.where(logits >= cutoff, logits, -np.inf)


def top_p(logits: Array, p: float) -> Array:
    best_first = np.argsort(-logits)
    running_sums = np.cumsum(softmax(logits)[best_first])
    # Those that fall short of p, and the one that gets there.
    kept_count = np.count_nonzero(running_sums < p) + 1
    return _keep_only(logits, best_first[:kept_count])


def repetition_penalty(logits: Array, tokens: list[int], penalty: float) -> Array:
    penalised = logits.copy()
    for token in set(tokens):  # once per id
        if logits[token] > 0:
            penalised[token] /= penalty
        else:
            penalised[token] *= penalty
    return penalised


def _pick_token(probabilities: Array, draw: float) -> int:
    """Return the first id whose running probability exceeds the draw."""
    return int(np.searchsorted(np.cumsum(probabilities), draw, side="right"))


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
    tokens = list(prompt)
    for draw in draws[:max_new_tokens]:
        logits = model(tokens)[-1]  # only this row has seen everything
        logits = repetition_penalty(logits, tokens, penalty)
        logits = apply_temperature(logits, temperature)
        if k is not None:
            logits = top_k(logits, k)
        if p is not None:
            logits = top_p(logits, p)
        new_token = _pick_token(softmax(logits), draw)
        tokens.append(new_token)
        if new_token == end_token:
            break
    return tokens


def teacher_forced_loss(logits: Array, tokens: list[int]) -> float:
    # Line row t up with token t + 1.
    log_probabilities = log_softmax(logits[:-1])
    targets = tokens[1:]
    return float(-log_probabilities[np.arange(len(targets)), targets].mean())
