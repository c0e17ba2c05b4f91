import math

import numpy as np
import transformer_parts as parts
from common import NEAR_ZERO
from masking import add_mask_mistakes, attend_by
from transformer_parts import FAR_BELOW, LAYERED, dimensions, figures, matrix, norm_of, small

from grader.kit import Case, Edge, Exercise, Lesson
from solutions import ex16_fill_mask as bert
from solutions import ex17_gpt2_forward as right
from solutions.ex10_softmax import softmax

lesson = Lesson(
    "GPT-2, from tokens to logits",
    answers=[
        "A query serves only its own row, and that row is finished. Every later token compares "
        "its own query with the old keys and mixes the old values, so those are needed again.",
        "No. In BERT the earlier rows attend to the new token too, so they all change in the "
        "first block, and with them the keys and values of every later block.",
    ],
    builds_on=["ex10_softmax", "ex16_fill_mask"],
    provided=["empty_cache"],
    keeps_float32=True,
)

causal_mask = Exercise(
    "causal_mask",
    examples=[
        Case(2).gives([[True, False], [True, True]]),
        Case(3).gives([[True, False, False], [True, True, False], [True, True, True]]),
    ],
    fresh=lambda rng, size: Case(size + rng.randint(1, 3)),
    edges=[
        Edge(
            "earlier tokens",
            [
                Case(2, earlier=1).gives([[True, True, False], [True, True, True]]),
                Case(1, 2).gives([[True, True, True]]),
            ],
            lambda rng, size: Case(1 + size, rng.randint(1, 5)),
        ),
        Edge("a single token", [Case(1).gives([[True]])]),
    ],
    hints=[
        "Number all the tokens from 0. Which number does the token of row t have, and which "
        "columns may it see?",
        "Comparing a row of numbers with a column of numbers gives a whole table of booleans. "
        "Floats such as 1.0 and 0.0 are no substitute: numpy cannot negate them with ~.",
        "np.arange makes the numbers, and indexing with [:, np.newaxis] turns them into a column.",
        "The keys' positions have the shape (earlier + length,), and the queries' (length, 1). "
        "The queries' begin at `earlier`.",
    ],
)


@causal_mask.mistake(
    "mask-reversed",
    "You mark what is hidden. Here True means that the row's token may see the column's.",
)
def _(length, earlier=0):
    return ~right.causal_mask(length, earlier)


@causal_mask.mistake(
    "numbers-for-booleans",
    "The pattern is right, but it is made of ones and zeros. A mask holds booleans: numpy can "
    "neither negate numbers with ~ nor pick entries with them.",
)
def _(length, earlier=0):
    return np.tri(length, earlier + length, earlier)


@causal_mask.mistake(
    "looks-ahead",
    "Each token sees itself and those after it. Rows are queries and columns are keys, so the "
    "True entries lie on and below the diagonal.",
)
def _(length, earlier=0):
    return np.triu(np.ones((length, earlier + length), dtype=bool), earlier)


@causal_mask.mistake(
    "cannot-see-itself",
    "You hide each token from itself, so the first sees nothing. Row t predicts the token after "
    "t, and may use token t.",
)
def _(length, earlier=0):
    return np.tri(length, earlier + length, earlier - 1, dtype=bool)


@causal_mask.mistake(
    "diagonal-not-moved",
    "Your first row sees only the first column, however many tokens came earlier. The new tokens "
    "stand after those, and see them all.",
)
def _(length, earlier=0):
    return np.tri(length, earlier + length, dtype=bool)


