import math


def step_probabilities__first_symbol_keyerror(unigrams, table, text):
    """Raises KeyError when the first symbol is not in the unigrams."""
    first = unigrams[text[0]] / sum(unigrams.values())  # BUG
    rest = [conditional_probability(table, a, b) for a, b in zip(text, text[1:])]
    return [first] + rest


def step_probabilities__whole_prefix(unigrams, table, text):
    """Uses the whole prefix as context instead of the last symbol."""
    total = sum(unigrams.values())
    factors = [unigrams.get(text[0], 0) / total]
    for i in range(1, len(text)):
        factors.append(conditional_probability(table, text[:i], text[i]))  # BUG
    return factors


def step_probabilities__prev_stuck_on_unseen(unigrams, table, text):
    """Only moves the context on after a seen pair."""
    prev = text[0]
    out = [unigrams.get(prev, 0) / sum(unigrams.values())]
    for ch in text[1:]:
        if prev in table and ch in table[prev]:
            out.append(table[prev][ch] / sum(table[prev].values()))
            prev = ch  # BUG
        else:
            out.append(0.0)
    return out


def product__first_used_twice(probabilities):
    """Starts from the first value and then multiplies it in again."""
    if not probabilities:
        return 1.0
    result = probabilities[0]  # BUG
    for p in probabilities:
        result *= p
    return result


def log_probability__skips_zeros(probabilities):
    """Leaves zeros out instead of returning minus infinity."""
    logs = [math.log(p) for p in probabilities if p > 0]  # BUG
    return sum(logs, 0.0)


def log_probability__zero_check_by_product(probabilities):
    """Detects zeros through the product, which also fires on underflow."""
    if product(probabilities) == 0:  # BUG
        return -math.inf
    total = 0.0
    for p in probabilities:
        total += math.log(p)
    return total
