"""Lesson 17: GPT-2, from tokens to logits

In lesson 12 the model was a function that someone else had written, and in
lesson 13 you read its output. Now you write the function. GPT-2 is made of the
parts of lesson 16, with weights in the same dicts, and differs from BERT in
four main ways.

It may not look ahead. Row t predicts token t + 1, which would be no task at
all if it could see that token. A causal mask lets each position see only
itself and the positions before it:

                 key: the   cat   sat
    query: the        yes   -     -
           cat        yes   yes   -
           sat        yes   yes   yes

Its blocks are pre-norm. Each half of a block normalises a copy of x to work
on, and adds its result to x as it was. Nothing rescales x itself on the way
through, which makes a deep stack easier to train, so one last norm is needed
at the end.

Its GELU is an approximation by tanh. The two are never 0.0005 apart, but a
model is only reproduced by the function that it was trained with.

Its head has no matrix of its own. The logit of a token is the dot product of
the final row, normalised, with that token's embedding: one matrix does both
jobs of lesson 10, which is called tying the weights.

That is the whole model. The smallest GPT-2 has d = 768, 12 blocks of 12 heads,
50,257 tokens and 1,024 positions: 124 million numbers, and no other idea.

The loop of lesson 12 runs the whole text again for every new token. But under
a causal mask a new token changes no earlier row, and all that it needs from
those rows is their keys and values. So keep them, for every block, in a
key-value cache, and compute only the new rows:

    logits, cache = gpt2_step(prompt, model, empty_cache(model))
    logits, cache = gpt2_step([next_token], model, cache)

The logits are the same as without a cache. For 100 tokens from a prompt of
one, a block handles 100 rows in place of 1 + 2 + ... + 100 = 5,050.

As in lesson 16, no function may change its arguments, and that includes the
cache. np.concatenate([a, b]) makes a new array: the rows of a, then those of b.

Questions to think about:

1. Why does the cache hold keys and values, but no queries?
2. Could BERT use such a cache when a token is added to its text?
"""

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
    """Provided: the cache before any token, whose arrays have shape (0, d).

    >>> model = {"token_embeddings": np.ones((5, 2)), "blocks": [{}]}
    >>> empty_cache(model)[0]["keys"].shape
    (0, 2)
    """
    no_rows = model["token_embeddings"][:0]
    return [{"keys": no_rows, "values": no_rows} for _ in model["blocks"]]


def causal_mask(length: int, earlier: int = 0) -> Mask:
    """Return which keys each of `length` new tokens may see, as booleans.

    The new tokens follow `earlier` others; length >= 1 and earlier >= 0. The
    result has a row for each new token and a column for every token, old and
    new: shape (length, earlier + length). An entry is True if the column's
    token is the row's own or comes before it.

    >>> causal_mask(2).tolist()
    [[True, False], [True, True]]
    >>> causal_mask(2, earlier=1).tolist()
    [[True, True, False], [True, True, True]]
    """
    positions = np.arange(earlier + length)
    return positions <= positions[earlier:, np.newaxis]


def tanh_gelu(x: Array) -> Array:
    """Return x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))) / 2.

    It applies to every entry. `x` has one or two axes, and the result has its
    shape.

    >>> tanh_gelu(np.array([-1.0, 0.0, 2.0])).round(4).tolist()
    [-0.1588, 0.0, 1.9546]
    """
    cube = x * x * x  # much quicker than x**3
    return x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * cube))) / 2


def feed_forward(x: Array, block: Weights) -> Array:
    """Return `x`, of shape (T, d), after the second half of a GPT-2 block:

        x + contract(tanh_gelu(expand(feed_forward_norm(x))))

    The names other than tanh_gelu are keys of `block`, and no other key is
    needed. The norm uses GPT2_EPSILON.

    >>> same = {"weight": np.eye(2), "bias": np.zeros(2)}  # changes nothing
    >>> norm = {"gain": np.ones(2), "bias": np.zeros(2)}
    >>> block = dict(feed_forward_norm=norm, expand=same, contract=same)
    >>> feed_forward(np.array([[1.0, 3.0]]), block).round(3).tolist()
    [[0.841, 3.841]]
    """
    normed = layer_norm(x, block["feed_forward_norm"], GPT2_EPSILON)
    return x + linear(tanh_gelu(linear(normed, block["expand"])), block["contract"])


def decoder_block(x: Array, block: Weights, heads: int) -> Array:
    """Return `x`, of shape (T, d), after one of GPT-2's blocks:

        x = x + attention(attention_norm(x))
        x = feed_forward(x, block)

    `block` is as in lesson 16. The attention has `heads` heads and a causal
    mask, and the norm uses GPT2_EPSILON.

    >>> same = {"weight": np.eye(2), "bias": np.zeros(2)}
    >>> norm = {"gain": np.ones(2), "bias": np.zeros(2)}
    >>> block = dict(attention_norm=norm, expand=same, contract=same,
    ...     attention=dict(query=same, key=same, value=same, output=same),
    ...     feed_forward_norm=norm)
    >>> decoder_block(np.array([[1.0, 3.0]]), block, 1).round(3).tolist()
    [[-0.159, 4.841]]
    """
    normed = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
    x = x + self_attention(normed, block["attention"], heads, causal_mask(len(x)))
    return feed_forward(x, block)