tanh_gelu = Exercise(
    "tanh_gelu",
    examples=[
        Case(matrix(-1, 0, 2)).gives(*figures("-0.1588 0.0000 1.9546")),
        Case(matrix([1], [-3])).gives(figures("0.8412", "-0.0036")),
    ],
    fresh=parts.gelu_case,
    edges=[
        Edge(
            "entries far from 0",
            [Case(matrix(-1000, 1000)).gives([0.0, 1000.0]), Case(matrix(-5, -4.5, 4.5, 5))],
        )
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "What should come out for a large x, and for a very negative one? Use that to test "
        "yourself.",
        "np.tanh takes a whole array, and does not overflow as a formula with exp would. Take the "
        "constant from math.sqrt and math.pi. For speed, cube by multiplying.",
        "At x = 1, tanh should be given 0.8336. Check that the root multiplies both terms.",
    ],
)


@tanh_gelu.mistake(
    "exact-form",
    "You use the exact GELU of lesson 16. It is close, but GPT-2 was trained with the "
    "approximation by tanh.",
)
def _(x):
    return bert.gelu(x)


@tanh_gelu.mistake(
    "root-on-one-term", "Your sqrt(2 / pi) multiplies only x. It multiplies the cubic term too."
)
def _(x):
    return x * (1 + np.tanh(math.sqrt(2 / math.pi) * x + 0.044715 * x**3)) / 2


@tanh_gelu.mistake("root-missing", "You multiply by 2 / pi, where its square root is needed.")
def _(x):
    return x * (1 + np.tanh(2 / math.pi * (x + 0.044715 * x**3))) / 2


def rows_and_feed_forward(rng, size):
    length, width, _ = dimensions(size)
    return Case(small(rng, length, width), parts.random_feed_forward(rng, width))


def correction(x, block, bend=right.tanh_gelu, epsilon=right.GPT2_EPSILON):
    normed = bert.layer_norm(x, block["feed_forward_norm"], epsilon)
    return bert.linear(bend(bert.linear(normed, block["expand"])), block["contract"])


# A norm turns [1, 3] into [-1, 1], which GELU turns into [-0.159, 0.841].
feed_forward = Exercise(
    "feed_forward",
    examples=[
        Case(matrix([1, 3]), parts.plain_feed_forward()).gives(figures("0.841 3.841")),
        Case(matrix([1, 3], [20, 10]), parts.plain_feed_forward()).gives(
            figures("0.841 3.841", "20.841 9.841")
        ),
    ],
    fresh=rows_and_feed_forward,
    tolerance=LAYERED,
    hints=[
        "In the lesson's figure, which rows reach the second sum: the normalised ones, or those "
        "that came in?",
        "Read formula (4) from the inside out: the norm, a layer, GELU, a layer. You have "
        "layer_norm and linear from lesson 16.",
        "Keep the normalised rows under a name of their own. The sum needs x as it came in, and "
        "+= would change the caller's array.",
    ],
)


@feed_forward.mistake(
    "exact-gelu", "You use the GELU of lesson 16. GPT-2 needs the approximation by tanh."
)
def _(x, block):
    return x + correction(x, block, bend=bert.gelu)


@feed_forward.mistake(
    "other-epsilon", "Your norm uses BERT's epsilon. GPT-2 uses GPT2_EPSILON, which is 1e-5."
)
def _(x, block):
    return x + correction(x, block, epsilon=bert.BERT_EPSILON)


@feed_forward.mistake(
    "input-not-added", "You return only the correction. The result is x plus that correction."
)
def _(x, block):
    return correction(x, block)


@feed_forward.mistake(
    "normalised-input-added",
    "You add the correction to the normalised rows. Those only feed the layers; the sum uses x "
    "as it came in.",
)
def _(x, block):
    normed = bert.layer_norm(x, block["feed_forward_norm"], right.GPT2_EPSILON)
    return normed + correction(x, block)


@feed_forward.mistake(
    "added-in-place",
    "The result is right, but you added the correction inside the caller's array. An operator "
    "such as += changes an array in place; make a new one.",
)
def _(x, block):
    x += correction(x, block)
    return x


def pre_norm_block(x, block, heads, mask, add_to_normed=False):
    """GPT-2's block, with the choices that can go wrong."""
    normed = bert.layer_norm(x, block["attention_norm"], right.GPT2_EPSILON)
    gathered = bert.self_attention(normed, block["attention"], heads, mask)
    return right.feed_forward((normed if add_to_normed else x) + gathered, block)


