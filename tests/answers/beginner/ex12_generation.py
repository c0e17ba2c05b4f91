from collections.abc import Callable

import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]
Model = Callable[[list[int]], Array]  # T token ids -> logits of shape (T, V)


def toy_model(weights: list[list[float]]) -> Model:

    def model(tokens: list[int]) -> Array:
        row = [0.0] * len(weights)
        rows = []
        for token in tokens:
            row = [weight + row[place - 1] for place, weight in enumerate(weights[token])]
            rows.append(row)
        return np.array(rows)

    return model


def apply_temperature(logits: Array, temperature: float) -> Array:
    outArr = logits.copy()
    if temperature == 0:
        bestIdx = 0
        for i in range(len(logits)):
            if logits[i] > logits[bestIdx]:
                bestIdx = i
        for i in range(len(logits)):
            if i != bestIdx:
                outArr[i] = -np.inf
    else:
        for i in range(len(logits)):
            outArr[i] = logits[i] / temperature
    return outArr


def top_k(logits: Array, k: int) -> Array:
    outArr = logits.copy()
    if k >= len(logits):
        return outArr
    lowToHigh = sorted(logits)
    cutOff = lowToHigh[len(logits) - k]
    for i in range(len(logits)):
        if logits[i] < cutOff:
            outArr[i] = -np.inf
    return outArr


def top_p(logits: Array, p: float) -> Array:
    probs = softmax(logits)
    pairList = []
    for i in range(len(logits)):
        pairList.append((logits[i], i))
    pairList.sort()
    pairList.reverse()
    outArr = logits.copy()
    soFar = 0.0
    for i in range(len(pairList)):
        idx = pairList[i][1]
        if soFar >= p:
            outArr[idx] = -np.inf
        else:
            soFar += probs[idx]
    return outArr


def repetition_penalty(logits: Array, tokens: list[int], penalty: float) -> Array:
    outArr = logits.copy()
    for i in range(len(tokens)):
        idx = tokens[i]
        # always read from the original so it only happens once
        if logits[idx] > 0:
            outArr[idx] = logits[idx] / penalty
        else:
            outArr[idx] = logits[idx] * penalty
    return outArr


def generate(
    model: Model,
    prompt: list[int],
    draws: list[float],
    max_new_tokens: int,
    end_token: int | None = None,
    penalty: float = 1.0,
    temperature: float = 1.0,
    k: int | None = None,
    p: float | None = None,
) -> list[int]:
    allIds = list(prompt)
    for n in range(max_new_tokens):
        allRows = model(allIds)
        lastRow = allRows[len(allRows) - 1]
        lastRow = repetition_penalty(lastRow, allIds, penalty)
        lastRow = apply_temperature(lastRow, temperature)
        if k is not None:
            lastRow = top_k(lastRow, k)
        if p is not None:
            lastRow = top_p(lastRow, p)
        probs = softmax(lastRow)
        soFar = 0.0
        winner = len(probs) - 1
        for i in range(len(probs)):
            soFar += probs[i]
            if soFar > draws[n]:
                winner = i
                break
        allIds.append(winner)
        if winner == end_token:
            break
    return allIds


def teacher_forced_loss(logits: Array, tokens: list[int]) -> float:
    numSteps = len(tokens) - 1
    costSum = 0.0
    for t in range(numSteps):
        logRow = log_softmax(logits[t])
        costSum = costSum - logRow[tokens[t + 1]]
    return costSum / numSteps
