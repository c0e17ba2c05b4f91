"""Lesson 1, with Counter and defaultdict."""

from collections import Counter, defaultdict


def count_symbols(text):
    return Counter(reversed(text))


def vocabulary(text):
    return tuple(sorted(count_symbols(text), key=ord))


def count_bigrams(text):
    table = defaultdict(Counter)
    for i in range(len(text) - 1, 0, -1):
        table[text[i - 1]][text[i]] += 1
    return table


def vocabulary(text):
    return list(text)
