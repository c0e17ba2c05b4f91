"""Lesson 16: Attention, and filling in a gap

The model of lesson 15 reads a fixed number of tokens, each through weights of
its own. What it learns about a word two places back does not help when the
word is three places back. A transformer reads a text of any length, up to a
limit, with the same weights at every position, and works out for itself which
parts matter.

In this lesson you write all of one: BERT, which restores hidden words, as in
"she drank a cup of [MASK]". You write only the forward pass, and then run it
on weights that Google trained. There are many parts, but each is small. The
sections follow the exercises: read one, solve its exercise, and go on.

The plan
--------

A text of T tokens becomes an array x of shape (T, d), a row of d numbers for
each position. At first a row knows only its own token. Each block rewrites the
rows, so that they come to say what each token means in this text. At the end,
each row is turned into logits over the V tokens of the vocabulary.

    +-------+    +---------+    +---------+    +-----------+
    | embed |--->| block 1 |--->| block 2 |--->| word head |---> logits
    +-------+    +---------+    +---------+    +-----------+     (T, V)
        ^    (T, d)         (T, d)         (T, d)
        |
      T ids
    Figure: a block keeps the shape, so any number can be stacked.

Three rules hold throughout. Every number is finite and no axis is empty,
unless a function says otherwise. No function may change its arguments. And the
checks use tiny float64 weights, but the real ones are float32, and your code
is faster on them if it keeps them so. Use `math.sqrt` for a constant, since
`np.sqrt(2)` is a float64, and turns a float32 array into float64.

Tokens and positions
--------------------

The blocks treat all rows alike, and never look at which comes first. So word
order has to be written into the rows themselves. The model learns a second
table, with an embedding for each position, and `embed_tokens` adds the two:

    x[t] = token_embeddings[ids[t]] + position_embeddings[start + t]      (1)

Here `start` is 0. Lesson 17 needs other values, to continue a text.

Linear layers
-------------

`linear` is the layer of lesson 15. The rows are now positions in one text, and
every row goes through the same weights, on its own. Weights come in dicts,
and lesson 17 uses the same ones:

    a layer       {"weight": shape (in, out), "bias": shape (out,)}

Layer norm
----------

A deep network puts its rows through one step after another. If each of 24
steps made them 1.5 times as large, they would end 17,000 times as large.
Softmax would then give all or nothing, and no learning rate would suit both
the early steps and the late. Layer norm prevents such drift by bringing each
row back to a standard size.

Take one row x of d numbers. Its mean mu says where it is centred, and its
variance how widely it is spread:

    variance = mean((x[i] - mu) ** 2 for i in range(d))      (2)

Shift the row to mean 0, and scale it to variance 1. A tiny epsilon guards
against dividing by zero. Then a learned gain and bias give each column
whatever scale and offset the model finds useful:

    y[i] = (x[i] - mu) / sqrt(variance + epsilon) * gain[i] + bias[i]      (3)

    a norm        {"gain": shape (d,), "bias": shape (d,)}

The row [1, 2, 3] has mean 2 and variance 2/3, and becomes [-1.225, 0, 1.225]
before the gain and bias. So does [110, 120, 130]: only the pattern survives.
In `layer_norm` each row has its own mean, so reduce along the last axis with
`keepdims=True`, as you did for softmax. Lesson 0 explains the broadcasting.

GELU
----

As in lesson 15, linear layers need a bend between them. Tanh is flat at both
ends, where slopes vanish. A simple remedy, ReLU, keeps a positive number and
turns a negative one into 0. GELU is ReLU with the corner smoothed:

    x       -3       -1       0    1       3
    ReLU     0        0       0    1       3
    GELU    -0.004   -0.159   0    0.841   2.996

It multiplies x by a factor that rises from 0 to 1: the chance that a draw from
the standard bell curve is below x. That is computed with the error function
`erf`, an S-shaped curve from -1 to 1, which is provided.

    gelu(x) = x * (1 + erf(x / sqrt(2))) / 2      (4)

Attention: where to look
------------------------

So far no row has seen another. Yet to fill "she drank a cup of [MASK]", the
row of the gap must learn about "drank" and "cup", wherever they stand.
Attention is the only step in which rows meet.

Think of a Python dict: you bring a query, it is compared with the keys, and
you get the value of the one that matches. Attention is a soft version. Every
key matches to some degree, and you get a blend of all the values. Each
position has three vectors for this:

- a query: what am I looking for? The gap might ask for a verb.
- a key: what can I be found by? "drank" might announce that it is a verb.
- a value: what do I pass on, if found? Perhaps that this is about liquids.

Nobody assigns such meanings. The vectors hold whatever training found useful.

Step 1 is to score every key against every query. The dot product is large when
two vectors point the same way. With q for the queries and k for the keys, each
of w numbers:

    score[t, s] = sum(q[t, i] * k[s, i] for i in range(w)) / sqrt(w)      (5)

Why the root? A sum of w terms with random signs is typically sqrt(w) times the
size of one term. At w = 64, scores that should be 1 apart would be 8 apart,
and softmax would give 0.9997 in place of 0.731. It would be all or nothing
from the start, with hardly any slope to learn from.

Step 2 is softmax, along each query's row of S scores. A query has one unit of
attention, and shares it out among the keys:

    weight[t, s] = exp(score[t, s]) / sum(
        exp(score[t, j]) for j in range(S))      (6)

For the query [1, 1, 1, 1] and two keys:

    key              dot product   / sqrt(4)   weight
    [1, 0, 0, 1]     2             1           0.731
    [1, 0, 0, -1]    0             0           0.269

In BERT the queries and keys come from the same text, so S equals T. In lesson
17 they will differ. That lesson also needs a mask, a table of booleans that
says which keys each query may see. (It has nothing to do with the token
[MASK].) In numpy, `np.where(test, a, b)` takes from a where `test` is True and
from b elsewhere.

Predict: To hide the first key above, you set its score to 0. What weight does
it get?

Answer: 0.5, since both scores are now 0, and exp(0) is 1. As in lesson 12, it
takes a score of -inf to get no weight. And that must come before softmax, so
that the weights that are left still add up to 1.

Heads
-----

One softmax has only one unit to share out, but the gap may want the verb, the
noun and its own neighbour all at once. So the d columns are cut into equal
runs, called heads, each of width w = d / heads. Every head does (5) and (6) on
its own columns, and gets its own table of weights. With two heads, the same
query and keys give:

             head 0                      head 1
    query    [1, 1]   score   weight     [1,  1]   score    weight
    key      [1, 0]   0.707   0.5        [0,  1]    0.707   0.804
    key      [1, 0]   0.707   0.5        [0, -1]   -0.707   0.196

The provided `split_heads` does the cutting, and gives an array of three axes:
a stack of matrices, one for each head. On such stacks, `a @ b` multiplies
`a[0]` by `b[0]`, `a[1]` by `b[1]` and so on. To transpose each matrix, use
`a.swapaxes(1, 2)`, since `a.T` would reverse all three axes. You can now write
`attention_weights`. A loop over the heads is a fine way to start.

Attention: what to take
-----------------------

Step 3 is the blend. A query's result is the average of the values, each
counted by the weight of its key:

    mixed[t] = sum(weight[t, s] * value[s] for s in range(S))      (7)

With the weights 0.731 and 0.269, the values [10, 0] and [0, 10] give
[7.31, 2.69]. In `mix_values`, each head blends its own columns of the values,
and the results are put side by side again:

                         +--------+  (T, w)
             +---------->| head 0 |---------+
    values   |  (S, w)   +--------+         |   +--------------+
    ---------+                              +-->| side by side |-->
    (S, d)   |  (S, w)   +--------+         |   +--------------+
             +---------->| head 1 |---------+        (T, d)
                         +--------+  (T, w)
    Figure: each head mixes its own columns, by its own weights.

Papers write all three steps for one head in one line, with the queries, keys
and values as the rows of Q, K and V. (This V is not the vocabulary's size.)
They call it scaled dot-product attention:

    attention(Q, K, V) = softmax(Q @ K.T / sqrt(w)) @ V      (8)

Self-attention
--------------

Where do the three vectors come from? In `self_attention`, three linear layers
make them from the same x. A fourth layer, at the end, combines what the heads
found. These four hold all the parameters that attention has.

           +-------+    +-------------------+
       +-->| query |--->|                   |
       |   +-------+    | attention_weights |
       |   +-------+    |                   |
    x -+-->| key   |--->|                   |
       |   +-------+    +-------------------+
       |                          | (heads, T, T)
       |                          v
       |   +-------+    +-------------------+    +--------+
       +-->| value |--->| mix_values        |--->| output |--> (T, d)
           +-------+    +-------------------+    +--------+
    Figure: multi-head self-attention. The small boxes are layers.

    an attention  {"query": a layer, "key": a layer, "value": a layer,
                   "output": a layer}, each from d to d

Predict: A text grows from 100 tokens to 1,000. How many times as many
parameters does attention need, and how many times as many scores?

Answer: The same parameters, since no layer's shape mentions T. That is how one
model reads texts of any length. But every query meets every key, so there are
100 times as many scores. That is why a long context is costly.

The block, and the residual stream
----------------------------------

A block has two halves. Attention gathers from the other rows. Then an MLP,
also called the feed-forward network, works on what each row has gathered: a
linear layer expands the row, usually to 4 * d numbers, GELU bends it, and a
second layer contracts it to d.

Neither half replaces x. Its result is added to x, which is called a residual
connection. So a half only has to supply a correction, and what it leaves alone
is kept. The sum also gives slopes a direct route back, at the rate 1, which is
what lets a deep stack be trained. Picture x as a stream that runs through the
whole model, the residual stream, which each half reads and adds to.

                       +-----+  +------+  y           +-----+  +------+
    x -+-------------->| add |->| norm |--+---------->| add |->| norm |
       |               +-----+  +------+  |           +-----+  +------+
       |                  ^               |              ^        |
       |  +-----------+   |               |  +-----+     |        v
       +->| attention |---+               +->| MLP |-----+        z
          +-----------+                      +-----+
    Figure: one block, with the residual stream along the top.

    y = attention_norm(x + attention(x))      (9)

    z = feed_forward_norm(y + contract(gelu(expand(y))))      (10)

This is `encoder_block`. Each norm comes after its sum, so the block is called
post-norm. An encoder is a transformer in which every row sees the whole text.

    a block       {"attention": an attention, "attention_norm": a norm,
                   "expand": a layer from d to any width,
                   "contract": a layer from that width to d,
                   "feed_forward_norm": a norm}

From rows to logits
-------------------

The last part of a model is called its head, which is no relation of the heads
of attention. `masked_word_head` transforms each row once more. Then, as in
lesson 10, it scores each token j by a dot product with that token's embedding:

    h = norm(gelu(transform(x)))      (11)

    logits[t, j] = bias[j] + sum(
        h[t, i] * token_embeddings[j, i] for i in range(d))      (12)

BERT, and how it learned
------------------------

Every row sees the whole text, so BERT cannot learn by predicting the next
token: it could just look. Instead, 15% of the tokens of each training text
were picked, most of them were replaced by the special token [MASK], and the
loss was the surprise at the originals. This is masked language modelling. So
row t scores the token AT position t, using the words on both sides of it.

BERT was also trained to tell whether one passage followed another, and that
left three marks on its input. Every text starts with the token [CLS], whose
row was used to classify the pair. Each passage ends with the separator [SEP].
And a segment embedding, added to every row, says which passage it belongs to.
We only ever give one passage, but BERT still expects all three:

    [CLS]  she   drank  a     cup   of    [MASK]  .     [SEP]
    101    2016  10749  1037  2452  1997  103     1012  102

The caller supplies the special tokens. `bert_logits` adds the segment
embedding to the rows of (1), and normalises them before the first block:

    x[first] = embedding_norm(x + segment_embedding)      (13)

The rest is the plan at the top.

Use it yourself
---------------

`grade demo 16` runs your code on the smallest published BERT, with d = 128 and
2 blocks of 2 heads, and draws where its attention goes. The same model, an
18 MB download, is yours to use. Save this next to your exercise files:

    from ex10_softmax import softmax
    from ex16_fill_mask import bert_logits
    from grader import load_model
    model = load_model("bert")
    ids = model.encode("[CLS] she drank a cup of [MASK] . [SEP]")
    gap = ids.index(model.vocabulary.index("[MASK]"))
    p = softmax(bert_logits(ids, model.weights)[gap])
    for token in p.argsort()[::-1][:3]:
        print(model.vocabulary[token], p[token])

It gives "coffee" 0.21, "wine" 0.18 and "beer" 0.06. Nobody told it what people
drink. Predicting words well forced it to pick that up.

Summary
-------

- A transformer embeds tokens and positions, applies a stack of blocks, and
  turns each row into logits.
- In self-attention, each query takes an average of the values, weighted by the
  softmax of its scaled dot products with the keys. Heads do so side by side.
- Attention moves information between rows, and the MLP works within a row.
  Both add to the residual stream, and layer norm keeps its size in check.
- BERT is an encoder, trained by masked language modelling. It sees both sides
  of a gap.

Read next
---------

- Vaswani and others, 2017, "Attention Is All You Need". The transformer. You
  have now written nearly all of its section 3.
- Devlin, Chang, Lee and Toutanova, 2019, "BERT: Pre-training of Deep
  Bidirectional Transformers for Language Understanding". How it was trained.
- Elhage and others, 2021, "A Mathematical Framework for Transformer Circuits".
  The residual stream, and what single heads turn out to do.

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
    """Return the output of a linear layer for each row of `x`.

    `x` has shape (T, in), layer["weight"] (in, out) and layer["bias"] (out,).
    The result has shape (T, out). Output j uses column j of the weight.

    >>> layer = {"weight": np.array([[1.0, 2.0], [3.0, 4.0]]),
    ...          "bias": np.array([0.5, 0.0])}
    >>> linear(np.array([[1.0, 10.0]]), layer).tolist()
    [[31.5, 42.0]]
    """
    raise NotImplementedError


def layer_norm(x: Array, norm: Weights, epsilon: float) -> Array:
    """Return each row of `x` standardised, scaled and shifted, as in (3).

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
    """Return the exact GELU, formula (4), of every entry of `x`.

    `x` has one or two axes, and the result has its shape. Large entries pass
    almost unchanged, and very negative ones become almost 0.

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

    This is the lesson's multi-head self-attention on `x`, of shape (T, d), with
    the four layers attention["query"], ["key"], ["value"] and ["output"].
    `heads` and `mask` are as for `attention_weights`.

    >>> same = {"weight": np.eye(1), "bias": np.zeros(1)}  # changes nothing
    >>> attention = dict(query=same, key=same, value=same, output=same)
    >>> self_attention(np.array([[1.0], [0.0]]), attention, 1).round(3).tolist()
    [[0.731], [0.5]]
    """
    raise NotImplementedError


def encoder_block(x: Array, block: Weights, heads: int) -> Array:
    """Return `x`, of shape (T, d), after one of BERT's post-norm blocks.

    The result is z of formulas (9) and (10), in which the names other than gelu
    are keys of `block`. The attention has `heads` heads and no mask, and both
    norms use BERT_EPSILON.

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

    The logits are those of formulas (11) and (12). `x` has shape (T, d) and
    `token_embeddings` (V, d). head["transform"] is a layer from d to d,
    head["norm"] is a norm that uses BERT_EPSILON, and head["bias"] has shape
    (V,).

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

    The T >= 1 tokens stand from position 0, and none is added to them. The
    first block reads the rows of formula (13), whose norm uses BERT_EPSILON.
    The blocks are listed first to last, and the word head reads the last.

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
