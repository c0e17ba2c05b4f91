import math
import numpy as np


def causal_mask__no_offset(length, earlier=0):
    """Does not move the diagonal past the earlier tokens."""
    everything = np.ones((length, earlier + length), dtype=bool)
    return np.tril(everything)  # BUG


def tanh_gelu__missing_brackets(x):
    """Multiplies only x, not the cubic term, by sqrt(2 / pi)."""
    c = math.sqrt(2 / math.pi)
    inner = c * x + 0.044715 * x**3  # BUG
    return 0.5 * x * (1 + np.tanh(inner))


def feed_forward__residual_normalised(x, block):
    """Overwrites x with its norm, and so adds to the normalised rows."""
    x = layer_norm(x, block["feed_forward_norm"], GPT2_EPSILON)  # BUG
    wide = tanh_gelu(linear(x, block["expand"]))
    return x + linear(wide, block["contract"])


def decoder_block__residual_twice(x, block, heads):
    """Adds x to feed_forward's result, which has it already."""
    normed = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
    x = x + self_attention(normed, block["attention"], heads, causal_mask(len(x)))
    x = x + feed_forward(x, block)  # BUG
    return x


def tied_logits__epsilon_left_out(x, model):
    """Calls layer_norm without its epsilon."""
    final = layer_norm(x, model["final_norm"])  # BUG
    return np.dot(final, model["token_embeddings"].T)


def gpt2_forward__final_norm_twice(token_ids, model):
    """Applies the final norm before tied_logits, which applies it again."""
    h = embed_tokens(token_ids, model)
    for i in range(len(model["blocks"])):
        h = decoder_block(h, model["blocks"][i], model["heads"])
    h = layer_norm(h, model["final_norm"], GPT2_EPSILON)  # BUG
    return tied_logits(h, model)


def cached_attention__earlier_counts_new_rows(x, attention, heads, past):
    """Measures the number of earlier tokens after adding the new keys."""
    keys = np.vstack([past["keys"], linear(x, attention["key"])])
    values = np.vstack([past["values"], linear(x, attention["value"])])
    mask = causal_mask(len(x), len(keys))  # BUG
    w = attention_weights(linear(x, attention["query"]), keys, heads, mask)
    return linear(mix_values(w, values), attention["output"]), {"keys": keys, "values": values}


def cached_attention__returns_only_new_rows(x, attention, heads, past):
    """Returns only the new keys and values as the past."""
    q = linear(x, attention["query"])
    k = linear(x, attention["key"])
    v = linear(x, attention["value"])
    all_k = np.concatenate([past["keys"], k])
    all_v = np.concatenate([past["values"], v])
    w = attention_weights(q, all_k, heads, causal_mask(len(x), len(past["keys"])))
    out = linear(mix_values(w, all_v), attention["output"])
    return out, {"keys": k, "values": v}  # BUG


def gpt2_step__start_is_number_of_blocks(token_ids, model, cache):
    """Takes len(cache) for the number of earlier tokens."""
    x = embed_tokens(token_ids, model, start=len(cache))  # BUG
    new_cache = []
    for block, past in zip(model["blocks"], cache):
        normed = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
        out, longer = cached_attention(normed, block["attention"], model["heads"], past)
        new_cache.append(longer)
        x = feed_forward(x + out, block)
    return tied_logits(x, model), new_cache


def gpt2_step__keeps_old_past(token_ids, model, cache):
    """Puts the old past into the new cache instead of the longer one."""
    P = cache[0]["keys"].shape[0]
    h = embed_tokens(token_ids, model, P)
    pasts = []
    for i, block in enumerate(model["blocks"]):
        past = cache[i]
        a, new_past = cached_attention(layer_norm(h, block["attention_norm"], GPT2_EPSILON), block["attention"], model["heads"], past)
        h = feed_forward(h + a, block)
        pasts.append(past)  # BUG
    return tied_logits(h, model), pasts
