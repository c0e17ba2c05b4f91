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
    canSee = []
    for i in range(length):
        oneRow = []
        for j in range(earlier + length):
            if j <= earlier + i:
                oneRow.append(True)
            else:
                oneRow.append(False)
        canSee.append(oneRow)
    return np.array(canSee)


def tanh_gelu(x: Array) -> Array:
    inside = x + 0.044715 * x * x * x
    inside = inside * math.sqrt(2 / math.pi)
    return x * (1 + np.tanh(inside)) / 2


def feed_forward(x: Array, block: Weights) -> Array:
    tmp = layer_norm(x, block["feed_forward_norm"], GPT2_EPSILON)
    tmp = linear(tmp, block["expand"])
    tmp = tanh_gelu(tmp)
    tmp = linear(tmp, block["contract"])
    return x + tmp


def decoder_block(x: Array, block: Weights, heads: int) -> Array:
    noPeeking = causal_mask(len(x))
    tmp = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
    tmp = self_attention(tmp, block["attention"], heads, noPeeking)
    halfWay = x + tmp
    return feed_forward(halfWay, block)


def tied_logits(x: Array, model: Weights) -> Array:
    tmp = layer_norm(x, model["final_norm"], GPT2_EPSILON)
    return tmp @ model["token_embeddings"].T


def gpt2_forward(token_ids: list[int], model: Weights) -> Array:
    cur = embed_tokens(token_ids, model)
    for i in range(len(model["blocks"])):
        cur = decoder_block(cur, model["blocks"][i], model["heads"])
    return tied_logits(cur, model)


def cached_attention(x: Array, attention: Weights, heads: int, past: Past) -> tuple[Array, Past]:
    myQ = linear(x, attention["query"])
    myK = linear(x, attention["key"])
    myV = linear(x, attention["value"])
    newPast = {}
    newPast["keys"] = np.concatenate([past["keys"], myK])
    newPast["values"] = np.concatenate([past["values"], myV])
    noPeeking = causal_mask(len(x), len(past["keys"]))
    myW = attention_weights(myQ, newPast["keys"], heads, noPeeking)
    blend = mix_values(myW, newPast["values"])
    outArr = linear(blend, attention["output"])
    return outArr, newPast


def gpt2_step(token_ids: list[int], model: Weights, cache: Cache) -> tuple[Array, Cache]:
    numOld = len(cache[0]["keys"])
    cur = embed_tokens(token_ids, model, numOld)
    newCache = []
    for i in range(len(model["blocks"])):
        blk = model["blocks"][i]
        tmp = layer_norm(cur, blk["attention_norm"], GPT2_EPSILON)
        attOut, newPast = cached_attention(tmp, blk["attention"], model["heads"], cache[i])
        newCache.append(newPast)
        cur = cur + attOut
        cur = feed_forward(cur, blk)
    return tied_logits(cur, model), newCache
