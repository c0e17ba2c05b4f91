import math
from functools import partial

import numpy as np
from common import NEAR_ZERO
from transformer_parts import FAR_BELOW, LAYERED, figures, matrix, small

from grader.kit import Built, Case, Edge, Exercise, Lesson
from solutions import ex21_chat as right
from solutions.ex10_softmax import softmax
from solutions.ex12_generation import apply_temperature, generate, top_p
from solutions.ex17_gpt2_forward import causal_mask, tanh_gelu

lesson = Lesson(
    "From GPT-2 to a chat model",
    answers=[
        "The key was turned for its own position, which never changes. Each new query is turned "
        "for its own, and the dot product sees only the difference between the two angles.",
        "It would go on with the document: a new line, the start of another turn, and then "
        "perhaps a question in your name. Only the loop keeps it to its own part.",
        "Not in general. It rules out an unlucky draw, but the likeliest token can be wrong too. "
        "The logits say what fits the texts that the model learnt from, and nothing checks them.",
    ],
    builds_on=["ex10_softmax", "ex12_generation", "ex16_fill_mask", "ex17_gpt2_forward"],
    provided=["llama_cache", "toy_step"],
    keeps_float32=True,
    afterword="You have written every step between a prompt and a reply. To train at a larger "
    "scale, learn PyTorch and read Andrej Karpathy's nanoGPT and nanochat. Stanford's course "
    "CS336, Language Modeling from Scratch, goes on to GPUs, data and scaling laws. To tune an "
    "assistant, read Sebastian Raschka's Build a Large Language Model (From Scratch) and Nathan "
    "Lambert's RLHF Book. To see what the weights have learnt, read A Mathematical Framework for "
    "Transformer Circuits, by Elhage and others. Jurafsky and Martin's Speech and Language "
    "Processing is the textbook for the whole field.",
)


def gain_of(rng, width):
    return (1 + small(rng, width)).round(1)


def norm_case(rng, size):
    width = 3 + size // 3
    return Case(
        small(rng, 2, width) + np.arange(width), gain_of(rng, width), rng.choice([0.5, 2.0])
    )


rms_norm = Exercise(
    "rms_norm",
    examples=[
        Case(matrix([1, 7]), matrix(1, 10), 75.0).gives([[0.1, 7.0]]),
        Case(matrix([1, 7], [-4, 4]), matrix(1, 1), 1e-5).gives(
            figures("0.200 1.400", "-1.000 1.000")
        ),
    ],
    fresh=norm_case,
    edges=[Edge("a row of zeros", [Case(matrix([0, 0]), matrix(1, 2), 1e-5).gives([[0.0, 0.0]])])],
    tolerance=NEAR_ZERO,
    hints=[
        "Which steps of your layer_norm are left, once nothing is subtracted and nothing added?",
        "Each row is divided by one number of its own. Read RMS backwards: square, mean, root.",
        "Look up axis=-1 and keepdims=True for mean. The divisors need the shape (T, 1).",
    ],
)


@rms_norm.mistake("mean-subtracted", "You centre the row, as layer norm does. RMSNorm only scales.")
def _(x, gain, epsilon):
    return right.rms_norm(x - x.mean(axis=-1, keepdims=True), gain, epsilon)


@rms_norm.mistake("sum-for-mean", "You add up the squares. The root is taken of their mean.")
def _(x, gain, epsilon):
    return x / np.sqrt((x * x).sum(axis=-1, keepdims=True) + epsilon) * gain


@rms_norm.mistake("epsilon-outside", "You add epsilon after the root. It belongs under the root.")
def _(x, gain, epsilon):
    return x / (np.sqrt((x * x).mean(axis=-1, keepdims=True)) + epsilon) * gain


@rms_norm.mistake("one-mean-for-all", "You take one mean over all of x. Each row has its own.")
def _(x, gain, epsilon):
    return x / np.sqrt((x * x).mean() + epsilon) * gain


def random_mlp(rng, width):
    gate, expand = small(rng, width, 3), small(rng, width, 3)
    return {"gate": gate, "expand": expand, "contract": small(rng, 3, width)}


