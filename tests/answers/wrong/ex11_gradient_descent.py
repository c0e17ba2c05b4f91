"""Wrong answers for lesson 11: learning by gradient descent."""

import numpy as np
from ex10_softmax import log_softmax, softmax
from ex11_gradient_descent import gradient, loss


def loss__mean_over_cells(logits, counts):
    """Averages over the V * V cells instead of over the counted pairs."""
    return float(-np.mean(counts * log_softmax(logits)))


def loss__log_after_softmax(logits, counts):
    """Takes the log after softmax, so an underflowing probability gives inf or nan."""
    log_probs = np.log(softmax(logits))
    return float(-(counts * log_probs).sum() / counts.sum())


def loss__no_minus(logits, counts):
    """Returns the mean log probability, without the minus sign."""
    return float((counts * log_softmax(logits)).sum() / counts.sum())


def gradient__sign_flipped(logits, counts):
    """Subtracts the expected counts from the real ones instead of the reverse."""
    expected = counts.sum(axis=1, keepdims=True) * softmax(logits)
    return (counts - expected) / counts.sum()


def gradient__totals_without_keepdims(logits, counts):
    """Sums without keepdims, so column j is scaled by the total of row j."""
    expected = counts.sum(axis=1) * softmax(logits)
    return (expected - counts) / counts.sum()


def gradient__not_divided(logits, counts):
    """Does not divide by N, the number of pairs."""
    expected = counts.sum(axis=1, keepdims=True) * softmax(logits)
    return expected - counts


def train__no_final_loss(counts, learning_rate, steps):
    """Records the loss only before each update, so the last one is missing."""
    logits = np.zeros(counts.shape)
    losses = []
    for _ in range(steps):
        losses.append(loss(logits, counts))
        logits -= learning_rate * gradient(logits, counts)
    return logits, losses


def train__gradient_once(counts, learning_rate, steps):
    """Computes the gradient once, at the zeros, and reuses it for every update."""
    logits = np.zeros(counts.shape)
    losses = [loss(logits, counts)]
    grad = gradient(logits, counts)
    for _ in range(steps):
        logits -= learning_rate * grad
        losses.append(loss(logits, counts))
    return logits, losses


def train__extra_update(counts, learning_rate, steps):
    """Loops steps + 1 times, so the returned logits have had one update too many."""
    logits = np.zeros(counts.shape)
    losses = []
    for _ in range(steps + 1):
        losses.append(loss(logits, counts))
        logits -= learning_rate * gradient(logits, counts)
    return logits, losses
