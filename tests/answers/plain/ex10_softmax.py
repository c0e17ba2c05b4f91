"""Lesson 10, with math and a recursion over the axes."""

import math

import numpy as np


def by_row(function, values):
    if hasattr(values[0], "__len__"):
        return [by_row(function, part) for part in values]
    return function([float(value) for value in values])


def log_shares(row):
    top = max(row)
    log_total = math.log(math.fsum(math.exp(z - top) for z in row))
    return [z - top - log_total for z in row]


def shares(row):
    return [math.exp(value) for value in log_shares(row)]


def softmax(logits):
    return by_row(shares, logits)


def log_softmax(logits):
    return np.array(by_row(log_shares, logits))


def factored_logits(embeddings, unembedding, token_id):
    logits = [0.0] * len(embeddings)
    for i in reversed(range(len(unembedding))):
        for j in range(len(logits)):
            logits[j] += embeddings[token_id][i] * unembedding[i][j]
    return tuple(logits)
