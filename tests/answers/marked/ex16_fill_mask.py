import math
import numpy as np


def embed_tokens__position_by_index(token_ids, model, start=0):
    """Finds the position with list.index, which is wrong for a repeated id."""
    rows = []
    for token in token_ids:
        position = start + token_ids.index(token)  # BUG
        rows.append(model["token_embeddings"][token] + model["position_embeddings"][position])
    return np.array(rows)


def linear__transposed_weight(x, layer):
    """Transposes the weight as PyTorch does."""
    W, b = layer["weight"], layer["bias"]
    return x @ W.T + b  # BUG


def layer_norm__std_under_root(x, norm, epsilon):
    """Uses the standard deviation as the variance."""
    mu = x.mean(axis=1, keepdims=True)
    var = x.std(axis=1, keepdims=True)  # BUG
    return (x - mu) / np.sqrt(var + epsilon) * norm["gain"] + norm["bias"]


def gelu__root_outside_erf(x):
    """Divides by sqrt(2) after erf instead of inside it."""
    chance = (1 + erf(x) / math.sqrt(2)) / 2  # BUG
    return x * chance


def attention_weights__scale_by_full_width(queries, keys, heads, mask=None):
    """Scales by sqrt(d) instead of sqrt(d / heads)."""
    q, k = split_heads(queries, heads), split_heads(keys, heads)
    scores = q @ k.swapaxes(1, 2) / math.sqrt(queries.shape[-1])  # BUG
    if mask is not None:
        scores = np.where(mask, scores, -np.inf)
    return softmax(scores)


def attention_weights__truth_of_mask(queries, keys, heads, mask=None):
    """Tests the mask array for truth."""
    result = []
    for q, k in zip(split_heads(queries, heads), split_heads(keys, heads)):
        scores = q @ k.T / math.sqrt(q.shape[1])
        if mask:  # BUG
            scores[~mask] = -np.inf
        result.append(softmax(scores))
    return np.stack(result)


def mix_values__reshape_without_swap(weights, values):
    """Reshapes (heads, T, width) straight to (T, d)."""
    heads, T, S = weights.shape
    mixed = weights @ split_heads(values, heads)
    return mixed.reshape(T, -1)  # BUG


def self_attention__mask_not_passed(x, attention, heads, mask=None):
    """Does not pass the mask on."""
    q, k, v = (linear(x, attention[name]) for name in ("query", "key", "value"))
    w = attention_weights(q, k, heads)  # BUG
    return linear(mix_values(w, v), attention["output"])


def encoder_block__second_residual_from_input(x, block, heads):
    """Adds the second half's result to the block's original input."""
    attended = self_attention(x, block["attention"], heads)
    h = layer_norm(x + attended, block["attention_norm"], BERT_EPSILON)
    ff = linear(gelu(linear(h, block["expand"])), block["contract"])
    return layer_norm(x + ff, block["feed_forward_norm"], BERT_EPSILON)  # BUG


def masked_word_head__norm_before_gelu(x, head, token_embeddings):
    """Applies the norm before gelu."""
    h = linear(x, head["transform"])
    h = gelu(layer_norm(h, head["norm"], BERT_EPSILON))  # BUG
    return h @ token_embeddings.T + head["bias"]


def bert_logits__blocks_not_chained(token_ids, model):
    """Feeds every block the embeddings, so only the last one counts."""
    x = embed_tokens(token_ids, model) + model["segment_embedding"]
    x = layer_norm(x, model["embedding_norm"], BERT_EPSILON)
    for block in model["blocks"]:
        out = encoder_block(x, block, model["heads"])  # BUG
    return masked_word_head(out, model["word_head"], model["token_embeddings"])
