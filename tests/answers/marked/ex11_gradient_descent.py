def loss__mean_over_cells(logits, counts):
    """Averages over the cells of the table instead of the counted pairs."""
    costs = -log_softmax(logits) * counts
    return float(costs.mean())  # BUG


def gradient__column_totals(logits, counts):
    """Totals the counts down the columns instead of along the rows."""
    N = counts.sum()
    totals = counts.sum(axis=0, keepdims=True)  # BUG
    expected = totals * softmax(logits)
    return (expected - counts) / N


def gradient__row_divisor(logits, counts):
    """Divides each row by its own total instead of by N."""
    grad = np.zeros(logits.shape)
    for i, row in enumerate(counts):
        n = row.sum()
        if n > 0:
            grad[i] = (n * softmax(logits[i]) - row) / n  # BUG
    return grad


def train__loss_before_update(counts, learning_rate, steps):
    """Records each loss before the update, so the first appears twice."""
    logits = np.zeros(counts.shape)
    losses = [loss(logits, counts)]
    for step in range(steps):
        losses.append(loss(logits, counts))  # BUG
        logits -= learning_rate * gradient(logits, counts)
    return logits, losses


def train__stale_gradient(counts, learning_rate, steps):
    """Computes the gradient once, outside the loop."""
    w = np.zeros_like(counts)
    g = gradient(w, counts)  # BUG
    history = [loss(w, counts)]
    for _ in range(steps):
        w = w - learning_rate * g  # BUG
        history.append(loss(w, counts))
    return w, history
