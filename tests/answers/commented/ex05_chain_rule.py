import math

from ex02_probabilities import conditional_probability

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def step_probabilities(unigrams: Row, table: Table, text: str) -> list[float]:
    # The first symbol has no context, so it is judged by the plain counts.
    factors = [unigrams.get(text[0], 0) / sum(unigrams.values())]
    for previous, symbol in zip(text, text[1:]):
        factors.append(conditional_probability(table, previous, symbol))
    return factors


def product(probabilities: list[float]) -> float:
    return math.prod(probabilities, start=1.0)


def log_probability(probabilities: list[float]) -> float:
    if 0 in probabilities:  # math.log would raise
        return -math.inf
    # Adding logs never forms the tiny product.
    return math.fsum(math.log(probability) for probability in probabilities)
