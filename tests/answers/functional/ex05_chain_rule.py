from collections import Counter
from functools import partial, reduce
from itertools import pairwise, starmap
from operator import mul

import math

from ex02_probabilities import conditional_probability

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def step_probabilities(unigrams: Row, table: Table, text: str) -> list[float]:
    return [Counter(unigrams)[text[0]] / sum(unigrams.values()), *starmap(partial(conditional_probability, table), pairwise(text))]


def product(probabilities: list[float]) -> float:
    return reduce(mul, probabilities, 1.0)


def log_probability(probabilities: list[float]) -> float:
    return math.fsum(map(math.log, probabilities)) if all(probabilities) else -math.inf
