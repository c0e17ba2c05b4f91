"""Lesson 11, one cell at a time."""

import math

import numpy as np
from ex10_softmax import log_softmax, softmax


def grand_total(counts):
    return math.fsum(count for row in counts for count in row)


def loss(logits, counts):
    logs = log_softmax(logits)
    pairs = grand_total(counts)
    mean = 0.0
    for j in range(len(counts)):
        for i in range(len(counts)):
            mean -= counts[i][j] / pairs * logs[i][j]
    return mean


def gradient(logits, counts):
    pairs = grand_total(counts)
    slopes = []
    for shares, row in zip(softmax(logits), counts, strict=True):
        weight = math.fsum(row) / pairs
        slopes.append([weight * p - n / pairs for p, n in zip(shares, row, strict=True)])
    return slopes


def train(counts, learning_rate, steps):
    logits = [[0.0] * len(row) for row in counts]
    losses = [loss(logits, counts)]
    for _ in range(steps):
        for i, slopes in enumerate(gradient(logits, counts)):
            for j, slope in enumerate(slopes):
                logits[i][j] -= learning_rate * slope
        losses.append(loss(logits, counts))
    return np.array(logits), tuple(losses)
