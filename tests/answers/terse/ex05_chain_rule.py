import numpy as np

import math

from ex02_probabilities import conditional_probability

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def step_probabilities(unigrams: Row, table: Table, text: str) -> list[float]:
    p = unigrams.get(text[0], 0) / sum(unigrams.values())
    return [p] + [conditional_probability(table, a, b) for a, b in zip(text, text[1:])]


def product(probabilities: list[float]) -> float:
    return np.prod(probabilities)


def log_probability(probabilities: list[float]) -> float:
    with np.errstate(divide="ignore"):
        return np.log(probabilities).sum()
