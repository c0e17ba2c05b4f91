"""Wrong answers for lesson 6: surprise and perplexity."""

import math

from ex02_probabilities import conditional_probability
from ex05_chain_rule import product
from ex06_perplexity import cross_entropy, perplexity, surprise


def surprise__no_minus(p, base=2.0):
    """Returns the logarithm without the minus sign."""
    if p == 0:
        return math.inf
    return math.log(p, base)


def surprise__only_two_bases(p, base=2.0):
    """Treats every base other than 2 as e."""
    if p == 0:
        return math.inf
    if base == 2:
        return -math.log2(p)
    return -math.log(p)


def surprise__zero_crashes(p, base=2.0):
    """Has no case for p = 0, so math.log raises ValueError."""
    return -math.log(p, base)


def cross_entropy__sum_not_mean(probabilities, base=2.0):
    """Returns the total surprise instead of the mean."""
    return sum(surprise(p, base) for p in probabilities)


def cross_entropy__ignores_base(probabilities, base=2.0):
    """Does not pass `base` on to `surprise`, so the result is always in bits."""
    surprises = [surprise(p) for p in probabilities]
    return sum(surprises) / len(surprises)


def cross_entropy__weights_by_probability(probabilities, base=2.0):
    """Weights each surprise by its probability, as in entropy, instead of equally."""
    if 0 in probabilities:
        return math.inf
    return sum(p * surprise(p, base) for p in probabilities)


def perplexity__mixes_bases(probabilities):
    """Raises e, instead of 2, to the cross-entropy in bits."""
    return math.exp(cross_entropy(probabilities))


def perplexity__root_of_product(probabilities):
    """Takes a root of the product, so a list whose product underflows gives inf."""
    p = product(probabilities)
    if p == 0:
        return math.inf
    return p ** (-1 / len(probabilities))


def perplexity__squares(probabilities):
    """Squares the cross-entropy instead of raising 2 to it."""
    return cross_entropy(probabilities) ** 2


def text_perplexity__divides_by_text_length(table, text):
    """Averages over len(text) instead of over the len(text) - 1 steps."""
    total = 0.0
    for i in range(1, len(text)):
        total += surprise(conditional_probability(table, text[i - 1], text[i]))
    return 2 ** (total / len(text))


def text_perplexity__wraps_around(table, text):
    """Scores the first symbol too, with text[-1] as its context."""
    steps = []
    for i in range(len(text)):
        steps.append(conditional_probability(table, text[i - 1], text[i]))
    return perplexity(steps)


def text_perplexity__swaps_context_and_symbol(table, text):
    """Looks up P(previous symbol | symbol) instead of P(symbol | previous symbol)."""
    steps = []
    for i in range(1, len(text)):
        steps.append(conditional_probability(table, text[i], text[i - 1]))
    return perplexity(steps)


def cross_entropy__epsilon_unless_zero(probabilities, base=2.0):
    """Deals with 0, and still adds an epsilon inside the log."""
    if 0 in probabilities:
        return math.inf
    return -sum(math.log(p + 1e-12, base) for p in probabilities) / len(probabilities)


def perplexity__floor_unless_zero(probabilities):
    """Deals with 0, and still raises tiny probabilities to a floor."""
    if 0 in probabilities:
        return math.inf
    return math.exp(-sum(math.log(max(p, 1e-15)) for p in probabilities) / len(probabilities))
