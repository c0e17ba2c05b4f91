def step_probabilities__swapped(unigrams, table, text):
    """Passes the symbol as the context and the context as the symbol."""
    probs = [unigrams.get(text[0], 0) / sum(unigrams.values())]
    for i in range(1, len(text)):
        probs.append(conditional_probability(table, text[i], text[i - 1]))  # BUG
    return probs


def step_probabilities__unseen_first(unigrams, table, text):
    """Raises KeyError when the first symbol is not in the unigrams."""
    first = unigrams[text[0]] / sum(unigrams.values())  # BUG
    rest = [conditional_probability(table, a, b) for a, b in zip(text, text[1:])]
    return [first] + rest


def product__first_twice(probabilities):
    """Starts from the first factor and then multiplies by it again."""
    if len(probabilities) == 0:
        return 1.0
    ans = probabilities[0]  # BUG
    for p in probabilities:  # BUG
        ans = ans * p
    return ans


def log_probability__skips_zeros(probabilities):
    """Leaves out zeros instead of returning minus infinity."""
    return sum((math.log(p) for p in probabilities if p > 0), 0.0)  # BUG


def log_probability__starts_at_one(probabilities):
    """Starts the sum at 1, as for a product."""
    total = 1.0  # BUG
    for prob in probabilities:
        if prob == 0:
            return -math.inf
        total += math.log(prob)
    return total
