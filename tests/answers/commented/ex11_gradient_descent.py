import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]


def loss(logits: Array, counts: Array) -> float:
    total_surprise = -(counts * log_softmax(logits)).sum()
    return float(total_surprise / counts.sum())


def gradient(logits: Array, counts: Array) -> Array:
    context_totals = counts.sum(axis=-1, keepdims=True)
    expected_counts = context_totals * softmax(logits)
    return (expected_counts - counts) / counts.sum()


def train(counts: Array, learning_rate: float, steps: int) -> tuple[Array, list[float]]:
    logits = np.zeros(counts.shape)
    losses = [loss(logits, counts)]  # before any update
    for _ in range(steps):
        logits -= learning_rate * gradient(logits, counts)
        losses.append(loss(logits, counts))
    return logits, losses
