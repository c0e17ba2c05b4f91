"""Lesson 21: From GPT-2 to a chat model

GPT-2 dates from 2019. In this lesson you write SmolLM2, from 2024, and then
talk to it. It follows the design of Llama, as many open models do, and its
smallest size has 135 million numbers: d = 576, 30 blocks and 49,152 tokens.
Your lesson 17 is most of it. Four parts are swapped, and the biases are gone,
so a layer is now just a matrix of shape (in, out).

           x
           |
           +-------------------+
           |                   v
           |     +---------------------------+
           |     | RMSNorm, then attention:  |     +-------+
           |     | rotary positions, grouped |<--->| cache |
           |     | keys and values           |     +-------+
           v     +-------------+-------------+
        +-----+                |
        | add |<---------------+
        +--+--+
           |
           +-------------------+
           |                   v
           |     +---------------------------+
           |     | RMSNorm, then a gated MLP |
           v     +-------------+-------------+
        +-----+                |
        | add |<---------------+
        +--+--+
           v
    Figure: one block. Each half adds to x, the residual stream.

RMSNorm
-------

Layer norm centres a row and then scales it. The scaling turns out to be the
part that matters. RMSNorm only divides a row x of d numbers by its root mean
square, and multiplies by a learnt gain:

    rms = sqrt(mean(x[j] ** 2 for j in range(d)) + epsilon)      (1)

    y[i] = x[i] / rms * gain[i]      (2)

The row [1, 7] has a mean square of 25, so it becomes [0.2, 1.4].

A gated MLP
-----------

The MLP (multi-layer perceptron) is the half of a block that works on each row
alone. GPT-2 expands the row, bends it and contracts it. SmolLM2 expands it
twice, with two matrices. One result is bent by SiLU, a close relative of GELU,
and is then the gate: it multiplies the other, entry by entry.

    silu(z) = z / (1 + exp(-z))      (3)

    hidden[i] = silu((x @ gate)[i]) * (x @ expand)[i]      (4)

For a very negative z, np.exp(-z) overflows with a warning. The result is then
0, which is right, so the warning does no harm.

A third matrix contracts the hidden row to d numbers. So one feature of a row
can turn another up, down or off. The design is called SwiGLU.

Rotary positions
----------------

GPT-2 adds an embedding of "position 17" to a row. But what a word mostly needs
to know is how far back another word is. Rotary position embedding (RoPE) adds
nothing. It takes the numbers of a query or a key two at a time, treats each
pair (a, b) as a point in the plane, and turns it by an angle theta:

    new_a = a * cos(theta) - b * sin(theta)      (5)

    new_b = a * sin(theta) + b * cos(theta)      (6)

The angle grows with the position t. In a head of w numbers there are w / 2
pairs, and like the hands of a clock each has its own speed. For pair i:

    theta[t, i] = t / base ** (2 * i / w)      (7)

SmolLM2 has w = 64 and a base of 100,000. Its first pair turns by 1 radian for
each token, which tells neighbours apart. Its last takes about 438,000 tokens
to go round once.

Predict: A query at position 5 meets a key at position 3. Then 100 tokens are
put in front, so the same two vectors are turned for positions 105 and 103.
What happens to their score?

Answer: Nothing. A dot product depends on the lengths of two arrows and on the
angle between them, and both arrows were turned further by the same amount.
Only the distance, 2, is left in the score.

Values are not turned, since positions should only decide where a row looks.
Models differ in which numbers make a pair. SmolLM2 cuts each head in halves:

    a head of six numbers     a0  a1  a2  b0  b1  b2
    its pair                   0   1   2   0   1   2

np.cos and np.sin take whole arrays. To get at the heads, reshape a row into
(heads, w), as in lesson 0, and reshape it back when you are done.

Grouped keys and values
-----------------------

The cache grows with every token, and all of it is read for each new one. To
make it smaller, grouped-query attention lets several query heads share one
head of keys and values. SmolLM2 has nine query heads and three shared ones:

    query head              0  1  2  3  4  5  6  7  8
    key and value head      0  0  0  1  1  1  2  2  2

Each query head still has its own scores, but a token now adds 46 kB to the
cache in place of 138 kB. A key goes into the cache already turned, because its
position never changes.

As in lessons 16 and 17, every number is finite, no axis is empty unless a
function says so, and no function may change its arguments. The real weights
are float32, and one float64 array makes all that follows it several times
slower. a.astype(x.dtype) gives an array the type of x.

From a base model to an assistant
---------------------------------

Training on next tokens, called pretraining, gives a base model. It continues
documents. Ask it a question and it may add more questions, since that is what
follows on many pages. An assistant is the same network after two more stages:

- Instruction tuning, or supervised fine-tuning, goes on with the same loss, on
  conversations in which a request is followed by a good reply.
- Preference training takes pairs of replies, of which people or another model
  preferred one, and moves probability towards that one. RLHF (reinforcement
  learning from human feedback) does so through a second model that scores
  replies. DPO (direct preference optimisation), which SmolLM2 used, has a loss
  on the pairs themselves.

Only the weights change, so your code runs both. Even the conversation is one
document, laid out by a chat template with two special tokens:

    <|im_start|>system
    You are a helpful AI assistant named SmolLM, ...<|im_end|>
    <|im_start|>user
    What is the capital of France?<|im_end|>
    <|im_start|>assistant

The likeliest way for this to go on is "The capital of France is Paris." and
then <|im_end|>. There the loop stops, and lets you write the next part. The
model remembers nothing but this document, and the cache only saves it from
reading the earlier turns again.

Lesson 12's `generate` knows no cache, so the reply needs a loop of its own. To
choose one token you can still use `generate`: ask it for a single new token,
from a "model" that ignores its text and returns the logits that you hold.

Plausible is not true
---------------------

Predict: You ask the assistant who wrote "The Glass Orchard of Venn", a novel
made up for this question. What does it say?

Answer: Not that it has never heard of it. Its greedy reply says that the author
is 'a fictional character named "Evelyn Venn"', as surely as it named Paris. In
the texts that it learnt from, such a question is usually followed by a name.

To predict text well a model has to store many facts, but nothing in your code
looks one up or checks one. Softmax always gives a distribution, and the loop
always draws from it. Where the model knows little, the result still sounds
right, which is called hallucination. Preference training can teach a model to
admit doubt, but it can also reward a confident tone. Check what matters.

The model is yours
------------------

`grade demo 21` compares the two models and starts a conversation. With the
`models` extra installed, you can also load "smollm2", "smollm2-instruct",
"gpt2" or "bert" in a script or a notebook of your own, beside this file:

    from grader import load_model
    from ex21_chat import chat_prompt, chat_reply
    from ex21_chat import llama_cache, llama_step

    model = load_model("smollm2-instruct")

    def step(ids, cache):
        return llama_step(ids, model.weights, cache)

    text = chat_prompt([{"role": "user", "content": "Name a fruit."}])
    ids, cache = model.encode(text), llama_cache(model.weights)
    end = model.vocabulary.index("<|im_end|>")
    reply, cache = chat_reply(step, ids, cache, [0.5] * 40, end, 0.0)
    print(model.decode(reply))

Summary
-------

- A Llama block is a GPT-2 block with RMSNorm, a gated MLP (SwiGLU), rotary
  positions (RoPE) and grouped-query attention.
- RoPE turns queries and keys, so that a score depends on their distance.
- Pretraining gives a base model. Instruction tuning and preference training
  make it an assistant, and a chat template makes a conversation a document.
- A model writes what is likely, whether or not it is true.

Read next
---------

- Su and others, 2021, "RoFormer: Enhanced Transformer with Rotary Position
  Embedding". Where the turning comes from.
- Ouyang and others, 2022, "Training Language Models to Follow Instructions
  with Human Feedback". Both stages, from base model to assistant.
- Ben Allal and others, 2025, "SmolLM2: When Smol Goes Big". How this family of
  models was trained, and how much the choice of data mattered.

Questions to think about:

1. Why can a key stay in the cache as it is, when its distance from the newest
   token changes at every step?
2. What would the assistant write if the loop did not stop at <|im_end|>?
3. The assistant gives a wrong date. Would a temperature of 0 prevent that?
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from ex12_generation import generate
from ex16_fill_mask import Array, Mask, Weights, attention_weights, mix_values
from ex17_gpt2_forward import Cache, Past, causal_mask

Step = Callable[[list[int], Any], tuple[Array, Any]]  # ids, cache -> logits, cache

RMS_EPSILON = 1e-5
TURN_START, TURN_END, NEWLINE = "<|im_start|>", "<|im_end|>", "\n"
DEFAULT_SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"


def llama_cache(model: Weights) -> Cache:
    """Provided: the cache before any token, whose arrays have no rows.

    >>> model = {"blocks": [{"attention": {"key": np.ones((6, 2))}}]}
    >>> llama_cache(model)[0]["keys"].shape
    (0, 2)
    """
    no_rows = model["blocks"][0]["attention"]["key"][:0]
    return [{"keys": no_rows, "values": no_rows} for _ in model["blocks"]]


def toy_step(table: list[list[float]]) -> Step:
    """Provided: a small step to try `chat_reply` on. `table` has shape (V, V).

    Its cache is the list of the ids that it has read. The logits after a text
    are the row of `table` whose number is the sum of the text's ids, modulo V.

    >>> logits, cache = toy_step([[0.0, 1.0], [2.0, 0.0]])([1, 0], [1])
    >>> logits.tolist(), cache
    ([[0.0, 1.0], [0.0, 1.0]], [1, 1, 0])
    """

    def step(token_ids: list[int], cache: list[int]) -> tuple[Array, list[int]]:
        sums = sum(cache) + np.cumsum(token_ids)
        return np.array(table)[sums % len(table)], [*cache, *token_ids]

    return step


def rms_norm(x: Array, gain: Array, epsilon: float) -> Array:
    """Return each row of `x` after RMSNorm, as in formulas (1) and (2).

    `x` and the result have shape (T, d), and `gain` has shape (d,). `epsilon`
    is above 0 and stands under the root, so that a row of zeros stays zeros.

    >>> x = np.array([[1.0, 7.0], [0.0, 0.0]])
    >>> rms_norm(x, np.array([1.0, 10.0]), 75.0).round(3).tolist()
    [[0.1, 7.0], [0.0, 0.0]]
    """
    mean_square = (x * x).sum(axis=-1, keepdims=True) / x.shape[-1]
    return x / np.sqrt(mean_square + epsilon) * gain


def gated_mlp(x: Array, mlp: Weights) -> Array:
    """Return the gated MLP's result for each row of `x`, in shape (T, d).

    `x` has shape (T, d). mlp["gate"] and mlp["expand"] are matrices of shape
    (d, h), which give the hidden rows of formula (4). The matrix
    mlp["contract"], of shape (h, d), turns those into the result. There is no
    norm here, and `x` is not added. SiLU's input lies between -1000 and 1000.

    >>> mlp = {"gate": np.array([[1.0]]), "expand": np.array([[3.0]]),
    ...        "contract": np.array([[10.0]])}
    >>> gated_mlp(np.array([[1.0], [-1.0]]), mlp).round(3).tolist()
    [[21.932], [8.068]]
    """
    z = x @ mlp["gate"]
    silu = z * (1 + np.tanh(z / 2)) / 2  # formula (3), in a form that cannot overflow
    return (silu * (x @ mlp["expand"])) @ mlp["contract"]


def rotary_angles(start: int, length: int, head_width: int, base: float) -> Array:
    """Return the angles of formula (7), in radians, for `length` positions.

    The positions are `start`, `start` + 1 and so on, with start >= 0 and
    length >= 1. `head_width` is even and at least 2, and `base` is above 1. The
    result has a row for each position and a column for each pair of a head,
    both counted from 0. Angles are not wrapped round at 2 * pi.

    >>> rotary_angles(7, 2, 4, 100.0).round(3).tolist()
    [[7.0, 0.7], [8.0, 0.8]]
    """
    speeds = base ** (-np.arange(0, head_width, 2) / head_width)
    return np.outer(np.arange(start, start + length), speeds)


def rotary(x: Array, angles: Array) -> Array:
    """Return `x` with every pair of every head turned, as in (5) and (6).

    `angles` has shape (T, w / 2). `x` and the result have shape (T, H * w):
    H >= 1 heads side by side, each a run of w columns. Pair i of a head has as
    a the head's entry i, and as b its entry i + w / 2. In row t, that pair is
    turned by angles[t, i] in every head, and new_a and new_b take its places.

    Here the first pair, (1, 3), makes a quarter turn and the second stays:

    >>> x = np.array([[1.0, 2.0, 3.0, 4.0]])
    >>> rotary(x, np.array([[np.pi / 2, 0.0]])).round(3).tolist()
    [[-3.0, 2.0, 1.0, 4.0]]
    """
    pairs = angles.shape[1]
    heads = x.reshape(len(x), -1, 2 * pairs)
    a, b = heads[:, :, :pairs], heads[:, :, pairs:]
    cos, sin = np.cos(angles)[:, np.newaxis], np.sin(angles)[:, np.newaxis]
    return np.concatenate([a * cos - b * sin, a * sin + b * cos], axis=-1).reshape(x.shape)


def grouped_attention(
    queries: Array, keys: Array, values: Array, head_width: int, mask: Mask
) -> Array:
    """Return what each query head gathers, side by side, in shape (T, H * w).

    With w for `head_width`, `queries` has shape (T, H * w), and `keys` and
    `values` have shape (S, G * w), where G divides H. The first H / G query
    heads use head 0 of the keys and values, the next H / G use head 1, and so
    on. Each attends as in lesson 16, where the scores and `mask`, of shape
    (T, S), are described under `attention_weights`.

    Here four query heads of width 1 share two:

    >>> queries = np.array([[0.0, 1.0, 0.0, 1.0]])
    >>> keys = np.array([[1.0, 0.0], [0.0, 1.0]])
    >>> values = np.array([[1.0, 10.0], [0.0, 0.0]])
    >>> mask = np.array([[True, True]])
    >>> grouped_attention(queries, keys, values, 1, mask).round(3).tolist()
    [[0.5, 0.731, 5.0, 2.689]]
    """
    length, groups = len(queries), keys.shape[1] // head_width
    sharing = queries.shape[1] // keys.shape[1]
    # The heads that share their keys become extra rows, so that no key is copied.
    by_group = queries.reshape(length, groups, sharing, head_width)
    rows = by_group.swapaxes(1, 2).reshape(length * sharing, -1)
    weights = attention_weights(rows, keys, groups, mask.repeat(sharing, axis=0))
    mixed = mix_values(weights, values).reshape(length, sharing, groups, head_width)
    return mixed.swapaxes(1, 2).reshape(queries.shape)


def llama_attention(x: Array, attention: Weights, angles: Array, past: Past) -> tuple[Array, Past]:
    """Return causal attention for the new rows `x`, and the longer past.

    This is `cached_attention` of lesson 17, with rotary positions and grouped
    keys and values. `x` has shape (T, d), and `angles`, of shape (T, w / 2),
    belongs to its rows. `attention` holds four matrices: "query" and "output"
    of shape (d, d), and "key" and "value" of shape (d, G * w).

    past["keys"] and past["values"] have shape (P, G * w), with P >= 0, and the
    keys are already turned. Return the result, of shape (T, d), and a new dict
    of the same form with P + T rows, the old ones first.

    >>> same = np.eye(2)
    >>> attention = dict(query=same, key=same, value=same, output=same)
    >>> past = {"keys": np.zeros((0, 2)), "values": np.zeros((0, 2))}
    >>> x, angles = np.array([[1.0, 2.0]]), np.array([[np.pi / 2]])
    >>> result, longer = llama_attention(x, attention, angles, past)
    >>> result.round(3).tolist(), longer["keys"].round(3).tolist()
    ([[1.0, 2.0]], [[-2.0, 1.0]])
    """
    queries = rotary(x @ attention["query"], angles)
    keys = np.concatenate([past["keys"], rotary(x @ attention["key"], angles)])
    values = np.concatenate([past["values"], x @ attention["value"]])
    mask = causal_mask(len(x), len(past["keys"]))
    gathered = grouped_attention(queries, keys, values, 2 * angles.shape[1], mask)
    return gathered @ attention["output"], {"keys": keys, "values": values}


def llama_step(token_ids: list[int], model: Weights, cache: Cache) -> tuple[Array, Cache]:
    """Return the logits for T >= 1 new tokens, shape (T, V), and a new cache.

    `model` holds:

        "token_embeddings"   shape (V, d); tied to the head, as in GPT-2
        "blocks"             a list of one or more blocks, as in the figure
        "head_width"         w, in every block
        "rotary_base"        the base of the angles
        "final_norm"         the gain of the norm before the head

    A block holds "attention" and "mlp", and the gains of the norms before
    them, "attention_norm" and "mlp_norm". Every norm uses RMS_EPSILON.

    `cache` holds a past for each block, all for the same P >= 0 earlier tokens,
    and the new tokens stand at positions P, P + 1 and so on. The new cache is a
    list of each block's longer past. Leave `cache` unchanged.

    >>> same, gain = np.eye(2), np.ones(2)
    >>> block = dict(attention_norm=gain, mlp_norm=gain,
    ...     attention=dict(query=same, key=same, value=same, output=same),
    ...     mlp=dict(gate=same, expand=same, contract=same))
    >>> model = dict(token_embeddings=same, blocks=[block], head_width=2,
    ...     rotary_base=100.0, final_norm=gain)
    >>> logits, cache = llama_step([1], model, llama_cache(model))
    >>> logits, cache = llama_step([0], model, cache)
    >>> logits.round(3).tolist(), cache[0]["keys"].round(3).tolist()
    ([[1.375, 0.329]], [[0.0, 1.414], [0.764, 1.19]])
    """
    x = model["token_embeddings"][token_ids]
    start = len(cache[0]["keys"])
    angles = rotary_angles(start, len(x), model["head_width"], model["rotary_base"]).astype(x.dtype)
    new_cache = []
    for block, past in zip(model["blocks"], cache):
        normed = rms_norm(x, block["attention_norm"], RMS_EPSILON)
        gathered, longer = llama_attention(normed, block["attention"], angles, past)
        x = x + gathered
        x = x + gated_mlp(rms_norm(x, block["mlp_norm"], RMS_EPSILON), block["mlp"])
        new_cache.append(longer)
    return rms_norm(x, model["final_norm"], RMS_EPSILON) @ model["token_embeddings"].T, new_cache


def chat_prompt(messages: list[dict[str, str]]) -> str:
    """Return the document that the assistant's next reply will continue.

    There are one or more messages, each with a "role" ("system", "user" or
    "assistant") and a "content", which is any text and is kept exactly. Each
    becomes a turn: TURN_START and the role on one line, then the content,
    TURN_END and a NEWLINE. Unless the first message has the role "system", a
    system turn with the content DEFAULT_SYSTEM comes before them all.

    The document ends with the first line of an assistant's turn, NEWLINE
    included. Leave `messages` unchanged.

    >>> print(chat_prompt([{"role": "system", "content": "Be brief."},
    ...                    {"role": "user", "content": "Hi"}]) + "Hello")
    <|im_start|>system
    Be brief.<|im_end|>
    <|im_start|>user
    Hi<|im_end|>
    <|im_start|>assistant
    Hello
    """
    if messages[0]["role"] != "system":
        messages = [{"role": "system", "content": DEFAULT_SYSTEM}, *messages]
    turns = [f"{TURN_START}{one['role']}\n{one['content']}{TURN_END}\n" for one in messages]
    return "".join(turns) + f"{TURN_START}assistant\n"


def chat_reply(
    step: Step,
    token_ids: list[int],
    cache: Any,
    draws: list[float],
    end_token: int,
    temperature: float = 1.0,
    p: float | None = None,
) -> tuple[list[int], Any]:
    """Return the ids of a reply, and the cache with which the next turn begins.

    step(ids, cache) reads a list of one or more new ids. It returns their
    logits, of shape (T, V), and a new cache. Only `step` knows what is in a
    cache. `cache` has read the earlier turns, and `token_ids`, which is not
    empty, is the text since then.

    Each token of the reply is chosen from the logits after all that came
    before it, with the next number of `draws`, as `generate` of lesson 12
    would with this `temperature` and `p`. The reply ends when the draws run
    out (there may be none), or with its first `end_token`, which stays in it.

    The returned cache has read `token_ids` and the whole reply, its last token
    too. The checks have no step at which rounding or a tie decides. Leave the
    arguments unchanged.

    >>> step = toy_step([[0.0, 1.0, 9.0], [1.0, 9.0, 0.0], [9.0, 0.0, 1.0]])
    >>> chat_reply(step, [1], [], [0.5, 0.5, 0.5], end_token=0)
    ([1, 0], [1, 1, 0])
    >>> chat_reply(step, [1], [1, 1, 0], [0.5], end_token=0)
    ([2], [1, 1, 0, 1, 2])
    """
    logits, cache = step(token_ids, cache)

    def latest(_: list[int]) -> Array:
        return logits[-1:]

    reply = []
    for u in draws:
        token = generate(latest, [0], [u], 1, temperature=temperature, p=p)[-1]
        reply.append(token)
        logits, cache = step([token], cache)
        if token == end_token:
            break
    return reply, cache
