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
    key_positions = np.arange(earlier + length)
    query_positions = key_positions[earlier:, np.newaxis]  # the new ones, as a column
    return key_positions <= query_positions


def tanh_gelu(x: Array) -> Array:
    inner = math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)
    return x * (1 + np.tanh(inner)) / 2


def feed_forward(x: Array, block: Weights) -> Array:
    normalised = layer_norm(x, block["feed_forward_norm"], GPT2_EPSILON)
    expanded = tanh_gelu(linear(normalised, block["expand"]))
    return x + linear(expanded, block["contract"])


def decoder_block(x: Array, block: Weights, heads: int) -> Array:
    # Pre-norm: attention reads a normalised copy, and x itself is only added to.
    normalised = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
    gathered = self_attention(normalised, block["attention"], heads, causal_mask(len(x)))
    return feed_forward(x + gathered, block)


def tied_logits(x: Array, model: Weights) -> Array:
    normalised = layer_norm(x, model["final_norm"], GPT2_EPSILON)
    return normalised @ model["token_embeddings"].T


def gpt2_forward(token_ids: list[int], model: Weights) -> Array:
    x = embed_tokens(token_ids, model)
    for block in model["blocks"]:
        x = decoder_block(x, block, model["heads"])
    return tied_logits(x, model)


def cached_attention(x: Array, attention: Weights, heads: int, past: Past) -> tuple[Array, Past]:
    queries = linear(x, attention["query"])
    # concatenate makes new arrays, so the old past stays intact.
    keys = np.concatenate([past["keys"], linear(x, attention["key"])])
    values = np.concatenate([past["values"], linear(x, attention["value"])])
    mask = causal_mask(len(x), earlier=len(past["keys"]))
    weights = attention_weights(queries, keys, heads, mask)
    gathered = linear(mix_values(weights, values), attention["output"])
    return gathered, {"keys": keys, "values": values}


def gpt2_step(token_ids: list[int], model: Weights, cache: Cache) -> tuple[Array, Cache]:
    # Positions carry on from where the cache ends.
    x = embed_tokens(token_ids, model, start=len(cache[0]["keys"]))
    new_cache: Cache = []
    for block, past in zip(model["blocks"], cache):
        normalised = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
        gathered, longer_past = cached_attention(
            normalised, block["attention"], model["heads"], past
        )
        x = feed_forward(x + gathered, block)
        new_cache.append(longer_past)
    return tied_logits(x, model), new_cache
