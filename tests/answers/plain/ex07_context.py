"""Lesson 7, scoring each different n-gram once, weighted by its count."""

import math
from collections import Counter, defaultdict

from ex02_probabilities import conditional_probability
from ex06_perplexity import surprise


def steps(text, context_length):
    return Counter(
        (text[i - context_length : i], text[i]) for i in range(context_length, len(text))
    )


def count_ngrams(text, context_length):
    table = defaultdict(Counter)
    for (context, symbol), times in steps(text, context_length).items():
        table[context][symbol] = times
    return table


def unseen_steps(table, context_length, text):
    unseen = 0
    for (context, symbol), times in steps(text, context_length).items():
        if symbol not in table.get(context, ()):
            unseen += times
    return unseen


def ngram_loss(table, context_length, text):
    mean = 0.0
    for (context, symbol), times in steps(text, context_length).items():
        share = times / (len(text) - context_length)
        mean += share * surprise(conditional_probability(table, context, symbol), math.e)
    return mean
