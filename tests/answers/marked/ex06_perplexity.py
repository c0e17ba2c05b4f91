def surprise__divides_by_base(p, base=2.0):
    """Changes base by dividing by the base instead of by its logarithm."""
    if p == 0:
        return math.inf
    return -math.log(p) / base  # BUG


def cross_entropy__weighted(probabilities, base=2.0):
    """Weights each surprise by its probability, as in the entropy formula."""
    if 0 in probabilities:
        return math.inf
    h = 0.0
    for p in probabilities:
        h += p * surprise(p, base)  # BUG
    return h / len(probabilities)


def cross_entropy__base_dropped(probabilities, base=2.0):
    """Does not pass the base on to surprise."""
    surprises = list(map(surprise, probabilities))  # BUG
    return sum(surprises) / len(surprises)


def perplexity__caret(probabilities):
    """Uses ^ for a power, which raises TypeError."""
    bits = cross_entropy(probabilities, 2)
    return 2 ^ bits  # BUG


def text_perplexity__wraps_round(table, text):
    """Starts at index 0, so the last symbol is the context of the first."""
    steps = []
    for i in range(len(text)):  # BUG
        steps.append(conditional_probability(table, text[i - 1], text[i]))
    return perplexity(steps)


def text_perplexity__mean_over_symbols(table, text):
    """Averages over the symbols instead of the steps."""
    bits = 0
    for prev, cur in zip(text[:-1], text[1:]):
        bits += surprise(conditional_probability(table, prev, cur))
    avg = bits / len(text)  # BUG
    return 2**avg
