import math

import numpy as np
from ex16_fill_mask import (
    Array,
    Mask,
    Weights,
    attention_weights,
    embed_tokens,
    layer_norm,
    linear,
    mix_values,
    self_attention,
)

Past = dict[str, Array]  # "keys" and "values", each with a row per earlier token
Cache = list[Past]  # one for each block, in order

GPT2_EPSILON = 1e-5


def empty_cache(model: Weights) -> Cache:
    no_rows = model["token_embeddings"][:0]
    return [{"keys": no_rows, "values": no_rows} for _ in model["blocks"]]


def causal_mask(length: int, earlier: int = 0) -> Mask:
    return np.tri(length, earlier + length, earlier, bool)


def tanh_gelu(x: Array) -> Array:
    return 0.5 * x * (1 + np.tanh((2 / np.pi) ** 0.5 * x * (1 + 0.044715 * x * x)))


def feed_forward(x: Array, block: Weights) -> Array:
    h = layer_norm(x, block["feed_forward_norm"], GPT2_EPSILON)
    return x + linear(tanh_gelu(linear(h, block["expand"])), block["contract"])


def decoder_block(x: Array, block: Weights, heads: int) -> Array:
    h = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
    return feed_forward(x + self_attention(h, block["attention"], heads, causal_mask(len(x))), block)


def tied_logits(x: Array, model: Weights) -> Array:
    return np.einsum("td,vd->tv", layer_norm(x, model["final_norm"], GPT2_EPSILON), model["token_embeddings"])


def gpt2_forward(token_ids: list[int], model: Weights) -> Array:
    x = embed_tokens(token_ids, model)
    for b in model["blocks"]:
        x = decoder_block(x, b, model["heads"])
    return tied_logits(x, model)


def cached_attention(x: Array, attention: Weights, heads: int, past: Past) -> tuple[Array, Past]:
    q, k, v = (linear(x, attention[n]) for n in ("query", "key", "value"))
    k, v = np.r_[past["keys"], k], np.r_[past["values"], v]
    w = attention_weights(q, k, heads, causal_mask(len(q), len(k) - len(q)))
    return linear(mix_values(w, v), attention["output"]), dict(keys=k, values=v)


def gpt2_step(token_ids: list[int], model: Weights, cache: Cache) -> tuple[Array, Cache]:
    x, c = embed_tokens(token_ids, model, len(cache[0]["keys"])), []
    for b, p in zip(model["blocks"], cache):
        a, p = cached_attention(layer_norm(x, b["attention_norm"], GPT2_EPSILON), b["attention"], model["heads"], p)
        x = feed_forward(x + a, b)
        c.append(p)
    return tied_logits(x, model), c
