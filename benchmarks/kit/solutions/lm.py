"""The eight functions on which the graders are timed."""

import math
from itertools import pairwise

import numpy as np


def char_counts(text):
    return {symbol: text.count(symbol) for symbol in set(text)}


def bigram_counts(text):
    rows = {symbol: {} for symbol in text[:-1]}
    for first, second in pairwise(text):
        rows[first][second] = 1 + rows[first].get(second, 0)
    return rows


def row_probs(table, context):
    counts = [count for _, count in sorted(table[context].items())]
    return [count / sum(counts) for count in counts]


def greedy(table, start, steps):
    symbols = [start]
    while len(symbols) <= steps:
        ranked = sorted((-count, symbol) for symbol, count in table[symbols[-1]].items())
        symbols.append(ranked[0][1])
    return "".join(symbols)


def cross_entropy(table, text):
    shares = (table[first][second] / sum(table[first].values()) for first, second in pairwise(text))
    return sum(-math.log(share) for share in shares) / (len(text) - 1)


def add_one(table, symbols):
    rows = {first: table.get(first, {}) for first in symbols}
    return {first: {s: 1 + row.get(s, 0) for s in symbols} for first, row in rows.items()}


def softmax(logits):
    weights = np.exp(np.subtract(logits, np.max(logits, axis=-1, keepdims=True)))
    return weights / np.sum(weights, axis=-1, keepdims=True)


def train(text, rate, steps=300):
    symbols = sorted(set(text))
    shares = np.zeros((len(symbols), len(symbols)))
    for first, second in pairwise(text):
        shares[symbols.index(first), symbols.index(second)] += 1 / (len(text) - 1)
    logits = 0 * shares
    for _ in range(steps):
        predicted = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        logits -= rate * (predicted * shares.sum(axis=1, keepdims=True) - shares)
    return -float(np.sum(shares * np.log(predicted)))
