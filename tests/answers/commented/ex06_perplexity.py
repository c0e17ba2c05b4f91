import math

from ex02_probabilities import conditional_probability

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def surprise(p: float, base: float = 2.0) -> float:
    if p == 0:
        return math.inf
    return -math.log(p, base)


def cross_entropy(probabilities: list[float], base: float = 2.0) -> float:
    surprises = [surprise(probability, base) for probability in probabilities]
    return sum(surprises) / len(surprises)


def perplexity(probabilities: list[float]) -> float:
    # 2 ** inf is inf, so a zero needs no special case.
    return 2.0 ** cross_entropy(probabilities, base=2.0)


def text_perplexity(table: Table, text: str) -> float:
    probabilities = [
        conditional_probability(table, previous, symbol)
        for previous, symbol in zip(text, text[1:])
    ]
    return perplexity(probabilities)