decoder_block = Exercise(
    "decoder_block",
    examples=[
        Case(matrix([1, 3]), parts.plain_block(), 1).gives(figures("-0.159 4.841")),
        # The second row has the scores -1.414 and 1.414, and so gathers [0.888, -0.888].
        Case(matrix([1, 3], [3, 1]), parts.plain_block(), 1).gives(
            figures("-0.159 4.841", "4.730 -0.047")
        ),
    ],
    fresh=parts.block_case,
    edges=[Edge(FAR_BELOW, [Case(matrix([1, 3], [3, 1]), parts.self_avoiding_block(), 1)])],
    tolerance=LAYERED,
    hints=[
        "Which part of the lesson's figure does your feed_forward cover, and what is left?",
        "The attention is self_attention from lesson 16. It is given the normalised rows, and a "
        "causal mask of shape (T, T).",
        "Add its result to x as it came in, and hand that on. Your feed_forward already "
        "normalises its input and adds to it, so only the first half needs a sum here.",
    ],
)


@decoder_block.mistake(
    "no-mask",
    "Your rows attend to later rows too, as in BERT. GPT-2 would then see the token that it is "
    "meant to predict.",
)
def _(x, block, heads):
    return pre_norm_block(x, block, heads, None)


@decoder_block.mistake(
    "looks-ahead",
    "Your mask is transposed: each row attends to itself and the rows after it. It may see only "
    "itself and those before.",
)
def _(x, block, heads):
    return pre_norm_block(x, block, heads, right.causal_mask(len(x)).T)


@decoder_block.mistake(
    "normalised-input-added",
    "You add the attention's result to the normalised rows. Those only feed the attention; the "
    "sum uses x as it came in.",
)
def _(x, block, heads):
    return pre_norm_block(x, block, heads, right.causal_mask(len(x)), add_to_normed=True)


@decoder_block.mistake(
    "post-norm",
    "You normalise after adding the attention's result, as BERT does. GPT-2 normalises what goes "
    "into the attention, and leaves the sum alone.",
)
def _(x, block, heads):
    x = x + bert.self_attention(x, block["attention"], heads, right.causal_mask(len(x)))
    return right.feed_forward(
        bert.layer_norm(x, block["attention_norm"], right.GPT2_EPSILON), block
    )


@decoder_block.mistake(
    "input-added-twice",
    "You add x to the result of feed_forward, which has already added it.",
)
def _(x, block, heads):
    normed = bert.layer_norm(x, block["attention_norm"], right.GPT2_EPSILON)
    x = x + bert.self_attention(normed, block["attention"], heads, right.causal_mask(len(x)))
    return x + right.feed_forward(x, block)


def block_by(weigh, x, block, heads):
    normed = bert.layer_norm(x, block["attention_norm"], right.GPT2_EPSILON)
    gathered = attend_by(weigh, normed, block["attention"], heads, right.causal_mask(len(x)))
    return right.feed_forward(x + gathered, block)


add_mask_mistakes(decoder_block, block_by)


def last_layers(norm, token_embeddings):
    return {"final_norm": norm, "token_embeddings": token_embeddings}


def rows_and_last_layers(rng, size):
    length, width, _ = dimensions(size)
    model = last_layers(parts.random_norm(rng, width), small(rng, width + 1, width))
    return Case(small(rng, length, width), model)