def tied_logits(x: Array, model: Weights) -> Array:
    """Return the logit of every token for each row of `x`, in shape (T, V).

    Apply the norm model["final_norm"] to `x`, of shape (T, d), with
    GPT2_EPSILON. The logit of token v is the dot product of such a row with
    row v of model["token_embeddings"], of shape (V, d). There is no bias.

    >>> model = {"final_norm": {"gain": np.ones(2), "bias": np.zeros(2)},
    ...          "token_embeddings": np.array([[1.0, 0.0], [1.0, 3.0]])}
    >>> tied_logits(np.array([[1.0, 3.0]]), model).round(3).tolist()
    [[-1.0, 2.0]]
    """
    return layer_norm(x, model["final_norm"], GPT2_EPSILON) @ model["token_embeddings"].T


def gpt2_forward(token_ids: list[int], model: Weights) -> Array:
    """Return GPT-2's logits, shape (T, V): row t scores the token AFTER t.

    `model` holds:

        "token_embeddings"      shape (V, d)
        "position_embeddings"   shape (at least T, d)
        "blocks"                a list of one or more blocks
        "heads"                 the number of attention heads in every block
        "final_norm"            a norm

    Embed the T >= 1 tokens from position 0, apply the blocks in order, and
    finish with `tied_logits`.

    >>> same = {"weight": np.eye(2), "bias": np.zeros(2)}
    >>> norm = {"gain": np.ones(2), "bias": np.zeros(2)}
    >>> block = dict(attention_norm=norm, expand=same, contract=same,
    ...     attention=dict(query=same, key=same, value=same, output=same),
    ...     feed_forward_norm=norm)
    >>> model = dict(token_embeddings=np.eye(2), blocks=[block], heads=1,
    ...     position_embeddings=np.zeros((4, 2)), final_norm=norm)
    >>> gpt2_forward([1, 0], model).round(3).tolist()
    [[-1.0, 1.0], [1.0, -1.0]]
    """
    x = embed_tokens(token_ids, model)
    for block in model["blocks"]:
        x = decoder_block(x, block, model["heads"])
    return tied_logits(x, model)


def cached_attention(x: Array, attention: Weights, heads: int, past: Past) -> tuple[Array, Past]:
    """Return causal self-attention for the new rows `x`, and the longer past.

    `x` has shape (T, d). past["keys"] and past["values"] have shape (P, d),
    with P >= 0: what the key and value layers gave for P earlier tokens, not
    split into heads. Each new row attends to all of those, to the new rows
    before it and to itself; the rest is as in `self_attention`.

    Return the result, of shape (T, d), and a new dict whose "keys" and "values"
    have shape (P + T, d), the old rows first. Leave `past` unchanged.

    >>> same = {"weight": np.eye(1), "bias": np.zeros(1)}
    >>> attention = dict(query=same, key=same, value=same, output=same)
    >>> past = {"keys": np.array([[1.0]]), "values": np.array([[5.0]])}
    >>> result, longer = cached_attention(np.array([[1.0]]), attention, 1, past)
    >>> result.tolist(), longer["keys"].tolist(), longer["values"].tolist()
    ([[3.0]], [[1.0], [1.0]], [[5.0], [1.0]])
    """
    queries = linear(x, attention["query"])
    keys = np.concatenate([past["keys"], linear(x, attention["key"])])
    values = np.concatenate([past["values"], linear(x, attention["value"])])
    weights = attention_weights(queries, keys, heads, causal_mask(len(x), len(past["keys"])))
    result = linear(mix_values(weights, values), attention["output"])
    return result, {"keys": keys, "values": values}


def gpt2_step(token_ids: list[int], model: Weights, cache: Cache) -> tuple[Array, Cache]:
    """Return the logits for T >= 1 new tokens, shape (T, V), and a new cache.

    `model` is as for `gpt2_forward`. `cache` holds a past for each block, as in
    `cached_attention`, all for the same P >= 0 earlier tokens. The new tokens
    stand at positions P, P + 1 and so on, which all have an embedding.

    The logits are the last T rows that `gpt2_forward` gives for the whole text.
    The new cache is a list of each block's longer past. Leave `cache` and all
    that is in it unchanged, so that a text can be continued in several ways.

    >>> same = {"weight": np.eye(2), "bias": np.zeros(2)}
    >>> norm = {"gain": np.ones(2), "bias": np.zeros(2)}
    >>> block = dict(attention_norm=norm, expand=same, contract=same,
    ...     attention=dict(query=same, key=same, value=same, output=same),
    ...     feed_forward_norm=norm)
    >>> model = dict(token_embeddings=np.eye(2), blocks=[block], heads=1,
    ...     position_embeddings=np.zeros((4, 2)), final_norm=norm)
    >>> logits, cache = gpt2_step([1], model, empty_cache(model))
    >>> logits, cache = gpt2_step([0], model, cache)
    >>> logits.round(3).tolist(), cache[0]["keys"].round(3).tolist()
    ([[1.0, -1.0]], [[-1.0, 1.0], [1.0, -1.0]])
    """
    x = embed_tokens(token_ids, model, start=len(cache[0]["keys"]))
    new_cache = []
    for block, past in zip(model["blocks"], cache):
        normed = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
        gathered, longer = cached_attention(normed, block["attention"], model["heads"], past)
        x = feed_forward(x + gathered, block)
        new_cache.append(longer)
    return tied_logits(x, model), new_cache
