"""Ways of masking that are right only for modest scores. Lessons 16 and 17 share them."""

import math
from functools import partial

import numpy as np

from solutions.ex10_softmax import softmax
from solutions.ex16_fill_mask import linear, mix_values, split_heads


def dot_products(queries, keys, heads):
    return split_heads(queries, heads) @ split_heads(keys, heads).swapaxes(1, 2)


def scores(queries, keys, heads):
    return dot_products(queries, keys, heads) / math.sqrt(queries.shape[1] / heads)


def rescaled_after_softmax(queries, keys, heads, mask=None):
    weights = softmax(scores(queries, keys, heads)) * (1 if mask is None else mask)
    return weights / weights.sum(axis=-1, keepdims=True)


def masked_with_finite_score(queries, keys, heads, mask=None):
    return softmax(np.where(True if mask is None else mask, scores(queries, keys, heads), -1e4))


def attend_by(weigh, x, attention, heads, mask=None, past=None):
    """Attention whose weights come from `weigh`. A past already includes the rows of x."""
    keys = past["keys"] if past else linear(x, attention["key"])
    values = past["values"] if past else linear(x, attention["value"])
    weights = weigh(linear(x, attention["query"]), keys, heads, mask)
    return linear(mix_values(weights, values), attention["output"])


def add_mask_mistakes(exercise, answer):
    """`answer` takes a stand-in for attention_weights, and then the exercise's arguments."""
    exercise.mistake(
        "rescaled-after-softmax",
        "You mask after softmax and rescale what is left. If a hidden key scores far above the "
        "rest, what is left is 0 / 0. Rule a key out in the scores, before softmax.",
    )(partial(answer, rescaled_after_softmax))
    exercise.mistake(
        "finite-for-infinity",
        "You give a hidden key a score such as -1e4. A visible key can score lower still, and "
        "then the hidden one gets the weight. A score of -inf is always low enough.",
    )(partial(answer, masked_with_finite_score))
