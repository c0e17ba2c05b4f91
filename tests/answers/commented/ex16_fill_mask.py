import math
from typing import Any

import numpy as np
from ex10_softmax import softmax
from numpy.typing import NDArray

Array = NDArray[Any]  # of float64 or float32
Mask = NDArray[np.bool_]
Weights = dict[str, Any]

BERT_EPSILON = 1e-12


def erf(x: Array) -> Array:
    return np.vectorize(math.erf, otypes=[np.result_type(x, 1.0)])(x)


def split_heads(x: Array, heads: int) -> Array:
    return np.reshape(x, (len(x), heads, -1)).swapaxes(0, 1)


def embed_tokens(token_ids: list[int], model: Weights, start: int = 0) -> Array:
    token_rows = model["token_embeddings"][token_ids]
    position_rows = model["position_embeddings"][start : start + len(token_ids)]
    return token_rows + position_rows


def linear(x: Array, layer: Weights) -> Array:
    return x @ layer["weight"] + layer["bias"]


def layer_norm(x: Array, norm: Weights, epsilon: float) -> Array:
    centred = x - x.mean(axis=-1, keepdims=True)
    variance = (centred**2).mean(axis=-1, keepdims=True)
    return centred / np.sqrt(variance + epsilon) * norm["gain"] + norm["bias"]


def gelu(x: Array) -> Array:
    return x * (1 + erf(x / math.sqrt(2))) / 2


def attention_weights(queries: Array, keys: Array, heads: int, mask: Mask | None = None) -> Array:
    head_queries = split_heads(queries, heads)
    head_keys = split_heads(keys, heads)
    head_width = head_queries.shape[-1]
    scores = head_queries @ head_keys.swapaxes(1, 2) / math.sqrt(head_width)
    if mask is not None:
        scores = np.where(mask, scores, -math.inf)  # one mask for all heads
    return softmax(scores)


def _merge_heads(x: Array) -> Array:
    """Undo `split_heads`: put the heads side by side again."""
    return x.swapaxes(0, 1).reshape(x.shape[1], -1)


def mix_values(weights: Array, values: Array) -> Array:
    head_values = split_heads(values, len(weights))
    return _merge_heads(weights @ head_values)


def self_attention(x: Array, attention: Weights, heads: int, mask: Mask | None = None) -> Array:
    queries, keys, values = (linear(x, attention[name]) for name in ("query", "key", "value"))
    weights = attention_weights(queries, keys, heads, mask)
    return linear(mix_values(weights, values), attention["output"])


def encoder_block(x: Array, block: Weights, heads: int) -> Array:
    # Post-norm: add first, then normalise.
    gathered = self_attention(x, block["attention"], heads)
    x = layer_norm(x + gathered, block["attention_norm"], BERT_EPSILON)
    correction = linear(gelu(linear(x, block["expand"])), block["contract"])
    return layer_norm(x + correction, block["feed_forward_norm"], BERT_EPSILON)


def masked_word_head(x: Array, head: Weights, token_embeddings: Array) -> Array:
    transformed = gelu(linear(x, head["transform"]))
    normalised = layer_norm(transformed, head["norm"], BERT_EPSILON)
    return normalised @ token_embeddings.T + head["bias"]


def bert_logits(token_ids: list[int], model: Weights) -> Array:
    x = embed_tokens(token_ids, model) + model["segment_embedding"]
    x = layer_norm(x, model["embedding_norm"], BERT_EPSILON)
    for block in model["blocks"]:
        x = encoder_block(x, block, model["heads"])
    return masked_word_head(x, model["word_head"], model["token_embeddings"])
