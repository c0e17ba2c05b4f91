import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]


def loss(logits: Array, counts: Array) -> float:
    logProbs = log_softmax(logits)
    costSum = 0.0
    numPairs = 0.0
    for i in range(len(counts)):
        for j in range(len(counts[i])):
            costSum = costSum - counts[i][j] * logProbs[i][j]
            numPairs = numPairs + counts[i][j]
    return costSum / numPairs


def gradient(logits: Array, counts: Array) -> Array:
    probs = softmax(logits)
    n = len(counts)
    rowSums = [0.0] * n
    numPairs = 0.0
    for i in range(n):
        for j in range(n):
            rowSums[i] += counts[i][j]
        numPairs += rowSums[i]
    slopes = np.zeros((n, n))
    for i in range(n):
        for j in range(n):
            shouldBe = rowSums[i] * probs[i][j]
            slopes[i][j] = (shouldBe - counts[i][j]) / numPairs
    return slopes


def train(counts: Array, learning_rate: float, steps: int) -> tuple[Array, list[float]]:
    curLogits = np.zeros(counts.shape)
    lossLog = []
    lossLog.append(loss(curLogits, counts))
    for i in range(steps):
        slopes = gradient(curLogits, counts)
        curLogits = curLogits - learning_rate * slopes
        lossLog.append(loss(curLogits, counts))
        # print(i, lossLog[i])
    return curLogits, lossLog
