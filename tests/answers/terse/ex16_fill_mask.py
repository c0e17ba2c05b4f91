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
    return model["token_embeddings"][token_ids] + model["position_embeddings"][start:start + len(token_ids)]


def linear(x: Array, layer: Weights) -> Array:
    return x @ layer["weight"] + layer["bias"]


def layer_norm(x: Array, norm: Weights, epsilon: float) -> Array:
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + epsilon) * norm["gain"] + norm["bias"]


def gelu(x: Array) -> Array:
    return 0.5 * x * (1 + erf(x * 0.5**0.5))


def attention_weights(queries: Array, keys: Array, heads: int, mask: Mask | None = None) -> Array:
    q, k = split_heads(queries, heads), split_heads(keys, heads)
    s = np.einsum("htd,hsd->hts", q, k) * q.shape[-1] ** -0.5
    return softmax(s if mask is None else np.where(mask, s, -np.inf))


def mix_values(weights: Array, values: Array) -> Array:
    h, t, _ = weights.shape
    return np.einsum("hts,hsd->thd", weights, split_heads(values, h)).reshape(t, -1)


def self_attention(x: Array, attention: Weights, heads: int, mask: Mask | None = None) -> Array:
    q, k, v = (linear(x, attention[n]) for n in ("query", "key", "value"))
    return linear(mix_values(attention_weights(q, k, heads, mask), v), attention["output"])


def encoder_block(x: Array, block: Weights, heads: int) -> Array:
    b, e = block, BERT_EPSILON
    x = layer_norm(x + self_attention(x, b["attention"], heads), b["attention_norm"], e)
    return layer_norm(x + linear(gelu(linear(x, b["expand"])), b["contract"]), b["feed_forward_norm"], e)


def masked_word_head(x: Array, head: Weights, token_embeddings: Array) -> Array:
    h = layer_norm(gelu(linear(x, head["transform"])), head["norm"], BERT_EPSILON)
    return np.einsum("td,vd->tv", h, token_embeddings) + head["bias"]


def bert_logits(token_ids: list[int], model: Weights) -> Array:
    m = model
    x = layer_norm(embed_tokens(token_ids, m) + m["segment_embedding"], m["embedding_norm"], BERT_EPSILON)
    for b in m["blocks"]:
        x = encoder_block(x, b, m["heads"])
    return masked_word_head(x, m["word_head"], m["token_embeddings"])
