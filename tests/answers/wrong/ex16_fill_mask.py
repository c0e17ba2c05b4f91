"""Wrong answers for lesson 16: attention, and filling in a gap."""

import numpy as np
from ex10_softmax import softmax
from ex16_fill_mask import attention_weights, gelu, layer_norm, linear, mix_values, split_heads


def layer_norm__least_epsilon(x, norm, epsilon):
    """Raises a tiny epsilon to 1e-8."""
    return layer_norm(x, norm, max(epsilon, 1e-8))


def gelu__straight_tails(x):
    """Takes GELU to be max(x, 0) beyond 4."""
    return np.where(np.abs(x) > 4, np.maximum(x, 0), gelu(x))


def attention_weights__ten_thousand_subtracted(queries, keys, heads, mask=None):
    """Lowers a hidden key's score by 1e4."""
    scores = split_heads(queries, heads) @ split_heads(keys, heads).swapaxes(1, 2)
    scores /= np.sqrt(queries.shape[1] / heads)
    return softmax(scores if mask is None else scores - 1e4 * ~mask)


def attention_weights__masked_late(queries, keys, heads, mask=None):
    """Masks after softmax, and rescales with a guard against 0 / 0."""
    weights = attention_weights(queries, keys, heads) * (1 if mask is None else mask)
    return np.nan_to_num(weights / weights.sum(axis=-1, keepdims=True))


def self_attention__masked_late(x, attention, heads, mask=None):
    """Masks after softmax, and rescales."""
    queries, keys, values = (linear(x, attention[name]) for name in ("query", "key", "value"))
    weights = attention_weights__masked_late(queries, keys, heads, mask)
    return linear(mix_values(weights, values), attention["output"])
