from functools import partial, reduce
from operator import itemgetter, matmul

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
    return np.array([model["token_embeddings"][t] + model["position_embeddings"][i] for i, t in enumerate(token_ids, start)])


def linear(x: Array, layer: Weights) -> Array:
    return x @ layer["weight"] + layer["bias"]


def layer_norm(x: Array, norm: Weights, epsilon: float) -> Array:
    return (c := x - x.mean(-1, keepdims=True)) / np.sqrt((c * c).mean(-1, keepdims=True) + epsilon) * norm["gain"] + norm["bias"]


def gelu(x: Array) -> Array:
    return x * (1 + erf(x / math.sqrt(2))) / 2


def attention_weights(queries: Array, keys: Array, heads: int, mask: Mask | None = None) -> Array:
    q, k = map(partial(split_heads, heads=heads), (queries, keys))
    scores = q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1])
    return softmax(scores if mask is None else np.where(mask, scores, -math.inf))


def mix_values(weights: Array, values: Array) -> Array:
    return np.hstack([*map(matmul, weights, split_heads(values, len(weights)))])


def self_attention(x: Array, attention: Weights, heads: int, mask: Mask | None = None) -> Array:
    q, k, v = map(partial(linear, x), itemgetter("query", "key", "value")(attention))
    return linear(mix_values(attention_weights(q, k, heads, mask), v), attention["output"])


def encoder_block(x: Array, block: Weights, heads: int) -> Array:
    norm = partial(layer_norm, epsilon=BERT_EPSILON)
    x = norm(x + self_attention(x, block["attention"], heads), block["attention_norm"])
    return norm(x + linear(gelu(linear(x, block["expand"])), block["contract"]), block["feed_forward_norm"])


def masked_word_head(x: Array, head: Weights, token_embeddings: Array) -> Array:
    return layer_norm(gelu(linear(x, head["transform"])), head["norm"], BERT_EPSILON) @ token_embeddings.T + head["bias"]


def bert_logits(token_ids: list[int], model: Weights) -> Array:
    x = layer_norm(embed_tokens(token_ids, model) + model["segment_embedding"], model["embedding_norm"], BERT_EPSILON)
    return masked_word_head(reduce(partial(encoder_block, heads=model["heads"]), model["blocks"], x), model["word_head"], model["token_embeddings"])
