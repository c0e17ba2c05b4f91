"""Lesson 16: Attention, and filling in a gap

The model of lesson 15 reads a fixed number of tokens, each through weights of
its own. A transformer reads a text of any length, up to a limit, and works out
for itself which parts matter. In this lesson you write all of one: BERT, which
was trained to restore hidden words, as in "the cat sat on the [MASK]".

A text of T tokens becomes an array x of shape (T, d), a row of d numbers for
each position. A row starts as the embedding of its token plus an embedding of
its position. Each block then turns x into another array of the same shape, and
at the end each row is turned into logits.

Attention is the only step in which rows meet. Three linear layers turn each
row into a query (what am I looking for?), a key (what can I be found by?) and
a value (what do I pass on?). A position scores every key by its dot product
with its own query, and takes the average of the values, weighted by the
softmax of the scores. For the query [1, 1, 1, 1]:

    key              dot product   / sqrt(4)   weight   value
    [1, 0, 0, 1]     2             1           0.731    [10,  0, 0, 0]
    [1, 0, 0, -1]    0             0           0.269    [ 0, 10, 0, 0]
                                               result   [7.31, 2.69, 0, 0]

Dot products of longer vectors are larger, and would push softmax towards all
or nothing. Dividing by the square root of the length undoes that.

One softmax can favour only one thing at a time. So the columns of the queries,
keys and values are cut into H equal runs, called heads, and each head attends
on its own. Their results are put side by side again, and pass through a fourth
linear layer.

The other half of a block works on each row alone: a linear layer expands the
row, GELU bends it (two linear layers in a row would only make another), and a
second linear layer contracts it to d numbers.

The result of each half is added to its input, so that it only has to supply a
correction. Layer norm then brings each row back to a standard size. Because it
comes after the sum, this is called a post-norm block.

Weights come in dicts, and lesson 17 uses the same ones:

    a layer       {"weight": shape (in, out), "bias": shape (out,)}
    a norm        {"gain": shape (d,), "bias": shape (d,)}
    an attention  {"query": a layer, "key": a layer, "value": a layer,
                   "output": a layer}, each from d to d
    a block       {"attention": an attention, "attention_norm": a norm,
                   "expand": a layer from d to any width,
                   "contract": a layer from that width to d,
                   "feed_forward_norm": a norm}

Every number is finite and no axis is empty, unless a function says otherwise.
No function may change its arguments. The checks use tiny float64 weights; the
real ones are float32, and your code is faster on them if it keeps them so.
Use math.sqrt for a constant: np.sqrt(2) is a float64, and turns a float32
array into float64.

On arrays of three axes, a @ b multiplies a[0] by b[0], a[1] by b[1] and so on,
and a.swapaxes(1, 2) transposes each of those matrices. np.where(test, a, b)
takes from a where `test` is True and from b elsewhere.

Questions to think about:

1. Without the position embeddings, how would the logits for the gap differ
   between "dog bites [MASK]" and "bites dog [MASK]"?
2. Why can the loop of lesson 12 not simply use BERT's last row of logits to
   choose the next token?
"""

import math
from typing import Any

import numpy as np
from ex10_softmax import softmax
from numpy.typing import NDArray

Array = NDArray[Any]  # of float64 or float32
Mask = NDArray[np.bool_]
Weights = dict[str, Any]

BERT_EPSILON = 1e-12


def erf(x: Array) -> Array:
    """Provided: the error function of every entry, which numpy lacks.

    >>> erf(np.array([0.0, 1.0])).round(3).tolist()
    [0.0, 0.843]
    """
    return np.vectorize(math.erf, otypes=[np.result_type(x, 1.0)])(x)


def split_heads(x: Array, heads: int) -> Array:
    """Provided: cut (T, d) into runs of columns, giving (heads, T, d / heads).

    >>> split_heads(np.array([[1, 2, 3, 4], [5, 6, 7, 8]]), 2).tolist()
    [[[1, 2], [5, 6]], [[3, 4], [7, 8]]]
    """
    return np.reshape(x, (len(x), heads, -1)).swapaxes(0, 1)


