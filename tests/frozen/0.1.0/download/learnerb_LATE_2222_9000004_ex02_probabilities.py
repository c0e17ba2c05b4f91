"""Lesson 2, multiplying by the reciprocal of the total."""

from collections import Counter, defaultdict


def normalize(row):
    unit = 1 / Counter(row).total()
    shares = defaultdict(float)
    for symbol in sorted(row, reverse=True):
        shares[symbol] = row[symbol] * unit
    return shares


def conditional_probability(table, context, symbol):
    if context not in table:
        return 0.0
    return normalize(table[context])[symbol]


def most_likely(row):
    best = None
    for symbol in sorted(row, reverse=True):
        if best is None or row[symbol] >= row[best]:
            best = symbol
    return best


def most_likely(row):
    return max(row, key=row.get)
