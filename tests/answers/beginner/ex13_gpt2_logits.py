import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]  # in this lesson, every value is finite


def next_token_distribution(logits: Array) -> Array:
    lastRow = logits[len(logits) - 1]
    return softmax(lastRow)


def top_tokens(row: Array, vocabulary: list[str], k: int) -> list[tuple[str, float]]:
    probs = softmax(row)
    pairList = []
    for i in range(len(row)):
        pairList.append((-row[i], i))  # minus trick instead of a Comparator
    pairList.sort()
    howMany = k
    if howMany > len(row):
        howMany = len(row)
    podium = []
    for i in range(howMany):
        idx = pairList[i][1]
        podium.append((vocabulary[idx], probs[idx]))
    return podium


def token_rank(row: Array, token_id: int) -> int:
    myPlace = 1
    for i in range(len(row)):
        if row[i] > row[token_id]:
            myPlace += 1
        elif row[i] == row[token_id] and i < token_id:
            myPlace += 1
    return myPlace


def token_probability(probabilities: Array, vocabulary: list[str], text: str) -> float:
    probSum = 0.0
    for i in range(len(vocabulary)):
        if vocabulary[i] == text:  # no .equals, still feels wrong
            probSum += probabilities[i]
    return probSum


def prompt_perplexity(logits: Array, token_ids: list[int]) -> float:
    numSteps = len(token_ids) - 1
    costSum = 0.0
    for t in range(numSteps):
        logRow = log_softmax(logits[t])
        costSum = costSum - logRow[token_ids[t + 1]]
    avgCost = costSum / numSteps
    return np.exp(avgCost)


def append_greedy(logits: Array, token_ids: list[int]) -> list[int]:
    lastRow = logits[len(logits) - 1]
    bestIdx = 0
    for i in range(1, len(lastRow)):
        if lastRow[i] > lastRow[bestIdx]:
            bestIdx = i
    newIds = list(token_ids)
    newIds.append(bestIdx)
    return newIds


def decode(token_ids: list[int], vocabulary: list[str]) -> str:
    outStr = ""
    for i in range(len(token_ids)):
        outStr = outStr + vocabulary[token_ids[i]]
    return outStr
