import math
import numpy as np


def softmax__max_of_whole_array(logits):
    """Subtracts the maximum of the whole array, so a far lower row underflows."""
    biggest = np.max(logits)  # BUG
    e = np.exp(logits - biggest)
    return e / np.sum(e, axis=-1, keepdims=True)


def softmax__total_without_keepdims(logits):
    """The row totals lose their axis and broadcast along the wrong one."""
    tops = logits.max(axis=-1, keepdims=True)
    exps = np.exp(logits - tops)
    totals = exps.sum(axis=-1)  # BUG
    return exps / totals


def softmax__clips_instead_of_shifting(logits):
    """Avoids overflow by clipping the logits instead of shifting them."""
    safe = np.clip(logits, -700, 700)  # BUG
    exps = np.where(np.isinf(logits), 0.0, np.exp(safe))
    return exps / exps.sum(axis=-1, keepdims=True)


def log_softmax__max_not_added_back(logits):
    """Shifts the logits in the total but not the logit in front."""
    m = logits.max(axis=-1, keepdims=True)
    total = np.exp(logits - m).sum(axis=-1, keepdims=True)
    return logits - np.log(total)  # BUG


def log_softmax__epsilon_in_log(logits):
    """Takes the log of softmax plus a tiny number."""
    probs = softmax(logits)
    result = np.log(probs + 1e-12)  # BUG
    result[logits == -np.inf] = -np.inf
    return result


def factored_logits__overwrites_sum(embeddings, unembedding, token_id):
    """Assigns each product instead of adding it, keeping only the last."""
    d, V = unembedding.shape
    out = np.zeros(V)
    for j in range(V):
        for i in range(d):
            out[j] = embeddings[token_id][i] * unembedding[i][j]  # BUG
    return out
