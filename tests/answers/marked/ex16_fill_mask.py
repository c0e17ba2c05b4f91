def embed_tokens__index_of_token(token_ids, model, start=0):
    """Finds a position with list.index, so a repeated id gets its first position."""
    rows = []
    for token in token_ids:
        position = start + token_ids.index(token)  # BUG
        rows.append(model["token_embeddings"][token] + model["position_embeddings"][position])
    return np.array(rows)


def embed_tokens__slice_end(token_ids, model, start=0):
    """Ends the slice of positions at T instead of start + T."""
    T = len(token_ids)
    tok = model["token_embeddings"][token_ids]
    pos = model["position_embeddings"][start:T]  # BUG
    return tok + pos


def linear__transposed(x, layer):
    """Transposes the weight, as PyTorch does."""
    W, b = layer["weight"], layer["bias"]
    return x @ W.T + b  # BUG


def layer_norm__std_for_variance(x, norm, epsilon):
    """Uses the standard deviation where the variance belongs."""
    mean = x.mean(axis=-1, keepdims=True)
    var = x.std(axis=-1, keepdims=True)  # BUG
    return (x - mean) / np.sqrt(var + epsilon) * norm["gain"] + norm["bias"]


def layer_norm__epsilon_outside(x, norm, epsilon):
    """Adds epsilon after the square root."""
    out = np.empty_like(x)
    for t, row in enumerate(x):
        centred = row - row.mean()
        scale = math.sqrt((centred**2).mean()) + epsilon  # BUG
        out[t] = centred / scale * norm["gain"] + norm["bias"]
    return out


def gelu__misplaced_bracket(x):
    """Divides by sqrt(2) after erf instead of inside it."""
    return 0.5 * x * (1 + erf(x) / math.sqrt(2))  # BUG


def attention_weights__full_width(queries, keys, heads, mask=None):
    """Scales by the root of d instead of the width of one head."""
    q = split_heads(queries, heads)
    k = split_heads(keys, heads)
    scores = q @ k.swapaxes(1, 2) / math.sqrt(queries.shape[-1])  # BUG
    if mask is not None:
        scores = np.where(mask, scores, -np.inf)
    return softmax(scores)


def attention_weights__mask_multiplied(queries, keys, heads, mask=None):
    """Multiplies by the mask, so a hidden score is 0 instead of -inf."""
    size = queries.shape[1] // heads
    all_heads = []
    for Q, K in zip(split_heads(queries, heads), split_heads(keys, heads)):
        s = Q @ K.T / math.sqrt(size)
        if mask is not None:
            s = s * mask  # BUG
        all_heads.append(softmax(s))
    return np.stack(all_heads)


def mix_values__reshape_only(weights, values):
    """Reshapes without first swapping the head and position axes."""
    H, T, S = weights.shape
    mixed = weights @ split_heads(values, H)
    return mixed.reshape(T, -1)  # BUG


def self_attention__raw_values(x, attention, heads, mask=None):
    """Mixes the rows of x instead of the values."""
    q, k, v = (linear(x, attention[name]) for name in ("query", "key", "value"))
    w = attention_weights(q, k, heads, mask)
    return linear(mix_values(w, x), attention["output"])  # BUG


def self_attention__mask_dropped(x, attention, heads, mask=None):
    """Does not pass the mask on."""
    queries = linear(x, attention["query"])
    keys = linear(x, attention["key"])
    values = linear(x, attention["value"])
    weights = attention_weights(queries, keys, heads)  # BUG
    mixed = mix_values(weights, values)
    return linear(mixed, attention["output"])


def encoder_block__old_residual(x, block, heads):
    """The second half adds its result to the block's input."""
    h = layer_norm(x + self_attention(x, block["attention"], heads), block["attention_norm"], BERT_EPSILON)
    f = linear(gelu(linear(h, block["expand"])), block["contract"])
    return layer_norm(x + f, block["feed_forward_norm"], BERT_EPSILON)  # BUG


def encoder_block__same_norm_twice(x, block, heads):
    """Uses the attention norm for both halves."""
    x = x + self_attention(x, block["attention"], heads)
    x = layer_norm(x, block["attention_norm"], BERT_EPSILON)
    wide = gelu(linear(x, block["expand"]))
    x = x + linear(wide, block["contract"])
    x = layer_norm(x, block["attention_norm"], BERT_EPSILON)  # BUG
    return x


def masked_word_head__no_bias(x, head, token_embeddings):
    """Leaves out the head's bias."""
    y = gelu(linear(x, head["transform"]))
    y = layer_norm(y, head["norm"], BERT_EPSILON)
    return y @ token_embeddings.T  # BUG


def bert_logits__blocks_not_chained(token_ids, model):
    """Gives every block the embeddings, so only the last block counts."""
    x = embed_tokens(token_ids, model) + model["segment_embedding"]
    x = layer_norm(x, model["embedding_norm"], BERT_EPSILON)
    for block in model["blocks"]:
        out = encoder_block(x, block, model["heads"])  # BUG
    return masked_word_head(out, model["word_head"], model["token_embeddings"])


def bert_logits__segment_after_norm(token_ids, model):
    """Adds the segment embedding after the norm."""
    h = layer_norm(embed_tokens(token_ids, model), model["embedding_norm"], BERT_EPSILON)  # BUG
    h = h + model["segment_embedding"]  # BUG
    for i in range(len(model["blocks"])):
        h = encoder_block(h, model["blocks"][i], model["heads"])
    return masked_word_head(h, model["word_head"], model["token_embeddings"])
