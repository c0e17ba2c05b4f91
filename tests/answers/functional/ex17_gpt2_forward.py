from functools import partial, reduce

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
    return np.greater_equal.outer(range(earlier, end := earlier + length), range(end))


def tanh_gelu(x: Array) -> Array:
    return x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2


def feed_forward(x: Array, block: Weights) -> Array:
    return x + linear(tanh_gelu(linear(layer_norm(x, block["feed_forward_norm"], GPT2_EPSILON), block["expand"])), block["contract"])


def decoder_block(x: Array, block: Weights, heads: int) -> Array:
    return feed_forward(x + self_attention(layer_norm(x, block["attention_norm"], GPT2_EPSILON), block["attention"], heads, causal_mask(len(x))), block)


def tied_logits(x: Array, model: Weights) -> Array:
    return layer_norm(x, model["final_norm"], GPT2_EPSILON) @ model["token_embeddings"].T


def gpt2_forward(token_ids: list[int], model: Weights) -> Array:
    return tied_logits(reduce(partial(decoder_block, heads=model["heads"]), model["blocks"], embed_tokens(token_ids, model)), model)


def cached_attention(x: Array, attention: Weights, heads: int, past: Past) -> tuple[Array, Past]:
    longer = {f"{n}s": np.vstack([past[f"{n}s"], linear(x, attention[n])]) for n in ("key", "value")}
    weights = attention_weights(linear(x, attention["query"]), longer["keys"], heads, causal_mask(len(x), len(past["keys"])))
    return linear(mix_values(weights, longer["values"]), attention["output"]), longer


def gpt2_step(token_ids: list[int], model: Weights, cache: Cache) -> tuple[Array, Cache]:
    def through(x, layers):
        if (layer := next(layers, None)) is None:
            return tied_logits(x, model), []
        block, past = layer
        gathered, longer = cached_attention(layer_norm(x, block["attention_norm"], GPT2_EPSILON), block["attention"], model["heads"], past)
        logits, rest = through(feed_forward(x + gathered, block), layers)
        return logits, [longer, *rest]

    return through(embed_tokens(token_ids, model, len(cache[0]["keys"])), zip(model["blocks"], cache))
