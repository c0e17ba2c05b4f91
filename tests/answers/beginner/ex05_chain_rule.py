import math

from ex02_probabilities import conditional_probability

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def step_probabilities(unigrams: Row, table: Table, text: str) -> list[float]:
    uniSum = 0
    for key in unigrams:
        uniSum += unigrams[key]
    factorList = []
    if text[0] in unigrams:
        factorList.append(unigrams[text[0]] / uniSum)
    else:
        factorList.append(0.0)
    for i in range(1, len(text)):
        prob = conditional_probability(table, text[i - 1], text[i])
        factorList.append(prob)
    return factorList


def product(probabilities: list[float]) -> float:
    answer = 1.0
    for i in range(len(probabilities)):
        answer = answer * probabilities[i]
    return answer


def log_probability(probabilities: list[float]) -> float:
    logSum = 0.0
    for i in range(len(probabilities)):
        if probabilities[i] == 0:
            return -math.inf
        else:
            logSum = logSum + math.log(probabilities[i])
    return logSum
