import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def _shift_to_zero(logits: Array) -> Array:
    """Move each row so that its largest logit is 0, which is safe for exp."""
    return logits - logits.max(axis=-1, keepdims=True)


def softmax(logits: Array) -> Array:
    exponentials = np.exp(_shift_to_zero(logits))
    return exponentials / exponentials.sum(axis=-1, keepdims=True)


def log_softmax(logits: Array) -> Array:
    shifted = _shift_to_zero(logits)
    # Every total is at least 1, so its log is finite.
    totals = np.exp(shifted).sum(axis=-1, keepdims=True)
    return shifted - np.log(totals)


def factored_logits(embeddings: Array, unembedding: Array, token_id: int) -> Array:
    return embeddings[token_id] @ unembedding
