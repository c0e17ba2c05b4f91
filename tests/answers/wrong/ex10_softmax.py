"""Wrong answers for lesson 10: logits and softmax."""

import numpy as np
from ex10_softmax import softmax


def softmax__no_shift(logits):
    """Does not subtract the largest logit, so exp overflows or underflows."""
    exps = np.exp(logits)
    return exps / exps.sum(axis=-1, keepdims=True)


def softmax__global_max(logits):
    """Subtracts the whole array's largest logit, so a row far below it becomes nan."""
    exps = np.exp(logits - logits.max())
    return exps / exps.sum(axis=-1, keepdims=True)


def softmax__total_without_keepdims(logits):
    """Sums without keepdims, so the row totals are lined up along the wrong axis."""
    exps = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return exps / exps.sum(axis=-1)


def log_softmax__log_after_softmax(logits):
    """Takes the log after softmax, so a probability that underflows gives -inf."""
    return np.log(softmax(logits))


def log_softmax__shifts_only_total(logits):
    """Subtracts the largest logit inside the total but not from the logit itself."""
    largest = logits.max(axis=-1, keepdims=True)
    total = np.exp(logits - largest).sum(axis=-1, keepdims=True)
    return logits - np.log(total)


def log_softmax__in_place(logits):
    """Subtracts the largest logit with -=, which changes the caller's array."""
    logits -= logits.max(axis=-1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))


def factored_logits__no_sum(embeddings, unembedding, token_id):
    """Multiplies entry by entry without adding up, giving shape (V, d)."""
    return embeddings[token_id] * unembedding.T


def factored_logits__takes_column(embeddings, unembedding, token_id):
    """Returns column `token_id` of the table of logits instead of that row."""
    table = embeddings @ unembedding
    return table[:, token_id]


def factored_logits__applies_softmax(embeddings, unembedding, token_id):
    """Applies softmax and returns probabilities instead of logits."""
    return softmax(embeddings[token_id] @ unembedding)


def softmax__infinity_replaced(logits):
    """Puts -1e4 in place of -inf."""
    return softmax(np.nan_to_num(logits, neginf=-1e4))


def softmax__tail_dropped(logits):
    """Gives 0 to all that lie more than 50 below the largest."""
    return softmax(np.where(logits < logits.max(axis=-1, keepdims=True) - 50, -np.inf, logits))
