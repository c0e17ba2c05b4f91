import numpy as np

import math

from ex02_probabilities import conditional_probability

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def surprise(p: float, base: float = 2.0) -> float:
    return -np.log(p) / np.log(base) if p else np.inf


def cross_entropy(probabilities: list[float], base: float = 2.0) -> float:
    with np.errstate(divide="ignore"):
        return -np.log(probabilities).mean() / np.log(base)


def perplexity(probabilities: list[float]) -> float:
    return np.exp2(cross_entropy(probabilities))


def text_perplexity(table: Table, text: str) -> float:
    return perplexity([conditional_probability(table, a, b) for a, b in zip(text, text[1:])])
