import numpy as np
from ex10_softmax import softmax
from ex12_generation import teacher_forced_loss
from numpy.typing import NDArray

Array = NDArray[np.float64]  # in this lesson, every value is finite


def next_token_distribution(logits: Array) -> Array:
    return softmax(logits[-1])


def _ids_best_first(row: Array) -> list[int]:
    """Return all ids by falling logit; the stable sort keeps ties in id order."""
    return np.argsort(-row, kind="stable").tolist()


def top_tokens(row: Array, vocabulary: list[str], k: int) -> list[tuple[str, float]]:
    probabilities = softmax(row)
    return [
        (vocabulary[token_id], float(probabilities[token_id]))
        for token_id in _ids_best_first(row)[:k]
    ]


def token_rank(row: Array, token_id: int) -> int:
    return _ids_best_first(row).index(token_id) + 1  # ranks start at 1


def token_probability(probabilities: Array, vocabulary: list[str], text: str) -> float:
    # Several tokens can share one text.
    matching_ids = [token_id for token_id, token in enumerate(vocabulary) if token == text]
    return float(probabilities[matching_ids].sum())


def prompt_perplexity(logits: Array, token_ids: list[int]) -> float:
    # The mean surprise is just the loss from lesson 12.
    return float(np.exp(teacher_forced_loss(logits, token_ids)))


def append_greedy(logits: Array, token_ids: list[int]) -> list[int]:
    best_id = int(np.argmax(logits[-1]))  # the lowest id wins a tie
    return [*token_ids, best_id]


def decode(token_ids: list[int], vocabulary: list[str]) -> str:
    return "".join(vocabulary[token_id] for token_id in token_ids)
