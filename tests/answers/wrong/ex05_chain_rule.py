"""Wrong answers for lesson 5: the probability of a text."""

import math

from ex02_probabilities import conditional_probability
from ex05_chain_rule import product


def step_probabilities__no_first_factor(unigrams, table, text):
    """Leaves out the first symbol's unigram factor."""
    factors = []
    for i in range(1, len(text)):
        factors.append(conditional_probability(table, text[i - 1], text[i]))
    return factors


def step_probabilities__unseen_first_crashes(unigrams, table, text):
    """Raises KeyError when the first symbol is not in `unigrams`."""
    factors = [unigrams[text[0]] / sum(unigrams.values())]
    for i in range(1, len(text)):
        factors.append(conditional_probability(table, text[i - 1], text[i]))
    return factors


def step_probabilities__divides_by_unigram(unigrams, table, text):
    """Divides a pair's count by the context's unigram count instead of its row total."""
    factors = [unigrams.get(text[0], 0) / sum(unigrams.values())]
    for i in range(1, len(text)):
        a, b = text[i - 1], text[i]
        count = table.get(a, {}).get(b, 0)
        factors.append(count / unigrams[a] if a in unigrams else 0.0)
    return factors


def product__starts_at_zero(probabilities):
    """Starts the running product at 0 instead of 1."""
    result = 0.0
    for p in probabilities:
        result *= p
    return result


def product__empty_crashes(probabilities):
    """Starts from the first item, so an empty list raises IndexError."""
    result = probabilities[0]
    for p in probabilities[1:]:
        result *= p
    return result


def product__empty_is_zero(probabilities):
    """Returns 0.0 for an empty list instead of 1.0."""
    if not probabilities:
        return 0.0
    return math.prod(probabilities)


def log_probability__log_of_product(probabilities):
    """Multiplies before taking the log, so an underflowing product gives -inf."""
    p = product(probabilities)
    if p == 0:
        return -math.inf
    return math.log(p)


def log_probability__skips_zeros(probabilities):
    """Skips a probability of 0 instead of returning -inf."""
    total = 0.0
    for p in probabilities:
        if p > 0:
            total += math.log(p)
    return total


def log_probability__base_ten(probabilities):
    """Uses the base-10 logarithm instead of the natural one."""
    total = 0.0
    for p in probabilities:
        if p == 0:
            return -math.inf
        total += math.log10(p)
    return total