def one_wide_mlp():
    return {"gate": matrix([1]), "expand": matrix([3]), "contract": matrix([10])}


def silu(z):
    return z * (1 + np.tanh(z / 2)) / 2


def mlp_by(hidden, x, mlp):
    return hidden(x @ mlp["gate"], x @ mlp["expand"]) @ mlp["contract"]


gated_mlp = Exercise(
    "gated_mlp",
    examples=[Case(matrix([1], [-1]), one_wide_mlp()).gives(figures("21.932", "8.068"))],
    fresh=lambda rng, size: Case(small(rng, 2, 2 + size // 3), random_mlp(rng, 2 + size // 3)),
    edges=[
        Edge(
            "a gate far from 0",
            [Case(matrix([1000], [-1000]), one_wide_mlp()).gives([[3e7], [0.0]])],
        )
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Two of the three matrices take x itself. Which of their results is bent?",
        "The gate scales each hidden number on its own, so that product is * and not @.",
        "np.exp(1000.0) is inf, with a warning, and dividing by inf gives the right 0. To avoid "
        "the warning, 1 / (1 + exp(-z)) equals (1 + tanh(z / 2)) / 2.",
        "The shapes are (T, d), then two arrays of (T, h), then one of (T, h), then (T, d).",
    ],
)
gated_mlp.mistake("wrong-half-bent", 'You bend the result of "expand". SiLU belongs on the gate.')(
    partial(mlp_by, lambda gate, expanded: gate * silu(expanded))
)
gated_mlp.mistake(
    "sigmoid-for-silu", "Your gate is 1 / (1 + exp(-z)). SiLU has z on top of that fraction."
)(partial(mlp_by, lambda gate, expanded: (1 + np.tanh(gate / 2)) / 2 * expanded))
gated_mlp.mistake("product-bent", "You bend the product. Bend the gate alone, and then multiply.")(
    partial(mlp_by, lambda gate, expanded: silu(gate * expanded))
)
gated_mlp.mistake("gelu-for-silu", "You bend with GELU. This model was trained with SiLU.")(
    partial(mlp_by, lambda gate, expanded: tanh_gelu(gate) * expanded)
)


@gated_mlp.mistake("input-added", "You add x, as feed_forward did. Here llama_step does that.")
def _(x, mlp):
    return x + right.gated_mlp(x, mlp)


def angles_case(rng, size):
    base = rng.choice([16.0, 100.0, 1e5])
    return Case(rng.randint(1, 9 * size), 2 + size // 4, 4 + 2 * (size // 3), base)


rotary_angles = Exercise(
    "rotary_angles",
    examples=[Case(7, 2, 4, 100.0).gives([[7.0, 0.7], [8.0, 0.8]])],
    fresh=angles_case,
    edges=[Edge("the first position and a single pair", [Case(0, 1, 2, 10.0).gives([[0.0]])])],
    tolerance=NEAR_ZERO,
    hints=[
        "Which part of formula (7) depends only on the row, and which only on the column?",
        "Make one array of positions and one of speeds. Every angle is one of each, multiplied.",
        "Look up np.arange and np.outer, or broadcast shape (length, 1) with (head_width // 2,).",
    ],
)


@rotary_angles.mistake("start-ignored", "Your positions begin at 0. They begin at `start`.")
def _(start, length, head_width, base):
    return right.rotary_angles(0, length, head_width, base)


@rotary_angles.mistake("exponent-halved", "Your exponent is i / w. It is 2 * i / w.")
def _(start, length, head_width, base):
    return right.rotary_angles(start, length, head_width, math.sqrt(base))


@rotary_angles.mistake(
    "later-pairs-faster", "You multiply by the power of the base. Divide: later pairs are slower."
)
def _(start, length, head_width, base):
    return right.rotary_angles(start, length, head_width, 1 / base)


def random_angles(rng, length, head_width):
    return (3 * small(rng, length, head_width // 2)).round(1)


def rotary_case(rng, size):
    length, head_width, heads = 2 + size // 6, 4 + 2 * (size % 3 == 0), 2 + size // 8
    x = small(rng, length, heads * head_width)
    return Case(x, random_angles(rng, length, head_width))


rotary = Exercise(
    "rotary",
    examples=[
        Case(matrix([1, 2, 3, 4]), matrix([math.pi / 2, 0])).gives([[-3.0, 2.0, 1.0, 4.0]]),
        Case(matrix([1, 2, 3, 4]), matrix([math.pi / 2])).gives([[-2.0, 1.0, -4.0, 3.0]]),
    ],
    fresh=rotary_case,
    tolerance=NEAR_ZERO,
    hints=[
        "Nobody tells you w or H. Which shape gives away w, and which then gives H?",
        "Solve it for one head first. Its left half holds every a and its right half every b, so "
        "formulas (5) and (6) work on whole arrays.",
        "For all heads at once, reshape x so that the heads have an axis of their own. Look up "
        "np.newaxis, and np.concatenate with axis=-1.",
        "x becomes (T, H, w), a and b are (T, H, w / 2), and the cosines and sines need the shape "
        "(T, 1, w / 2). Join the new halves, and reshape to that of x.",
    ],
)


def turned(a, b, angles):
    return a * np.cos(angles) - b * np.sin(angles), a * np.sin(angles) + b * np.cos(angles)


@rotary.mistake(
    "neighbours-paired",
    "You pair entries 0 and 1, 2 and 3, as some models do. SmolLM2 pairs each entry of a head's "
    "first half with the same entry of its second half.",
)
def _(x, angles):
    pairs = x.reshape(len(x), -1, angles.shape[1], 2)
    return np.stack(turned(pairs[..., 0], pairs[..., 1], angles[:, None]), -1).reshape(x.shape)


@rotary.mistake("row-halved", "You cut the whole row in halves. Each head is cut on its own.")
def _(x, angles):
    return right.rotary(x, np.tile(angles, x.shape[1] // angles.shape[1] // 2))


@rotary.mistake("turned-backwards", "You turn the other way. The minus sign belongs in new_a.")
def _(x, angles):
    return right.rotary(x, -angles)


@rotary.mistake(
    "new-a-reused",
    "You compute new_b from new_a. Both formulas need the old a, and a slice is a view: it "
    "changes when you write to its array.",
)
def _(x, angles):
    a, b = np.split(x.reshape(len(x), -1, 2 * angles.shape[1]), 2, axis=-1)
    a, _ = turned(a, b, angles[:, None])
    return np.concatenate([a, turned(a, b, angles[:, None])[1]], axis=-1).reshape(x.shape)


def grouped_case(rng, size, groups=2, sharing=None):
    sharing, head_width = sharing or 2 + size % 2 * (size > 1), 2 + size // 7
    length, earlier = 2, 1 + size // 5
    queries = small(rng, length, groups * sharing * head_width)
    keys, values = (small(rng, earlier + length, groups * head_width) for _ in range(2))
    mask = np.ones((length, earlier + length), dtype=bool)
    mask[rng.randrange(length), rng.randrange(earlier + length)] = False
    return Case(queries, keys, values, head_width, mask)


grouped_attention = Exercise(
    "grouped_attention",
    examples=[
        Case(
            matrix([0, 1, 0, 1]),
            matrix([1, 0], [0, 1]),
            matrix([1, 10], [0, 0]),
            1,
            np.array([[True, True]]),
        ).gives(figures("0.500 0.731 5.000 2.689"))
    ],
    fresh=grouped_case,
    edges=[
        Edge(
            "one shared head, or no sharing",
            [],
            lambda rng, size: grouped_case(rng, 1, *((1, 3) if size % 2 else (3, 1))),
        ),
        Edge(
            FAR_BELOW,
            [
                Case(
                    matrix([1]), matrix([-5e5], [1]), matrix([3], [7]), 1, np.array([[True, False]])
                ).gives([[3.0]])
            ],
        ),
    ],
    tolerance=LAYERED,
    hints=[
        "What would the keys and values have to look like for attention_weights and mix_values of "
        "lesson 16 to do all the work?",
        "Give each query head a copy of the head that it shares. Whole heads are copied, and the "
        "copies stand next to each other: 0 0 1 1.",
        "Compare np.repeat with np.tile, and see what the axis of np.repeat does.",
        "Reshape (S, G * w) to (S, G, w), repeat to (S, H, w), and reshape to (S, H * w).",
    ],
)


def shared_by(spread, queries, keys, values, head_width, mask):
    copies = queries.shape[1] // keys.shape[1]
    keys, values = (spread(rows, copies, axis=1) for rows in (keys, values))
    return right.grouped_attention(queries, keys, values, head_width, mask)


grouped_attention.mistake(
    "heads-take-turns",
    "Your query heads use the shared heads in the order 0 1 0 1, as np.tile gives. Neighbours "
    "share: 0 0 1 1.",
)(partial(shared_by, lambda rows, copies, axis: np.concatenate([rows] * copies, axis)))
grouped_attention.mistake(
    "columns-repeated",
    "You repeat each column, which mixes up the numbers inside a head. Give the heads an axis of "
    "their own, and repeat along that.",
)(partial(shared_by, np.repeat))


@grouped_attention.mistake("mask-ignored", "You leave out the mask, so a query sees every key.")
def _(queries, keys, values, head_width, mask):
    return right.grouped_attention(queries, keys, values, head_width, np.ones_like(mask))


@grouped_attention.mistake("unscaled", "Your scores are not divided by the root of head_width.")
def _(queries, keys, values, head_width, mask):
    return right.grouped_attention(queries * math.sqrt(head_width), keys, values, head_width, mask)


def past_of(keys, values):
    return {"keys": keys, "values": values}


def plain_attention():
    return {name: np.eye(2) for name in ("query", "key", "value", "output")}


def widths(size):
    """Of a row, of its keys and of a head."""
    return {3: (8, 4, 4), 5: (8, 4, 2), 9: (6, 2, 2)}.get(size, (4, 2, 2))


def random_attention(rng, width, shared):
    columns = {"query": width, "key": shared, "value": shared, "output": width}
    return {name: small(rng, width, count) for name, count in columns.items()}


def attention_case(rng, size, earlier):
    width, shared, head_width = widths(size)
    length = 1 if size == 4 else 2 + size // 8
    return Case(
        small(rng, length, width),
        random_attention(rng, width, shared),
        random_angles(rng, length, head_width),
        past_of(small(rng, earlier, shared), small(rng, earlier, shared)),
    )


llama_attention = Exercise(
    "llama_attention",
    examples=[
        # The query and the new key both become [0, 1], like the old key, so the weights are even.
        Case(
            matrix([1, 0]),
            plain_attention(),
            matrix([math.pi / 2]),
            past_of(matrix([0, 1]), matrix([5, 8])),
        ).gives(([[3.0, 4.0]], past_of([[0.0, 1.0], [0.0, 1.0]], [[5.0, 8.0], [1.0, 0.0]])))
    ],
    fresh=lambda rng, size: attention_case(rng, size, rng.randint(1, 3)),
    edges=[Edge("no earlier tokens", [], partial(attention_case, earlier=0))],
    tolerance=LAYERED,
    hints=[
        "Start from your cached_attention. Of queries, keys and values, which are turned, and "
        "which rows have been turned already?",
        "Turn the new keys before they join the old ones. `angles` has rows for the new ones only.",
        "causal_mask takes the number of earlier tokens, and angles.shape gives away w.",
        "Three products, two turns, two joins, grouped_attention, and the output matrix last.",
    ],
)


def attention_by(x, attention, angles, past, turn=("query", "key"), masked=True):
    new = {name: x @ attention[name] for name in ("query", "key", "value")}
    new |= {name: right.rotary(new[name], angles) for name in turn}
    keys, values = np.vstack([past["keys"], new["key"]]), np.vstack([past["values"], new["value"]])
    mask = causal_mask(len(x), len(past["keys"])) | (not masked)
    gathered = right.grouped_attention(new["query"], keys, values, 2 * angles.shape[1], mask)
    return gathered @ attention["output"], past_of(keys, values)


llama_attention.mistake("values-turned", "You turn the values too. Only queries and keys turn.")(
    partial(attention_by, turn=("query", "key", "value"))
)
llama_attention.mistake(
    "queries-not-turned", "You turn only the keys. A score shows a distance only if both turn."
)(partial(attention_by, turn=("key",)))
llama_attention.mistake(
    "no-mask", "Your new rows see the new rows after them. They need the mask of lesson 17."
)(partial(attention_by, masked=False))


@llama_attention.mistake(
    "keys-stored-unturned",
    "The result is right, but you store the new keys as they were before the turn. The next call "
    "will take them as turned.",
)
def _(x, attention, angles, past):
    result, _ = right.llama_attention(x, attention, angles, past)
    return result, attention_by(x, attention, angles, past, turn=())[1]


@llama_attention.mistake(
    "past-changed",
    "The result is right, but you stored the longer arrays in the caller's dict. Return a new one.",
)
def _(x, attention, angles, past):
    result, longer = right.llama_attention(x, attention, angles, past)
    past.update(longer)
    return result, past


def llama_of(embeddings, blocks, head_width, base, gain):
    return {
        "token_embeddings": embeddings,
        "blocks": blocks,
        "head_width": head_width,
        "rotary_base": base,
        "final_norm": gain(),
    }


def block_of(attention, mlp, gain):
    return {"attention_norm": gain(), "attention": attention, "mlp_norm": gain(), "mlp": mlp}


def plain_step():
    gain, mlp = partial(np.ones, 2), {name: np.eye(2) for name in ("gate", "expand", "contract")}
    model = llama_of(np.eye(2), [block_of(plain_attention(), mlp, gain)], 2, 100.0, gain)
    first, both = matrix([0, 1.414]), figures("0.000 1.414", "0.764 1.190")
    return [
        Case([0], model, [past_of(first, first)]).gives(
            (figures("1.375 0.329"), [past_of(both, figures("0.000 1.414", "1.414 0.000"))])
        )
    ]


def step_case(rng, size, earlier):
    width, shared, head_width = widths(size)
    gain = partial(gain_of, rng, width)
    blocks = [
        block_of(random_attention(rng, width, shared), random_mlp(rng, width), gain)
        for _ in range(2 if size in (2, 7, 10) else 1)
    ]
    model = llama_of(small(rng, 5, width), blocks, head_width, rng.choice([9.0, 100.0]), gain)
    cache = [past_of(small(rng, earlier, shared), small(rng, earlier, shared)) for _ in blocks]
    return Case(rng.sample(range(5), 1 if size == 4 else 2 + size // 8), model, cache)


llama_step = Exercise(
    "llama_step",
    examples=plain_step,
    fresh=lambda rng, size: step_case(rng, size, rng.randint(1, 3)),
    edges=[Edge("an empty cache", [], partial(step_case, earlier=0))],
    tolerance=LAYERED,
    hints=[
        "Start from your gpt2_step. With no position embeddings, where do positions come in?",
        "The same angles serve every block. They start at the number of rows in any past.",
        "rotary_angles gives float64. Look up astype, so that float32 weights stay quick.",
        "Look up the tokens' rows. In each block: norm, attention, add; norm, MLP, add. Then the "
        "final norm, and a product with the transposed embeddings.",
    ],
)


def step_by(token_ids, model, cache, restart=False, add_mlp=True, mlp_gain="mlp_norm", last=True):
    x, start = model["token_embeddings"][token_ids], 0 if restart else len(cache[0]["keys"])
    angles = right.rotary_angles(start, len(x), model["head_width"], model["rotary_base"])
    norm, pasts = partial(right.rms_norm, epsilon=right.RMS_EPSILON), []
    for block, past in zip(model["blocks"], cache):
        result = right.llama_attention(
            norm(x, block["attention_norm"]), block["attention"], angles, past
        )
        x, pasts = x + result[0], [*pasts, result[1]]
        x = add_mlp * x + right.gated_mlp(norm(x, block[mlp_gain]), block["mlp"])
    return (norm(x, model["final_norm"]) if last else x) @ model["token_embeddings"].T, pasts


llama_step.mistake(
    "positions-restart", "Your angles start at position 0. The new tokens follow the cached ones."
)(partial(step_by, restart=True))
llama_step.mistake(
    "mlp-not-added", "The MLP's result replaces your x. Unlike feed_forward, it has not added x."
)(partial(step_by, add_mlp=False))
llama_step.mistake(
    "one-gain-for-both", 'You use "attention_norm" twice. The norm before the MLP is "mlp_norm".'
)(partial(step_by, mlp_gain="attention_norm"))
llama_step.mistake("no-final-norm", "You leave out the final norm, before the head.")(
    partial(step_by, last=False)
)


@llama_step.mistake(
    "old-cache-returned",
    "The logits are right, but your cache lacks the new tokens. Collect each block's longer past.",
)
def _(token_ids, model, cache):
    return right.llama_step(token_ids, model, cache)[0], cache


def said(role, content):
    return {"role": role, "content": content}


def conversation(rng, size, first=(), words=("Hi", "Why?", "Yes.", "2 + 2", "caf\xe9", "No")):
    roles = [*first, *["user", "assistant"] * (size // 3), "user"]
    return Case([said(role, " ".join(rng.sample(words, 1 + size % 2))) for role in roles])


chat_prompt = Exercise(
    "chat_prompt",
    examples=[
        Case([said("user", "What is the capital of France?")]).gives(
            "<|im_start|>system\nYou are a helpful AI assistant named SmolLM, trained by Hugging "
            "Face<|im_end|>\n<|im_start|>user\nWhat is the capital of France?<|im_end|>\n"
            "<|im_start|>assistant\n"
        )
    ],
    fresh=conversation,
    edges=[
        Edge(
            "a system message",
            [Case([said("user", "Hi"), said("system", "Be brief."), said("assistant", "Hi")])],
            partial(conversation, first=["system"]),
        ),
        Edge(
            "content that is empty, or has spaces or lines",
            [Case([said("user", " a\n{b}\n")]), Case([said("system", ""), said("user", "")])],
        ),
    ],
    hints=[
        "Where exactly does a line end in the example, and where does none?",
        "Settle the list of messages first. Then every one of them is written in the same way.",
        'Look up "".join. And [first] + messages makes a new list, where insert changes the old.',
    ],
)


@chat_prompt.mistake(
    "no-open-turn",
    "You stop after the last message. Open the assistant's turn, so that it replies.",
)
def _(messages):
    return right.chat_prompt(messages).removesuffix(f"{right.TURN_START}assistant\n")


@chat_prompt.mistake("last-newline-missing", 'A NEWLINE must follow the last "assistant" too.')
def _(messages):
    return right.chat_prompt(messages)[:-1]


@chat_prompt.mistake("turns-run-together", "Your turns lack the NEWLINE after TURN_END.")
def _(messages):
    return right.chat_prompt(messages).replace(f"{right.TURN_END}\n", right.TURN_END)


@chat_prompt.mistake(
    "default-always-added", "You add the default system turn even if the messages begin with one."
)
def _(messages):
    return right.chat_prompt([said("system", right.DEFAULT_SYSTEM), *messages])


@chat_prompt.mistake(
    "messages-changed", "The text is right, but you put the default message in the caller's list."
)
def _(messages):
    if messages[0]["role"] != "system":
        messages.insert(0, said("system", right.DEFAULT_SYSTEM))
    return right.chat_prompt(messages)


def is_clear(row, u, temperature=1.0, p=None):
    """Whether this choice is far from every boundary."""
    logits = apply_temperature(np.array(row), temperature)
    if p and np.abs(np.sort(softmax(logits))[::-1].cumsum() - p).min() < 1e-4:
        return False
    return np.abs(softmax(top_p(logits, p) if p else logits).cumsum() - u).min() > 1e-4


def reply_case(rng, size, ended=False, **settings):
    """A reply that is changed by the cache, by the ids after it and by each setting."""
    while True:
        table = [[tenths / 10 for tenths in rng.sample(range(20), 4)] for _ in range(4)]
        ids, cache = rng.sample(range(4), 2), rng.choices(range(4), k=1 + size // 4)
        draws, end = [rng.randint(1, 99) / 100 for _ in range(3 + size // 6)], rng.randrange(4)
        run = partial(right.chat_reply, right.toy_step(table), ids, draws=draws, end_token=end)
        reply, read = run(cache, **settings)
        if not (1 < len(reply) < len(draws) if ended else end not in reply) or sum(cache) % 4 == 0:
            continue
        rows = [table[sum(read[:-left]) % 4] for left in range(len(reply), 0, -1)]
        others = ({name: settings[name] for name in settings if name != out} for out in settings)
        if all(is_clear(row, u, **settings) for row, u in zip(rows, draws)) and all(
            run(cache, **other)[0] != reply for other in others
        ):
            return Case(Built("toy_step", table), ids, cache, draws, end, **settings)


STEP = Built("toy_step", [[0.0, 1.0, 9.0], [1.0, 9.0, 0.0], [9.0, 0.0, 1.0]])

chat_reply = Exercise(
    "chat_reply",
    examples=[Case(STEP, [1], [1, 1, 0], [0.5], 0).gives(([2], [1, 1, 0, 1, 2]))],
    fresh=reply_case,
    edges=[
        Edge(
            "the end token",
            [
                Case(STEP, [1], [], [0.5, 0.5, 0.5], 0).gives(([1, 0], [1, 1, 0])),
                Case(STEP, [1, 0], [], [0.5, 0.5, 0.5], 0).gives(([1, 0], [1, 0, 1, 0])),
                Case(STEP, [2], [], [0.5, 0.5], 0).gives(([0], [2, 0])),
            ],
            partial(reply_case, ended=True),
        ),
        Edge(
            "a temperature and top-p",
            [
                Case(STEP, [1], [], [1e-5], 2, temperature=0.0).gives(([1], [1, 1])),
                Case(STEP, [1], [], [1e-5], 2, p=0.9).gives(([1], [1, 1])),
            ],
            partial(reply_case, temperature=0.5, p=0.7),
        ),
        Edge("no draws", [Case(STEP, [1], [2], [], 0).gives(([], [2, 1]))]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Which ids has the cache not read when you begin? And after you have chosen a token?",
        "Read token_ids once. From then on, give step only the token just chosen, and do so before "
        "you ask whether it ends the reply.",
        "Your generate can choose one token: give it one draw, a prompt of one id, and as its "
        "model a function that returns the last row that you already have, in shape (1, V).",
        "Step. Then for each draw: choose, append, step, and stop if that was the end token.",
    ],
)


@chat_reply.mistake(
    "last-token-unread",
    "The reply is right, but the cache has not read its last token, so the next turn misses it.",
)
def _(step, token_ids, cache, *args, **settings):
    reply, _ = right.chat_reply(step, token_ids, cache, *args, **settings)
    return reply, step(token_ids + reply[:-1], cache)[1]


@chat_reply.mistake("prompt-in-reply", "Your reply begins with token_ids. Return only the new ids.")
def _(step, token_ids, *args, **settings):
    reply, cache = right.chat_reply(step, token_ids, *args, **settings)
    return token_ids + reply, cache


@chat_reply.mistake("end-ignored", "You go on after the end token. It ends the reply.")
def _(step, token_ids, cache, draws, end_token, **settings):
    return right.chat_reply(step, token_ids, cache, draws, -1, **settings)


@chat_reply.mistake("settings-ignored", "Your choice uses neither the temperature nor p.")
def _(*args, **settings):
    return right.chat_reply(*args)


@chat_reply.mistake(
    "text-read-again",
    "You give step the whole text each time, with a cache that has read it already. Give it only "
    "the new token.",
)
def _(step, token_ids, cache, draws, end_token, **settings):
    caches = [cache]

    def model(ids):
        logits, caches[0] = step(ids, caches[0])
        return logits

    text = generate(model, token_ids, draws, len(draws), end_token, **settings)
    model(text)
    return text[len(token_ids) :], caches[0]
