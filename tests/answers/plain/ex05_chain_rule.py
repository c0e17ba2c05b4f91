"""Lesson 5, multiplying by halves and adding from the end."""

import math

from ex02_probabilities import conditional_probability, normalize


def step_probabilities(unigrams, table, text):
    factors = [normalize(unigrams)[text[0]]]
    for i in range(1, len(text)):
        factors.append(conditional_probability(table, text[i - 1], text[i]))
    return tuple(factors)


def product(probabilities):
    if len(probabilities) == 0:
        return 1.0
    if len(probabilities) == 1:
        return probabilities[0]
    half = len(probabilities) // 2
    return product(probabilities[:half]) * product(probabilities[half:])


def log_probability(probabilities):
    total = 0.0
    for p in reversed(probabilities):
        if p == 0:
            return -math.inf
        total += math.log2(p)
    return total * math.log(2)