def embed_tokens(token_ids: list[int], model: Weights, start: int = 0) -> Array:
    """Return each token's embedding plus its position's, in shape (T, d).

    model["token_embeddings"] has a row of d numbers for each token id, and
    model["position_embeddings"] has one for each position. There are T >= 1
    ids, which may repeat. The first is at position `start`, the next at
    `start` + 1, and so on; every id and position has a row.

    >>> model = {"token_embeddings": np.array([[1.0, 2.0], [3.0, 4.0]]),
    ...          "position_embeddings": np.array([[10.0, 0.0], [0.0, 10.0]])}
    >>> embed_tokens([1, 0], model).tolist()
    [[13.0, 4.0], [1.0, 12.0]]
    >>> embed_tokens([1], model, start=1).tolist()
    [[3.0, 14.0]]
    """
    raise NotImplementedError


def linear(x: Array, layer: Weights) -> Array:
    """Return each row of `x` times the layer's weight matrix, plus its bias.

    `x` has shape (T, in), layer["weight"] (in, out) and layer["bias"] (out,).
    The result has shape (T, out). Output j uses column j of the weight.

    >>> layer = {"weight": np.array([[1.0, 2.0], [3.0, 4.0]]),
    ...          "bias": np.array([0.5, 0.0])}
    >>> linear(np.array([[1.0, 10.0]]), layer).tolist()
    [[31.5, 42.0]]
    """
    raise NotImplementedError


def layer_norm(x: Array, norm: Weights, epsilon: float) -> Array:
    """Return (x - mean) / sqrt(variance + epsilon) * gain + bias, row by row.

    `x` and the result have shape (T, d); norm["gain"] and norm["bias"] have
    shape (d,). Each row has its own mean and variance. The variance is the
    mean squared distance from the mean: divide by d, not by d - 1. `epsilon`
    is above 0, so that a row of equal numbers does not divide by zero.

    >>> norm = {"gain": np.array([1.0, 10.0]), "bias": np.array([0.0, 1.0])}
    >>> layer_norm(np.array([[1.0, 7.0]]), norm, 16.0).round(3).tolist()
    [[-0.6, 7.0]]
    """
    raise NotImplementedError


def gelu(x: Array) -> Array:
    """Return x * (1 + erf(x / sqrt(2))) / 2 for every entry of `x`.

    `x` has one or two axes, and the result has its shape. The factor after x
    is the chance that a standard normal number is below x, so large entries
    pass almost unchanged and very negative ones become almost 0.

    >>> gelu(np.array([-1.0, 0.0, 2.0])).round(4).tolist()
    [-0.1587, 0.0, 1.9545]
    """
    raise NotImplementedError


def attention_weights(queries: Array, keys: Array, heads: int, mask: Mask | None = None) -> Array:
    """Return how much each query attends to each key, in shape (heads, T, S).

    `queries` has shape (T, d) and `keys` (S, d). `heads` divides d, and each
    head has a run of d / heads columns, as in `split_heads`. In one head, the
    score of a query and a key is their dot product over those columns, divided
    by sqrt(d / heads). The weights of a query are the softmax of its S scores,
    which lie between -1e6 and 1e6 and so may be too large for exp.

    `mask`, if given, is a boolean array of shape (T, S) that serves all heads.
    Query t may see key s where mask[t, s] is True. Elsewhere the score is -inf,
    so that the weight is 0. Every query may see at least one key. (In
    place of -inf, -1e9 is low enough for such scores, but -1e4 is not.)

    >>> queries = np.array([[1.0, 1.0, 1.0, 1.0]])
    >>> keys = np.array([[1.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, -1.0]])
    >>> attention_weights(queries, keys, 1).round(3).tolist()
    [[[0.731, 0.269]]]
    >>> attention_weights(queries, keys, 2).round(3).tolist()
    [[[0.5, 0.5]], [[0.804, 0.196]]]
    >>> attention_weights(queries, keys, 1, np.array([[False, True]])).tolist()
    [[[0.0, 1.0]]]
    """
    raise NotImplementedError


def mix_values(weights: Array, values: Array) -> Array:
    """Return each head's weighted average of the values, side by side: (T, d).

    `weights` has shape (heads, T, S), as from `attention_weights`, and `values`
    has shape (S, d). Head h reads its own run of columns of `values`, as in
    `split_heads`, and fills the same columns of the result: row t is the sum
    over s of weights[h, t, s] times row s.

    >>> weights = np.array([[[1.0, 0.0]], [[0.5, 0.5]]])
    >>> values = np.array([[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]])
    >>> mix_values(weights, values).tolist()
    [[1.0, 2.0, 5.0, 6.0]]
    """
    raise NotImplementedError


