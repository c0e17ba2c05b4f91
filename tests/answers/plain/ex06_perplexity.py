"""Lesson 6, by way of lesson 5 and a geometric mean."""

import math
from itertools import pairwise

from ex02_probabilities import conditional_probability
from ex05_chain_rule import log_probability


def surprise(p, base=2.0):
    return math.log(1 / p, base) if p else math.inf


def cross_entropy(probabilities, base=2.0):
    return -log_probability(probabilities) / math.log(base) / len(probabilities)


def perplexity(probabilities):
    result = 1.0
    for p in probabilities:
        if p == 0:
            return math.inf
        result /= p ** (1 / len(probabilities))
    return result


def text_perplexity(table, text):
    return perplexity([conditional_probability(table, a, b) for a, b in pairwise(text)])
