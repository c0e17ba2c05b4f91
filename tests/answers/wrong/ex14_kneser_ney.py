"""Wrong answers for lesson 14: Kneser-Ney smoothing."""

import math

from ex14_kneser_ney import discounted_probability, kneser_ney_probability


def discounted_probability__floor(row, symbol, lower, discount=0.75):
    """Never returns less than 1e-12."""
    return max(discounted_probability(row, symbol, lower, discount), 1e-12)


def held_out_perplexity__epsilon(tables, text, vocab_size, discount=0.75):
    """Adds an epsilon inside the log."""
    n = len(tables) - 1
    steps = [
        kneser_ney_probability(tables, text[i - n : i], text[i], vocab_size, discount)
        for i in range(n, len(text))
    ]
    return math.exp(-sum(math.log(p + 1e-15) for p in steps) / len(steps))