tied_logits = Exercise(
    "tied_logits",
    examples=[
        Case(matrix([1, 3]), last_layers(parts.plain_norm(), matrix([1, 0], [1, 3]))).gives(
            figures("-1.000 2.000")
        ),
        Case(matrix([1, 3], [4, 0]), last_layers(norm_of([2, 1], [0, 1]), matrix([1, 5]))).gives(
            figures("8.000", "2.000")
        ),
    ],
    fresh=rows_and_last_layers,
    tolerance=LAYERED,
    hints=[
        "In the example the norm gives [-1, 1]. How does the second token get the logit 2?",
        "This is the masked-word head without its layer, its GELU and its bias: layer_norm, and "
        "one matrix product.",
        "Rows of shape (T, d) need a matrix of shape (d, V). Transposing with .T copies nothing, "
        "which matters when it holds 38 million numbers.",
    ],
)


@tied_logits.mistake(
    "no-final-norm",
    "You use the rows as the last block left them. A pre-norm block does not normalise its "
    "result, so the final norm must.",
)
def _(x, model):
    return x @ model["token_embeddings"].T


@tied_logits.mistake(
    "embeddings-not-transposed",
    "You multiply by the embeddings as they are stored, which fits only if V equals d. Each "
    "token has a row there, and the product needs it as a column.",
)
def _(x, model):
    return bert.layer_norm(x, model["final_norm"], right.GPT2_EPSILON) @ model["token_embeddings"]


@tied_logits.mistake(
    "softmax-applied",
    "You return probabilities. The model returns logits; softmax belongs to the loop around it.",
)
def _(x, model):
    return softmax(right.tied_logits(x, model))


def plain_gpt2():
    return parts.plain_model(final_norm=parts.plain_norm())


def self_avoiding_gpt2():
    return plain_gpt2() | {"blocks": [parts.self_avoiding_block()]}


def random_gpt2(rng, size, positions):
    _, width, _ = dimensions(size)
    return parts.random_model(rng, size, positions) | {"final_norm": parts.random_norm(rng, width)}


def text_and_gpt2(rng, size):
    length, _, _ = dimensions(size)
    model = random_gpt2(rng, size, length + 1)
    return Case(parts.distinct_ids(rng, model, length), model)


gpt2_forward = Exercise(
    "gpt2_forward",
    examples=[
        Case([1], plain_gpt2()).gives(figures("-1.000 1.000")),
        Case([1, 0], plain_gpt2()).gives(figures("-1.000 1.000", "1.000 -1.000")),
    ],
    fresh=text_and_gpt2,
    edges=[Edge(FAR_BELOW, [Case([1, 0], self_avoiding_gpt2())])],
    tolerance=LAYERED,
    hints=[
        "Set the lesson's figure of GPT-2 beside your bert_logits. Which steps are gone?",
        "GPT-2 has no segment embedding and no norm before its first block. You need "
        "embed_tokens, decoder_block and tied_logits, which has the final norm in it.",
        "Keep one x of shape (T, d), and let a loop over the blocks replace it each time. Keep "
        "every row to the end.",
    ],
)


@gpt2_forward.mistake(
    "no-positions",
    "You start from the token embeddings alone. Each row also needs its position's embedding.",
)
def _(token_ids, model):
    return right.gpt2_forward(
        token_ids, model | {"position_embeddings": 0 * model["position_embeddings"]}
    )


@gpt2_forward.mistake(
    "blocks-not-chained",
    "Only your last block has any effect. Each block takes the result of the one before it, not "
    "the embeddings.",
)
def _(token_ids, model):
    return right.gpt2_forward(token_ids, model | {"blocks": model["blocks"][-1:]})


@gpt2_forward.mistake(
    "last-row-only",
    "You return only the last row. Generation needs no more, but a loss needs a row for every "
    "position.",
)
def _(token_ids, model):
    return right.gpt2_forward(token_ids, model)[-1]


@gpt2_forward.mistake(
    "final-norm-twice", "You apply the final norm and then call tied_logits, which applies it too."
)
def _(token_ids, model):
    x = bert.embed_tokens(token_ids, model)
    for block in model["blocks"]:
        x = right.decoder_block(x, block, model["heads"])
    return right.tied_logits(bert.layer_norm(x, model["final_norm"], right.GPT2_EPSILON), model)


def past_of(keys, values):
    return {"keys": keys, "values": values}


