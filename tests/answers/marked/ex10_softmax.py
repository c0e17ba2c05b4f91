def softmax__sum_axis_dropped(logits):
    """The totals lack keepdims, so they line up with the wrong axis."""
    e = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1)  # BUG


def softmax__global_max(logits):
    """Subtracts the maximum of the whole array instead of each row's."""
    biggest = np.max(logits)  # BUG
    exps = np.exp(logits - biggest)
    totals = np.sum(exps, axis=-1, keepdims=True)
    return exps / totals


def log_softmax__half_shifted(logits):
    """Shifts the logits in the total but not the ones it is taken from."""
    m = logits.max(axis=-1, keepdims=True)
    total = np.exp(logits - m).sum(axis=-1, keepdims=True)
    return logits - np.log(total)  # BUG


def log_softmax__no_log(logits):
    """Subtracts the total instead of its logarithm."""
    z = logits - np.max(logits, axis=-1, keepdims=True)
    return z - np.sum(np.exp(z), axis=-1, keepdims=True)  # BUG


def factored_logits__overwrites_sum(embeddings, unembedding, token_id):
    """Assigns each term of the dot product instead of adding it."""
    d, V = unembedding.shape
    out = np.zeros(V)
    for j in range(V):
        for i in range(d):
            out[j] = embeddings[token_id][i] * unembedding[i][j]  # BUG
    return out
