from functools import partial
from itertools import pairwise, starmap
from statistics import fmean

import math

from ex02_probabilities import conditional_probability

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def surprise(p: float, base: float = 2.0) -> float:
    return -math.log(p, base) if p else math.inf


def cross_entropy(probabilities: list[float], base: float = 2.0) -> float:
    return fmean(map(partial(surprise, base=base), probabilities))


def perplexity(probabilities: list[float]) -> float:
    return 2 ** cross_entropy(probabilities)


def text_perplexity(table: Table, text: str) -> float:
    return perplexity([*starmap(partial(conditional_probability, table), pairwise(text))])