def new_rows_and_past(rng, size, earlier):
    length, width, heads = dimensions(size)
    past = past_of(small(rng, earlier, width), small(rng, earlier, width))
    return Case(small(rng, length, width), parts.random_attention(rng, width), heads, past)


def attend(x, attention, heads, past, mask):
    """The result for the new rows, given a past that already includes them."""
    return attend_by(bert.attention_weights, x, attention, heads, mask, past)


cached_attention = Exercise(
    "cached_attention",
    examples=[
        Case(matrix([1]), parts.plain_attention(1), 1, past_of(matrix([1]), matrix([5]))).gives(
            ([[3.0]], past_of([[1.0], [1.0]], [[5.0], [1.0]]))
        ),
        # Queries of 0 attend evenly to all that they may see.
        Case(
            matrix([0], [0]), parts.plain_attention(1), 1, past_of(matrix([1]), matrix([6]))
        ).gives(([[3.0], [2.0]], past_of([[1.0], [0.0], [0.0]], [[6.0], [0.0], [0.0]]))),
    ],
    fresh=lambda rng, size: new_rows_and_past(rng, size, rng.randint(1, 3)),
    edges=[
        Edge(
            "no earlier tokens",
            [
                Case(
                    matrix([2]),
                    parts.plain_attention(1),
                    1,
                    past_of(np.zeros((0, 1)), np.zeros((0, 1))),
                ).gives(([[2.0]], past_of([[2.0]], [[2.0]])))
            ],
            lambda rng, size: new_rows_and_past(rng, size, 0),
        ),
        Edge(
            FAR_BELOW,
            [
                Case(
                    matrix([1], [0]),
                    parts.self_avoiding_attention(1),
                    1,
                    past_of(matrix([-5e5]), matrix([5])),
                )
            ],
        ),
    ],
    tolerance=LAYERED,
    hints=[
        "Start from your self_attention. Of the queries, keys and values, which need rows for the "
        "earlier tokens?",
        "The queries come from the new rows only; the keys and values are the old ones followed "
        "by the new. The old ones have been through their layers already.",
        "np.concatenate joins them, even when the past has no rows. Several new rows still must "
        "not see ahead among themselves: your causal_mask takes the number of earlier tokens for "
        "this.",
        "The queries are (T, d), the keys and values (P + T, d), and the mask (T, P + T). The "
        "joined keys and values are also the longer past.",
    ],
)


@cached_attention.mistake(
    "no-mask",
    "You use no mask, which is right only for a single new row. Of several new rows, each must "
    "not see those after it.",
)
def _(x, attention, heads, past):
    _, longer = right.cached_attention(x, attention, heads, past)
    return attend(x, attention, heads, longer, None), longer


@cached_attention.mistake(
    "diagonal-not-moved",
    "Your mask lets the first new row see only the oldest token. The new rows stand after the "
    "past, and see all of it.",
)
def _(x, attention, heads, past):
    _, longer = right.cached_attention(x, attention, heads, past)
    mask = np.tri(len(x), len(longer["keys"]), dtype=bool)
    return attend(x, attention, heads, longer, mask), longer


@cached_attention.mistake(
    "only-new-rows-kept",
    "You return only the new keys and values, so the next call would forget the rest. The longer "
    "past holds the old rows too.",
)
def _(x, attention, heads, past):
    result, longer = right.cached_attention(x, attention, heads, past)
    return result, {name: rows[-len(x) :] for name, rows in longer.items()}


@cached_attention.mistake(
    "past-changed",
    "The result is right, but you stored the longer arrays in the caller's dict. Return a new "
    "dict, so that the old past can be used again.",
)
def _(x, attention, heads, past):
    result, longer = right.cached_attention(x, attention, heads, past)
    past.update(longer)
    return result, past


def cached_attention_by(weigh, x, attention, heads, past):
    _, longer = right.cached_attention(x, attention, heads, past)
    mask = right.causal_mask(len(x), len(past["keys"]))
    return attend_by(weigh, x, attention, heads, mask, longer), longer


