import math


def surprise__two_bases_only(p, base=2.0):
    """Treats every base other than 2 as e."""
    if p == 0:
        return math.inf
    if base == 2:
        return -math.log2(p)
    return -math.log(p)  # BUG


def surprise__negative_infinity(p, base=2.0):
    """Returns minus infinity for probability 0, as in the last lesson."""
    if p > 0:
        return -math.log(p) / math.log(base)
    else:
        return float("-inf")  # BUG


def cross_entropy__weighted_by_p(probabilities, base=2.0):
    """Weights each surprise by its probability, as in the entropy formula."""
    if 0 in probabilities:
        return math.inf
    total = 0
    for p in probabilities:
        total += p * surprise(p, base)  # BUG
    return total / len(probabilities)


def cross_entropy__base_not_passed(probabilities, base=2.0):
    """Does not pass the base on to surprise."""
    surprises = list(map(surprise, probabilities))  # BUG
    return sum(surprises) / len(surprises)


def perplexity__squares(probabilities):
    """Squares the cross-entropy instead of raising 2 to it."""
    bits = cross_entropy(probabilities, 2)
    return pow(bits, 2)  # BUG


def perplexity__mean_of_powers(probabilities):
    """Undoes the logarithm at each step and averages afterwards."""
    per_step = [2 ** surprise(p) for p in probabilities]
    return sum(per_step) / len(per_step)  # BUG


def text_perplexity__divides_by_symbols(table, text):
    """Averages over len(text) instead of the number of steps."""
    bits = 0.0
    for a, b in zip(text, text[1:]):
        bits += surprise(conditional_probability(table, a, b))
    return 2 ** (bits / len(text))  # BUG


def text_perplexity__dict_of_pairs(table, text):
    """Stores the steps by pair, so a repeated pair counts once."""
    steps = {}
    for i in range(len(text) - 1):
        pair = text[i:i + 2]
        steps[pair] = conditional_probability(table, pair[0], pair[1])  # BUG
    return perplexity(list(steps.values()))
