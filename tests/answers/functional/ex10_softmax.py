from functools import reduce
from operator import add, mul

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def softmax(logits: Array) -> Array:
    return (e := np.exp(logits - logits.max(-1, keepdims=True))) / e.sum(-1, keepdims=True)


def log_softmax(logits: Array) -> Array:
    return (z := logits - logits.max(-1, keepdims=True)) - np.logaddexp.reduce(z, axis=-1, keepdims=True)


def factored_logits(embeddings: Array, unembedding: Array, token_id: int) -> Array:
    return reduce(add, map(mul, embeddings[token_id], unembedding))
