import math
from functools import partial
from itertools import accumulate, repeat

import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]


def loss(logits: Array, counts: Array) -> float:
    return -math.fsum((counts * log_softmax(logits)).flat) / math.fsum(counts.flat)


def gradient(logits: Array, counts: Array) -> Array:
    return (counts.sum(-1, keepdims=True) * softmax(logits) - counts) / math.fsum(counts.flat)


def train(counts: Array, learning_rate: float, steps: int) -> tuple[Array, list[float]]:
    path = [*accumulate(repeat(learning_rate, steps), lambda z, rate: z - rate * gradient(z, counts), initial=np.zeros(counts.shape))]
    return path[-1], [*map(partial(loss, counts=counts), path)]
