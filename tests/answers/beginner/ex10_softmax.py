import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def softmax(logits: Array) -> Array:
    # any number of axes, so I can't just nest for loops here
    biggest = logits.max(axis=-1, keepdims=True)
    moved = logits - biggest
    expArr = np.exp(moved)
    rowSums = expArr.sum(axis=-1, keepdims=True)
    return expArr / rowSums


def log_softmax(logits: Array) -> Array:
    biggest = logits.max(axis=-1, keepdims=True)
    moved = logits - biggest
    expArr = np.exp(moved)
    rowSums = expArr.sum(axis=-1, keepdims=True)
    return moved - np.log(rowSums)


def factored_logits(embeddings: Array, unembedding: Array, token_id: int) -> Array:
    numTokens = len(embeddings)
    outArr = np.zeros(numTokens)
    for j in range(numTokens):
        for i in range(len(unembedding)):
            outArr[j] += embeddings[token_id][i] * unembedding[i][j]
    return outArr