def self_attention(x: Array, attention: Weights, heads: int, mask: Mask | None = None) -> Array:
    """Return what each row of `x` gathers from all its rows, in shape (T, d).

    The layers attention["query"], ["key"] and ["value"] each take `x`, of shape
    (T, d). Mix the values by the attention weights, then apply the layer
    attention["output"]. `heads` and `mask` are as for `attention_weights`.

    >>> same = {"weight": np.eye(1), "bias": np.zeros(1)}  # changes nothing
    >>> attention = dict(query=same, key=same, value=same, output=same)
    >>> self_attention(np.array([[1.0], [0.0]]), attention, 1).round(3).tolist()
    [[0.731], [0.5]]
    """
    raise NotImplementedError


def encoder_block(x: Array, block: Weights, heads: int) -> Array:
    """Return `x`, of shape (T, d), after one of BERT's blocks:

        x = attention_norm(x + attention(x))
        x = feed_forward_norm(x + contract(gelu(expand(x))))

    The names other than gelu are keys of `block`. The attention has `heads`
    heads and no mask, and both norms use BERT_EPSILON.

    >>> same = {"weight": np.eye(2), "bias": np.zeros(2)}
    >>> norm = {"gain": np.ones(2), "bias": np.zeros(2)}
    >>> block = dict(attention_norm=norm, expand=same, contract=same,
    ...     attention=dict(query=same, key=same, value=same, output=same),
    ...     feed_forward_norm=norm)
    >>> encoder_block(np.array([[1.0, 3.0]]), block, 1).round(3).tolist()
    [[-1.0, 1.0]]
    """
    raise NotImplementedError


def masked_word_head(x: Array, head: Weights, token_embeddings: Array) -> Array:
    """Return the logit of every token for each row of `x`, in shape (T, V).

    Put `x`, of shape (T, d), through the layer head["transform"] (d to d), then
    `gelu`, then the norm head["norm"] with BERT_EPSILON. The logit of token v
    is the dot product of such a row with row v of `token_embeddings`, of shape
    (V, d), plus entry v of head["bias"], of shape (V,).

    >>> head = {"transform": {"weight": np.eye(2), "bias": np.zeros(2)},
    ...         "norm": {"gain": np.ones(2), "bias": np.zeros(2)},
    ...         "bias": np.array([0.0, 0.0, 0.5])}
    >>> tokens = np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 3.0]])
    >>> masked_word_head(np.array([[1.0, 3.0]]), head, tokens).round(3).tolist()
    [[-1.0, 1.0, 2.5]]
    """
    raise NotImplementedError


def bert_logits(token_ids: list[int], model: Weights) -> Array:
    """Return BERT's logits, shape (T, V): row t scores the token AT position t.

    The softmax of the row where [MASK] stands fills in the gap. `model` holds:

        "token_embeddings"      shape (V, d)
        "position_embeddings"   shape (at least T, d)
        "segment_embedding"     shape (d,): marks a row as of the first sentence
        "embedding_norm"        a norm
        "blocks"                a list of one or more blocks
        "heads"                 the number of attention heads in every block
        "word_head"             as for `masked_word_head`

    Embed the T >= 1 tokens from position 0, add the segment embedding to every
    row, and apply the embedding norm with BERT_EPSILON. Then apply the blocks
    in order, and last the masked-word head.

    >>> same = {"weight": np.eye(2), "bias": np.zeros(2)}
    >>> norm = {"gain": np.ones(2), "bias": np.zeros(2)}
    >>> block = dict(attention_norm=norm, expand=same, contract=same,
    ...     attention=dict(query=same, key=same, value=same, output=same),
    ...     feed_forward_norm=norm)
    >>> model = dict(token_embeddings=np.eye(2), embedding_norm=norm,
    ...     position_embeddings=np.zeros((4, 2)), segment_embedding=np.zeros(2),
    ...     blocks=[block], heads=1,
    ...     word_head=dict(transform=same, norm=norm, bias=np.zeros(2)))
    >>> bert_logits([1], model).round(3).tolist()
    [[-1.0, 1.0]]
    """
    raise NotImplementedError
