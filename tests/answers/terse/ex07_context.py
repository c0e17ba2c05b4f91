from collections import Counter
import numpy as np

import math

from ex02_probabilities import conditional_probability
from ex06_perplexity import cross_entropy

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def count_ngrams(text: str, context_length: int) -> Table:
    n, t = context_length, {}
    for g, c in Counter(text[i:i + n + 1] for i in range(len(text) - n)).items():
        t.setdefault(g[:-1], {})[g[-1]] = c
    return t


def unseen_steps(table: Table, context_length: int, text: str) -> int:
    n = context_length
    return np.sum([s not in table.get(text[i:i + n], ()) for i, s in enumerate(text[n:])])


def ngram_loss(table: Table, context_length: int, text: str) -> float:
    n = context_length
    return cross_entropy([conditional_probability(table, text[i:i + n], s) for i, s in enumerate(text[n:])], math.e)
