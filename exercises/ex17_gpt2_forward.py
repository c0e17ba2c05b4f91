"""Lesson 17: GPT-2, from tokens to logits

In lesson 12 the model was a function that someone else had written, and in
lesson 13 you read its output. Now you write the function. GPT-2 is made of the
parts of lesson 16, with weights in the same dicts, and differs from BERT in
four main ways: a mask, its GELU, the place of its norms, and its head. The
sections take them in the order of the exercises, and then make it fast.

The causal mask
---------------

GPT-2 is autoregressive: row t predicts token t + 1 from the tokens up to t.
That would be no task at all if the row could see that token. Rows meet only in
attention, so one change there is enough. A causal mask lets each position see
only itself and the positions before it:

                 key: the   cat   sat
    query: the        yes   -     -
           cat        yes   yes   -
           sat        yes   yes   yes

A transformer with this mask is called a decoder. One pass over a text makes an
honest prediction at every position, which is what teacher forcing in lesson 12
relied on.

Predict: You change the last token of a text of ten. Which rows of GPT-2's
logits change? And which of BERT's?

Answer: In GPT-2, only the last. No earlier row sees that token, nor any row
that has seen it, in any block. In BERT all ten change.

Later you will compute rows only for the new tokens of a text, so `causal_mask`
can leave out the rows of some earlier ones. Their columns stay. With "the" as
an earlier token, the mask is the last two rows of the table above.

Another GELU
------------

GPT-2 approximates the GELU of lesson 16 with tanh in place of erf. This is
`tanh_gelu`:

    u = sqrt(2 / pi) * (x + 0.044715 * x ** 3)      (1)

    tanh_gelu(x) = x * (1 + tanh(u)) / 2      (2)

There is no new idea here: the constant was fitted to make the curves agree.
They are never 0.0005 apart, but a model is only reproduced by the function
that it was trained with.

Pre-norm blocks
---------------

BERT normalises the residual stream itself, after every sum. GPT-2 moves each
norm onto the branch. A half normalises a copy of x to work on, and adds its
result to x as it was. This is called pre-norm.

                             +-----+  y                 +-----+
    x -+-------------------->| add |--+---------------->| add |--> z
       |                     +-----+  |                 +-----+
       |                          ^   |                      ^
       |  +------+  +-----------+ |   |  +------+  +-----+   |
       +->| norm |->| attention |-+   +->| norm |->| MLP |---+
          +------+  +-----------+        +------+  +-----+
    Figure: a pre-norm block. The stream on top is only ever added to.

    y = x + attention(attention_norm(x))      (3)

    z = y + contract(tanh_gelu(expand(feed_forward_norm(y))))      (4)

Each half still gets rows of a standard size. But now slopes can run from the
last block to the first through sums alone, at the rate 1, which makes a deep
stack easier to train. Nearly all large models since are built this way.

Write the second half first: `feed_forward` is (4). Then `decoder_block` is the
whole figure, with the causal mask in its attention.

Tied weights
------------

Nothing rescales the stream now, and it grows. For the last token of "The
capital of France is", the root of the row's variance, which is called its
standard deviation, is 0.18 before the first block and 15.5 after the last. So
one final norm is needed.

After that, the head has no matrix of its own. The logit of token j is the dot
product of the row with that token's embedding. This is `tied_logits`:

    logits[t, j] = sum(
        final_norm(x)[t, i] * token_embeddings[j, i] for i in range(d))      (5)

One matrix does both jobs of lesson 10, reading tokens in and scoring them on
the way out, which is called weight tying. To predict a token, the blocks must
push the row towards that token's embedding. BERT's head ends in the same way,
but has a layer and a bias of its own as well.

               +------------------+
        +------| token_embeddings |-----------------+
        |      +------------------+                 |
        v                                           v
    +-------+    +-----------+    +------+    +--------------+
    | embed |--->| 12 blocks |--->| norm |--->| dot products |--> logits
    +-------+    +-----------+    +------+    +--------------+
        ^
        |
      T ids
    Figure: all of GPT-2. One table is used at both ends.

That is `gpt2_forward`, and the whole model. The smallest GPT-2 has d = 768, 12
blocks of 12 heads, 50,257 tokens and 1,024 positions. Its blocks hold 85.1
million numbers, its token embeddings 38.6 million and its position embeddings
0.8 million: 124 million in all, and no other idea.

The key-value cache
-------------------

The loop of lesson 12 runs the whole text again for every new token. But you
saw above that a new token changes no earlier row, so nearly all of that work
repeats the call before.

What does a new row need from the earlier ones? The norms and the MLP work on
each row alone. In attention, it compares its query with their keys, and blends
their values. So keep those keys and values, which we call the past, and
compute only the new rows. This is `cached_attention`, for P earlier tokens and
T new ones:

                                                      past (P, d)
                                                          |
                                                          v
             +-------------------+  new (T, d)       +----------+
         +-->| key, value layers |------------------>| join     |
         |   +-------------------+                   +----------+
    x ---+ (T, d)                                         |
         |   +-------------+    +-----------+             | (P + T, d)
         +-->| query layer |--->| attention |<------------+
             +-------------+    +-----------+             |
                                      |                   v
                                      v              longer past
                                result (T, d)
    Figure: T queries meet P + T keys and values.

Each head's table of weights now has T rows and P + T columns, just like your
mask with P earlier tokens. `np.concatenate([a, b])` makes a new array: the
rows of a, then those of b.

Every block makes its own keys and values, so the key-value cache, or KV cache,
is a list with a past for each block. `gpt2_step` takes one, and returns a
longer one. As in lesson 16, no function may change its arguments, and that
includes the cache. The first call reads the whole prompt, which is called
prefill, and each later call reads one token.

Predict: The cache holds five tokens, and you pass in one more. Which position
embedding does it need?

Answer: That of position 5, though it is at index 0 of the list that you pass.
With position 0 there is no error, only wrong logits. This is what the `start`
of `embed_tokens` is for.

The logits are the same as without a cache. For 100 tokens from a prompt of
one, a block handles 100 rows in place of 1 + 2 + ... + 100 = 5,050. The price
is memory: 2 * 12 * 768 numbers for each token, or 75 MB for 1,024 tokens.

Use it yourself
---------------

`grade demo 17` runs the real GPT-2 on your code. It is a 550 MB download, and
yours to use in any script next to your exercise files. Here your loop from
lesson 12 drives your model:

    import random
    from ex12_generation import generate
    from ex17_gpt2_forward import empty_cache, gpt2_forward, gpt2_step
    from grader import load_model
    model = load_model("gpt2")
    prompt = model.encode("The capital of France is")
    draws = [random.random() for _ in range(20)]
    ids = generate(lambda ids: gpt2_forward(ids, model.weights),
                   prompt, draws, 20, temperature=0.8, p=0.9)
    print(model.decode(ids))

And this goes on to write greedily, through the cache:

    cache, new = empty_cache(model.weights), prompt
    for _ in range(20):
        logits, cache = gpt2_step(new, model.weights, cache)
        new = [int(logits[-1].argmax())]
        print(model.decode(new), end="", flush=True)

Run the first a few times, and you will read fluent claims that are false. The
model was trained to find text plausible, and plausible is not true: this is
the root of hallucination. Nor will it reliably answer a question. It is a base
model, which continues documents. An assistant takes more training.

What is still to come
---------------------

So far you were handed the tokenizer and the weights. The rest of the course
has you make both, and then brings the model up to date.

- Lesson 18, tokens: byte-pair encoding, which is what `model.encode` does.
- Lesson 19, autograd: the backward pass of lesson 15, found automatically.
- Lesson 20, training: a GPT of your own, from random numbers to text.
- Lesson 21, chat: what has changed since GPT-2, and a conversation with a real
  assistant that runs on your code.

Summary
-------

- GPT-2 is a decoder-only transformer. The causal mask makes it autoregressive:
  each row sees only the text so far, and predicts the next token.
- Pre-norm blocks normalise what each half reads and only add to the residual
  stream, so a final norm comes before the logits.
- With weight tying, the token embeddings also score the output.
- A KV cache keeps each block's keys and values, so a new token costs one row.
  It trades memory for time, and the logits stay the same.

Read next
---------

- Radford and others, 2019, "Language Models are Unsupervised Multitask
  Learners". GPT-2, and what it could do without being taught to.
- Xiong and others, 2020, "On Layer Normalization in the Transformer
  Architecture". Why pre-norm is easier to train.
- Press and Wolf, 2017, "Using the Output Embedding to Improve Language
  Models". The case for weight tying.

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
    raise NotImplementedError


def tanh_gelu(x: Array) -> Array:
    """Return GPT-2's GELU, formulas (1) and (2), of every entry of `x`.

    `x` has one or two axes, and the result has its shape.

    >>> tanh_gelu(np.array([-1.0, 0.0, 2.0])).round(4).tolist()
    [-0.1588, 0.0, 1.9546]
    """
    raise NotImplementedError


def feed_forward(x: Array, block: Weights) -> Array:
    """Return `x`, of shape (T, d), after the second half of a GPT-2 block.

    The result is z of formula (4), with `x` as its y, so it includes the
    residual connection. `block` has the keys "feed_forward_norm", "expand" and
    "contract", and perhaps no others. The norm uses GPT2_EPSILON.

    >>> same = {"weight": np.eye(2), "bias": np.zeros(2)}  # changes nothing
    >>> norm = {"gain": np.ones(2), "bias": np.zeros(2)}
    >>> block = dict(feed_forward_norm=norm, expand=same, contract=same)
    >>> feed_forward(np.array([[1.0, 3.0]]), block).round(3).tolist()
    [[0.841, 3.841]]
    """
    raise NotImplementedError


def decoder_block(x: Array, block: Weights, heads: int) -> Array:
    """Return `x`, of shape (T, d), after one of GPT-2's pre-norm blocks.

    The result is z of formulas (3) and (4). `block` is as in lesson 16. The
    attention has `heads` heads and a causal mask, and both norms use
    GPT2_EPSILON.

    >>> same = {"weight": np.eye(2), "bias": np.zeros(2)}
    >>> norm = {"gain": np.ones(2), "bias": np.zeros(2)}
    >>> block = dict(attention_norm=norm, expand=same, contract=same,
    ...     attention=dict(query=same, key=same, value=same, output=same),
    ...     feed_forward_norm=norm)
    >>> decoder_block(np.array([[1.0, 3.0]]), block, 1).round(3).tolist()
    [[-0.159, 4.841]]
    """
    raise NotImplementedError


def tied_logits(x: Array, model: Weights) -> Array:
    """Return the logit of every token for each row of `x`, in shape (T, V).

    `x`, of shape (T, d), is what the last block gave, and the logits are those
    of formula (5). model["final_norm"] is a norm that uses GPT2_EPSILON, and
    model["token_embeddings"] has shape (V, d). The tokens have no bias.

    >>> model = {"final_norm": {"gain": np.ones(2), "bias": np.zeros(2)},
    ...          "token_embeddings": np.array([[1.0, 0.0], [1.0, 3.0]])}
    >>> tied_logits(np.array([[1.0, 3.0]]), model).round(3).tolist()
    [[-1.0, 2.0]]
    """
    raise NotImplementedError


def gpt2_forward(token_ids: list[int], model: Weights) -> Array:
    """Return GPT-2's logits, shape (T, V): row t scores the token AFTER t.

    `model` holds:

        "token_embeddings"      shape (V, d)
        "position_embeddings"   shape (at least T, d)
        "blocks"                a list of one or more blocks
        "heads"                 the number of attention heads in every block
        "final_norm"            a norm

    The T >= 1 tokens stand from position 0. The blocks are decoder blocks,
    listed first to last, and the head is tied to the token embeddings.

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
    raise NotImplementedError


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
    raise NotImplementedError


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
    raise NotImplementedError