add_mask_mistakes(cached_attention, cached_attention_by)


def new_tokens_and_cache(rng, size, earlier, length=None):
    length = length or dimensions(size)[0]
    model = random_gpt2(rng, size, earlier + length)
    cache = right.empty_cache(model)
    if earlier:  # a real cache, because the spec speaks of the text that it came from
        _, cache = right.gpt2_step(parts.distinct_ids(rng, model, earlier), model, cache)
    return Case(parts.distinct_ids(rng, model, length), model, cache)


def after_token_one():
    """The cache of `plain_gpt2` for the text [1]: the normalised row [0, 1]."""
    entry = 0.5 / math.sqrt(0.25 + 1e-5)
    return [past_of(matrix([-entry, entry]), matrix([-entry, entry]))]


ONE_ROW = figures("-1.000 1.000")
TWO_ROWS = figures("-1.000 1.000", "1.000 -1.000")

gpt2_step = Exercise(
    "gpt2_step",
    examples=[
        Case([0], plain_gpt2(), after_token_one()).gives(
            (figures("1.000 -1.000"), [past_of(TWO_ROWS, TWO_ROWS)])
        )
    ],
    fresh=lambda rng, size: new_tokens_and_cache(rng, size, rng.randint(1, 3), 1 + size % 3),
    edges=[
        Edge(
            "an empty cache",
            [
                Case([1], plain_gpt2(), right.empty_cache(plain_gpt2())).gives(
                    (ONE_ROW, [past_of(ONE_ROW, ONE_ROW)])
                )
            ],
            lambda rng, size: new_tokens_and_cache(rng, size, 0),
        ),
        Edge(FAR_BELOW, [Case([1, 0], self_avoiding_gpt2(), right.empty_cache(plain_gpt2()))]),
    ],
    tolerance=LAYERED,
    hints=[
        "Where does gpt2_forward depend on the earlier tokens? There are two places, and one is "
        "not in a block.",
        "This is gpt2_forward with the block written out, and cached_attention in place of the "
        "attention. The number of rows in any past is the position of the first new token.",
        "zip pairs each block with its own past. Collect the longer pasts in a new list as you go.",
        "For each block: normalise, attend through the cache, add the result to x, and call "
        "feed_forward. x has only the T new rows throughout.",
    ],
)


@gpt2_step.mistake(
    "positions-restart",
    "You embed the new tokens from position 0. They stand after the tokens that are in the cache.",
)
def _(token_ids, model, cache):
    shifted = np.roll(model["position_embeddings"], len(cache[0]["keys"]), axis=0)
    return right.gpt2_step(token_ids, model | {"position_embeddings": shifted}, cache)


@gpt2_step.mistake(
    "old-cache-returned",
    "The logits are right, but the cache that you return lacks the new tokens. Collect the "
    "longer past of each block.",
)
def _(token_ids, model, cache):
    return right.gpt2_step(token_ids, model, cache)[0], cache


@gpt2_step.mistake(
    "one-past-for-all-blocks",
    "You give every block the first block's past. Each block makes its own keys and values, and "
    "has its own entry in the cache.",
)
def _(token_ids, model, cache):
    return right.gpt2_step(token_ids, model, [cache[0]] * len(cache))


@gpt2_step.mistake(
    "last-row-only",
    "You return logits only for the last new token. The result has a row for each new token.",
)
def _(token_ids, model, cache):
    logits, new_cache = right.gpt2_step(token_ids, model, cache)
    return logits[-1], new_cache


@gpt2_step.mistake(
    "cache-changed",
    "The result is right, but you stored the longer pasts in the caller's list. Return a new "
    "list, so that the text can be continued in another way too.",
)
def _(token_ids, model, cache):
    logits, cache[:] = right.gpt2_step(token_ids, model, cache)
    return logits, cache
