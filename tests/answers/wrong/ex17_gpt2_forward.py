"""Wrong answers for lesson 17: GPT-2, from tokens to logits."""

import numpy as np
from ex16_fill_mask import attention_weights, layer_norm, linear, mix_values
from ex17_gpt2_forward import causal_mask, feed_forward


def cached_attention__masked_late(x, attention, heads, past):
    """Masks after softmax, and rescales."""
    keys = np.concatenate([past["keys"], linear(x, attention["key"])])
    values = np.concatenate([past["values"], linear(x, attention["value"])])
    weights = attention_weights(linear(x, attention["query"]), keys, heads)
    weights *= causal_mask(len(x), len(past["keys"]))
    weights /= weights.sum(axis=-1, keepdims=True)
    return linear(mix_values(weights, values), attention["output"]), {
        "keys": keys,
        "values": values,
    }


def decoder_block__masked_late(x, block, heads):
    """Masks after softmax, and rescales."""
    normed = layer_norm(x, block["attention_norm"], 1e-5)
    past = {"keys": x[:0], "values": x[:0]}
    gathered, _ = cached_attention__masked_late(normed, block["attention"], heads, past)
    return feed_forward(x + gathered, block)
