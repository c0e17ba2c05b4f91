"""Lesson 8, with exact fractions and logarithms in base 10."""

import math
from collections import Counter
from fractions import Fraction

from ex07_context import steps


def add_k_probability(table, context, symbol, vocab_size, k=1.0):
    row = Counter(table.get(context))
    extra = Fraction(k)
    return float((row[symbol] + extra) / (row.total() + extra * vocab_size))


def smoothed_perplexity(table, context_length, text, vocab_size, k=1.0):
    digits = math.fsum(
        times * math.log10(add_k_probability(table, context, symbol, vocab_size, k))
        for (context, symbol), times in steps(text, context_length).items()
    )
    return 10 ** (-digits / (len(text) - context_length))
