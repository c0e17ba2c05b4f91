"""Wrong answers for lesson 11: learning by gradient descent."""

import numpy as np
from ex10_softmax import log_softmax, softmax
from ex11_gradient_descent import gradient, loss, train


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


def gradient__clipped_by_value(logits, counts):
    """Holds each slope between -0.5 and 0.5."""
    return gradient(logits, counts).clip(-0.5, 0.5)


def train__clipped_by_norm(counts, learning_rate, steps):
    """Shortens a gradient that is longer than 1."""
    logits = np.zeros(counts.shape)
    losses = [loss(logits, counts)]
    for _ in range(steps):
        slopes = gradient(logits, counts)
        logits -= learning_rate * slopes / max(1, np.linalg.norm(slopes))
        losses.append(loss(logits, counts))
    return logits, losses


def train__stops_at_small_loss(counts, learning_rate, steps):
    """Stops once the loss is below 1e-6."""
    _, losses = train(counts, learning_rate, steps)
    return train(counts, learning_rate, next((i for i, x in enumerate(losses) if x < 1e-6), steps))


def train__stops_and_pads(counts, learning_rate, steps):
    """Stops once the loss has settled, and repeats the last loss to fill the list."""
    logits = np.zeros(counts.shape)
    losses = [loss(logits, counts)]
    for _ in range(steps):
        logits -= learning_rate * gradient(logits, counts)
        losses.append(loss(logits, counts))
        if abs(losses[-1] - losses[-2]) < 1e-9:
            break
    return logits, losses + losses[-1:] * (steps + 1 - len(losses))
