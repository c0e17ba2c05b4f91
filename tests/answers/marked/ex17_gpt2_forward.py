def causal_mask__no_offset(length, earlier=0):
    """Does not shift the diagonal by the earlier tokens."""
    return np.tril(np.ones((length, earlier + length), dtype=bool))  # BUG


def causal_mask__hides_self(length, earlier=0):
    """A token may not see itself."""
    mask = np.zeros((length, earlier + length), dtype=bool)
    for i in range(length):
        for j in range(earlier + i):  # BUG
            mask[i, j] = True
    return mask


def tanh_gelu__math_tanh(x):
    """Calls math.tanh on an array, which raises TypeError."""
    inner = math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)
    return x * (1 + math.tanh(inner)) / 2  # BUG


def feed_forward__normed_residual(x, block):
    """Overwrites x with its norm, so the result is added to the wrong rows."""
    x = layer_norm(x, block["feed_forward_norm"], GPT2_EPSILON)  # BUG
    hidden = tanh_gelu(linear(x, block["expand"]))
    return x + linear(hidden, block["contract"])  # BUG


def decoder_block__residual_twice(x, block, heads):
    """Adds x again although feed_forward has already added it."""
    normed = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
    x = x + self_attention(normed, block["attention"], heads, causal_mask(len(x)))
    x = x + feed_forward(x, block)  # BUG
    return x


def decoder_block__in_place(x, block, heads):
    """Adds to the caller's array in place."""
    mask = causal_mask(x.shape[0])
    n = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
    x += self_attention(n, block["attention"], heads, mask)  # BUG
    return feed_forward(x, block)


def tied_logits__norm_discarded(x, model):
    """Throws away the result of the final norm."""
    layer_norm(x, model["final_norm"], GPT2_EPSILON)  # BUG
    E = model["token_embeddings"]
    return x @ E.T


def gpt2_forward__norm_twice(token_ids, model):
    """Applies the final norm although tied_logits applies it too."""
    x = embed_tokens(token_ids, model)
    for block in model["blocks"]:
        x = decoder_block(x, block, model["heads"])
    x = layer_norm(x, model["final_norm"], GPT2_EPSILON)  # BUG
    return tied_logits(x, model)


def gpt2_forward__return_in_loop(token_ids, model):
    """Returns from inside the loop, after the first block."""
    heads = model["heads"]
    state = embed_tokens(token_ids, model, 0)
    for blk in model["blocks"]:
        state = decoder_block(state, blk, heads)
        return tied_logits(state, model)  # BUG


def cached_attention__returns_new_only(x, attention, heads, past):
    """Returns only the new keys and values as the longer past."""
    q = linear(x, attention["query"])
    k = linear(x, attention["key"])
    v = linear(x, attention["value"])
    all_k = np.concatenate([past["keys"], k])
    all_v = np.concatenate([past["values"], v])
    w = attention_weights(q, all_k, heads, causal_mask(len(x), len(past["keys"])))
    out = linear(mix_values(w, all_v), attention["output"])
    return out, {"keys": k, "values": v}  # BUG


def cached_attention__len_of_dict(x, attention, heads, past):
    """Takes the length of the dict for the number of earlier tokens."""
    earlier = len(past)  # BUG
    longer = {
        "keys": np.vstack([past["keys"], linear(x, attention["key"])]),
        "values": np.vstack([past["values"], linear(x, attention["value"])]),
    }
    mask = causal_mask(len(x), earlier)
    weights = attention_weights(linear(x, attention["query"]), longer["keys"], heads, mask)
    return linear(mix_values(weights, longer["values"]), attention["output"]), longer


def gpt2_step__positions_restart(token_ids, model, cache):
    """Embeds the new tokens from position 0."""
    x = embed_tokens(token_ids, model)  # BUG
    new_cache = []
    for block, past in zip(model["blocks"], cache):
        normed = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
        attended, longer = cached_attention(normed, block["attention"], model["heads"], past)
        x = feed_forward(x + attended, block)
        new_cache.append(longer)
    return tied_logits(x, model), new_cache


def gpt2_step__overwrites_cache(token_ids, model, cache):
    """Stores each longer past in the caller's list."""
    P = cache[0]["keys"].shape[0]
    h = embed_tokens(token_ids, model, start=P)
    for i, b in enumerate(model["blocks"]):
        n = layer_norm(h, b["attention_norm"], GPT2_EPSILON)
        a, past = cached_attention(n, b["attention"], model["heads"], cache[i])
        cache[i] = past  # BUG
        h = h + a
        h = feed_forward(h, b)
    return tied_logits(h, model), cache
