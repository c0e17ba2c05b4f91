import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def softmax(logits: Array) -> Array:
    e = np.exp(logits - logits.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def log_softmax(logits: Array) -> Array:
    z = logits - logits.max(-1, keepdims=True)
    return z - np.logaddexp.reduce(z, -1, keepdims=True)


def factored_logits(embeddings: Array, unembedding: Array, token_id: int) -> Array:
    return np.einsum("d,dv->v", embeddings[token_id], unembedding)
