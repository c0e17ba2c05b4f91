import math

from ex02_probabilities import conditional_probability

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def surprise(p: float, base: float = 2.0) -> float:
    if p == 0:
        return math.inf
    else:
        theLog = math.log(p) / math.log(base)
        return -theLog


def cross_entropy(probabilities: list[float], base: float = 2.0) -> float:
    howMany = len(probabilities)
    shockSum = 0.0
    for i in range(howMany):
        shockSum += surprise(probabilities[i], base)
    return shockSum / howMany


def perplexity(probabilities: list[float]) -> float:
    numBits = cross_entropy(probabilities, 2.0)
    return math.pow(2, numBits)


def text_perplexity(table: Table, text: str) -> float:
    probList = []
    for i in range(1, len(text)):
        prob = conditional_probability(table, text[i - 1], text[i])
        probList.append(prob)
    return perplexity(probList)
