import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]


def loss(logits: Array, counts: Array) -> float:
    return -np.einsum("ij,ij", counts, log_softmax(logits)) / counts.sum()


def gradient(logits: Array, counts: Array) -> Array:
    return (np.einsum("ik,ij->ij", counts, softmax(logits)) - counts) / counts.sum()


def train(counts: Array, learning_rate: float, steps: int) -> tuple[Array, list[float]]:
    w = np.zeros_like(counts)
    h = [loss(w, counts)]
    for _ in range(steps):
        w -= learning_rate * gradient(w, counts)
        h.append(loss(w, counts))
    return w, h
