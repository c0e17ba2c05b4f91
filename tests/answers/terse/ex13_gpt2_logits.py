import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]  # in this lesson, every value is finite


def next_token_distribution(logits: Array) -> Array:
    return softmax(logits[-1])


def top_tokens(row: Array, vocabulary: list[str], k: int) -> list[tuple[str, float]]:
    p = softmax(row)
    return [(vocabulary[i], p[i]) for i in np.argsort(-row, kind="stable")[:k]]


def token_rank(row: Array, token_id: int) -> int:
    z = row[token_id]
    return 1 + (row > z).sum() + (row[:token_id] == z).sum()


def token_probability(probabilities: Array, vocabulary: list[str], text: str) -> float:
    return probabilities @ (np.array(vocabulary) == text)


def prompt_perplexity(logits: Array, token_ids: list[int]) -> float:
    return np.exp(-log_softmax(logits)[np.arange(len(token_ids) - 1), token_ids[1:]].mean())


def append_greedy(logits: Array, token_ids: list[int]) -> list[int]:
    return [*token_ids, logits[-1].argmax()]


def decode(token_ids: list[int], vocabulary: list[str]) -> str:
    return "".join(vocabulary[i] for i in token_ids)
