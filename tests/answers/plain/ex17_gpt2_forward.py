"""Lesson 17, on nested lists, with a cache that grows one token at a time."""

import math

import numpy as np
from ex10_softmax import by_row
from ex16_fill_mask import (
    add,
    attention_weights,
    embed_tokens,
    layer_norm,
    linear,
    mix_values,
    self_attention,
)

GPT2_EPSILON = 1e-5


def empty_cache(model):
    no_rows = model["token_embeddings"][:0]
    return [{"keys": no_rows, "values": no_rows} for _ in model["blocks"]]


def causal_mask(length, earlier=0):
    total = earlier + length
    return [[s <= t for s in range(total)] for t in range(earlier, total)]


def bend(z):
    half = z / 2
    return half + half * math.tanh(z * (1 + 0.044715 * z * z) / math.sqrt(math.pi / 2))


def tanh_gelu(x):
    return by_row(lambda row: tuple(map(bend, row)), x)


def feed_forward(x, block):
    wide = linear(layer_norm(x, block["feed_forward_norm"], GPT2_EPSILON), block["expand"])
    return add(linear(tanh_gelu(wide), block["contract"]), x)


def decoder_block(x, block, heads):
    normed = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
    gathered = self_attention(normed, block["attention"], heads, causal_mask(len(x)))
    return feed_forward(add(gathered, x), block)


def tied_logits(x, model):
    rows = layer_norm(x, model["final_norm"], GPT2_EPSILON)
    return np.einsum("vd,td->tv", model["token_embeddings"], rows)


def gpt2_forward(token_ids, model):
    x = embed_tokens(token_ids, model)
    for block in model["blocks"]:
        x = decoder_block(x, block, model["heads"])
    return tied_logits(x, model)


def cached_attention(x, attention, heads, past):
    keys, values = list(past["keys"]), list(past["values"])
    result = []
    for row in x:
        keys += linear([row], attention["key"])
        values += linear([row], attention["value"])
        weights = attention_weights(linear([row], attention["query"]), keys, heads)
        result += linear(mix_values(weights, values), attention["output"])
    return result, {"values": values, "keys": keys}


def gpt2_step(token_ids, model, cache):
    pasts = list(cache)
    logits = []
    for token in token_ids:
        x = embed_tokens([token], model, len(pasts[0]["keys"]))
        for i, block in enumerate(model["blocks"]):
            normed = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
            change, pasts[i] = cached_attention(
                normed, block["attention"], model["heads"], pasts[i]
            )
            x = feed_forward(add(x, change), block)
        logits.append(tied_logits(x, model)[0])
    return logits, tuple(pasts)
