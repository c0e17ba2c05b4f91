import numpy as np


def loss__mean_over_cells(logits, counts):
    """Averages over the cells of the table instead of the counted pairs."""
    costs = -log_softmax(logits) * counts
    return float(np.mean(costs))  # BUG


def loss__each_pair_once(logits, counts):
    """Adds the cost of each seen pair once, whatever its count."""
    logp = log_softmax(logits)
    total = 0.0
    for i in range(len(counts)):
        for j in range(len(counts)):
            if counts[i, j] > 0:
                total -= logp[i, j]  # BUG
    return float(total / counts.sum())


def gradient__column_totals(logits, counts):
    """Uses the column totals for how often each context occurs."""
    seen = counts.sum(axis=0)  # BUG
    expected = seen[:, None] * softmax(logits)
    return (expected - counts) / counts.sum()


def gradient__divides_by_row_total(logits, counts):
    """Divides each row by its own total instead of by N."""
    P = softmax(logits)
    grad = np.zeros(logits.shape)
    for i, row in enumerate(counts):
        n = row.sum()
        if n > 0:
            grad[i] = (n * P[i] - row) / n  # BUG
    return grad


def train__loss_before_update(counts, learning_rate, steps):
    """Records the loss before each update, so the first comes twice."""
    logits = np.zeros(counts.shape)
    history = [loss(logits, counts)]
    for _ in range(steps):
        current, grad = loss(logits, counts), gradient(logits, counts)
        logits = logits - learning_rate * grad
        history.append(current)  # BUG
    return logits, history


def train__one_update_too_many(counts, learning_rate, steps):
    """Loops steps + 1 times and updates on the last turn as well."""
    w = np.zeros_like(counts)
    losses = []
    for step in range(steps + 1):
        losses.append(loss(w, counts))
        w -= learning_rate * gradient(w, counts)  # BUG
    return w, losses
