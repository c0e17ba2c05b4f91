import math

import numpy as np
import transformer_parts as parts
from common import NEAR_ZERO
from logit_arrays import check_many_decimals, random_array, unshifted_softmax
from masking import add_mask_mistakes, attend_by, scores
from transformer_parts import (
    FAR_BELOW,
    LAYERED,
    dimensions,
    figures,
    layer_of,
    matrix,
    norm_of,
    small,
)

from grader.kit import Case, Edge, Exercise, Lesson
from solutions import ex16_fill_mask as right
from solutions.ex10_softmax import softmax
from solutions.ex17_gpt2_forward import GPT2_EPSILON, tanh_gelu

lesson = Lesson(
    "Attention, and filling in a gap",
    answers=[
        "Not at all. Attention takes a weighted average, which is the same in any order, and "
        "every other step sees one row at a time. Only the position embeddings carry word order.",
        "Row t scores the token at position t, not the one after it, so the last row mostly "
        "repeats the last token. You could append a [MASK], but BERT learned to fill gaps in "
        "finished texts, so it tends to end the sentence there.",
    ],
    builds_on=["ex10_softmax"],
    provided=["erf", "split_heads"],
    keeps_float32=True,
)


def two_embeddings():
    return {
        "token_embeddings": matrix([1, 2], [3, 4]),
        "position_embeddings": matrix([10, 0], [0, 10], [20, 20]),
    }


def tokens_to_embed(rng, size, **start):
    length = 2 + size // 4
    model = parts.random_embeddings(rng, start.get("start", 0) + length + 1, length)
    return Case(parts.distinct_ids(rng, model, length), model, **start)


embed_tokens = Exercise(
    "embed_tokens",
    examples=[
        Case([1, 0], two_embeddings()).gives([[13.0, 4.0], [1.0, 12.0]]),
        Case([0], two_embeddings()).gives([[11.0, 2.0]]),
    ],
    fresh=tokens_to_embed,
    edges=[
        Edge(
            "a later start",
            [
                Case([1], two_embeddings(), start=1).gives([[3.0, 14.0]]),
                Case([0, 1], two_embeddings(), 1).gives([[1.0, 12.0], [23.0, 24.0]]),
            ],
            lambda rng, size: tokens_to_embed(rng, size, start=rng.randint(1, 3)),
        ),
        Edge(
            "a repeated token",
            [Case([0, 0, 0], two_embeddings()).gives([[11.0, 2.0], [1.0, 12.0], [21.0, 22.0]])],
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "The same token stands in two places. What do its two rows share, and what differs?",
        "Each row of the result is the sum of two rows: one chosen by what the token is, and one "
        "by where it stands.",
        "Indexing an array with a list of ids picks those rows, in that order. The positions are "
        "consecutive, so a slice picks them.",
        "Both parts must have the shape (T, d), so the slice begins at `start` and is T long.",
    ],
)
check_many_decimals(embed_tokens, position=1)


@embed_tokens.mistake(
    "no-positions",
    "You return the token embeddings alone. Without a position's embedding added to each row, "
    "the model cannot tell one word order from another.",
)
def _(token_ids, model, start=0):
    return model["token_embeddings"][token_ids]


@embed_tokens.mistake(
    "start-ignored",
    "Your positions always begin at 0. The first token stands at `start`, which lesson 17 needs "
    "to continue a text.",
)
def _(token_ids, model, start=0):
    return right.embed_tokens(token_ids, model)


@embed_tokens.mistake(
    "position-by-id",
    "You look up the position's embedding by the token's id. It depends on where the token "
    "stands, not on which token it is.",
)
def _(token_ids, model, start=0):
    return model["token_embeddings"][token_ids] + model["position_embeddings"][token_ids]


def rows_and_layer(rng, length, inputs, outputs):
    return Case(random_array(rng, length, inputs), parts.random_layer(rng, inputs, outputs))


linear = Exercise(
    "linear",
    examples=[
        Case(matrix([1, 10]), layer_of([[1, 2], [3, 4]], [0.5, 0])).gives([[31.5, 42.0]]),
        Case(matrix([1, 2], [0, -1]), layer_of([[3], [4]], [1])).gives([[12.0], [-3.0]]),
    ],
    fresh=lambda rng, size: rows_and_layer(rng, 1 + size // 3, 2 + size // 4, 2 + size // 3),
    tolerance=NEAR_ZERO,
    hints=[
        "In the example, which numbers make 31.5?",
        "This is the layer of lesson 15: each row of x meets each column of the weight in a dot "
        "product.",
        "Shapes (T, in) and (in, out) already fit for @. Broadcasting adds a bias of shape (out,) "
        "to every row.",
    ],
)
check_many_decimals(linear, position=0)


@linear.mistake(
    "weight-transposed",
    "You read the weight as (out, in), as PyTorch stores it. Here it is (in, out); a square "
    "weight fits both ways, and then gives wrong numbers with no error.",
)
def _(x, layer):
    return x @ layer["weight"].T + layer["bias"]


@linear.mistake("no-bias", "You leave out the bias, which is added to every row of the product.")
def _(x, layer):
    return x @ layer["weight"]


@linear.mistake(
    "multiplied-entry-by-entry",
    "You multiply entry by entry, as * does. Each output is a dot product, which also adds the "
    "products up.",
)
def _(x, layer):
    return x * layer["weight"] + layer["bias"]


def rows_to_normalise(rng, size):
    length, width, _ = dimensions(size)
    epsilon = rng.choice([0.5, 1e-2, 1e-5])
    return Case(random_array(rng, length, width), parts.random_norm(rng, width), epsilon)


def standardised(x, epsilon, **options):
    mean = x.mean(axis=-1, keepdims=True)
    return (x - mean) / np.sqrt(x.var(axis=-1, keepdims=True, **options) + epsilon)


layer_norm = Exercise(
    "layer_norm",
    examples=[
        Case(matrix([1, 7]), norm_of([1, 10], [0, 1]), 16.0).gives([[-0.6, 7.0]]),
        Case(matrix([1, 2, 3], [0, 0, 6]), norm_of([1, 1, 1], [0, 0, 0]), 1e-12).gives(
            figures("-1.225 0.000 1.225", "-0.707 -0.707 1.414")
        ),
    ],
    fresh=rows_to_normalise,
    edges=[
        Edge(
            "a row of equal numbers",
            [
                Case(matrix([5, 5]), norm_of([2, 3], [1, -1]), 1e-5).gives([[1.0, -1.0]]),
                Case(matrix([4], [2]), norm_of([2], [3]), 1e-12).gives([[3.0], [3.0]]),
            ],
        ),
        Edge(
            "a row of nearly equal numbers",
            [Case(matrix([0, 6e-7]), parts.plain_norm(), 1.6e-13).gives([[-0.6, 0.6]])],
        ),
    ],
    tolerance=LAYERED,
    hints=[
        "Work the example: the mean is 4 and the variance 9. How does 1 become -0.6?",
        "First centre each row, then divide it by its spread. The gain and the bias come last, "
        "and have one entry for each column.",
        "Look up the arguments axis and keepdims of mean. Use np.sqrt here, since each row has "
        "its own root.",
        "The means and the variances should have the shape (T, 1), which broadcasts along each "
        "row. The gain and the bias, of shape (d,), broadcast down the columns.",
    ],
)


@layer_norm.mistake(
    "sample-variance",
    "You divide the squared distances by d - 1, as for a sample in statistics. Layer norm takes "
    "their plain mean.",
)
def _(x, norm, epsilon):
    return standardised(x, epsilon, ddof=1) * norm["gain"] + norm["bias"]


@layer_norm.mistake(
    "epsilon-outside-root",
    "You add epsilon to the standard deviation. It is added to the variance, under the root.",
)
def _(x, norm, epsilon):
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred / (x.std(axis=-1, keepdims=True) + epsilon) * norm["gain"] + norm["bias"]


@layer_norm.mistake(
    "own-epsilon",
    "You use an epsilon of 1e-5 whatever is passed in. BERT and GPT-2 need different ones.",
)
def _(x, norm, epsilon):
    return right.layer_norm(x, norm, 1e-5)


@layer_norm.mistake(
    "columns-normalised",
    "You take the mean and variance down each column, which mixes the positions. Each row has "
    "its own.",
)
def _(x, norm, epsilon):
    return standardised(x.T, epsilon).T * norm["gain"] + norm["bias"]


@layer_norm.mistake(
    "one-mean-for-all-rows",
    "You take one mean and one variance for the whole array. Each row has its own.",
)
def _(x, norm, epsilon):
    return standardised(x.ravel(), epsilon).reshape(x.shape) * norm["gain"] + norm["bias"]


@layer_norm.mistake(
    "no-gain-or-bias",
    "You stop once each row is standardised. The learned gain and bias then give each column its "
    "own scale and offset.",
)
def _(x, norm, epsilon):
    return standardised(x, epsilon)


gelu = Exercise(
    "gelu",
    examples=[
        Case(matrix(-1, 0, 2)).gives(*figures("-0.1587 0.0000 1.9545")),
        Case(matrix([1], [-3])).gives(figures("0.8413", "-0.0040")),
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
        "In formula (4), what does the factor after x come to for a large x, and for a very "
        "negative one?",
        "The provided erf takes a whole array, which math.erf does not, so you need no loop. Take "
        "the root of 2 with math.sqrt.",
        "At x = 1 the factor after x should be 0.8413. If you get 0.9214, look at what erf is "
        "given.",
    ],
)


@gelu.mistake(
    "tanh-form",
    "You use the approximation by tanh, which is GPT-2's. It is close, but BERT was trained with "
    "the exact form, which uses erf.",
)
def _(x):
    return tanh_gelu(x)


@gelu.mistake(
    "root-two-missing", "You give erf the entry as it is. It must be divided by sqrt(2) first."
)
def _(x):
    return x * (1 + right.erf(x)) / 2


@gelu.mistake(
    "only-the-factor",
    "You return the factor between 0 and 1. GELU is the entry itself times that factor.",
)
def _(x):
    return (1 + right.erf(x / math.sqrt(2))) / 2


def random_mask(rng, queries, keys):
    """Every query sees some keys, but not all."""
    mask = np.zeros((queries, keys), dtype=bool)
    for row in mask:
        row[rng.sample(range(keys), rng.randint(1, keys - 1))] = True
    return mask


def queries_and_keys(rng, size, masked=False):
    length, width, heads = dimensions(size)
    keys = length + (size + 1) % 2
    mask = [random_mask(rng, length, keys)] if masked else []
    return Case(small(rng, length, width), random_array(rng, keys, width), heads, *mask)


QUERY = matrix([1, 1, 1, 1])
KEYS = matrix([1, 0, 0, 1], [1, 0, 0, -1])
ONLY_BACKWARDS = np.array([[True, False], [True, True]])

attention_weights = Exercise(
    "attention_weights",
    examples=[
        Case(QUERY, KEYS, 1).gives([figures("0.731 0.269")]),
        Case(QUERY, KEYS, 2).gives([figures("0.500 0.500"), figures("0.804 0.196")]),
    ],
    fresh=queries_and_keys,
    edges=[
        Edge(
            "a mask",
            [
                Case(QUERY, KEYS, 1, np.array([[False, True]])).gives([[[0.0, 1.0]]]),
                Case(matrix([0], [0]), matrix([1], [2]), 1, mask=ONLY_BACKWARDS).gives(
                    [[[1.0, 0.0], [0.5, 0.5]]]
                ),
            ],
            lambda rng, size: queries_and_keys(rng, size, masked=True),
        ),
        Edge(
            "scores too large for exp",
            [Case(matrix([100]), matrix([10], [10], [0]), 1).gives([[[0.5, 0.5, 0.0]]])],
        ),
        Edge(
            FAR_BELOW,
            [
                Case(matrix([1]), matrix([-1e6], [0]), 1, np.array([[True, False]])).gives(
                    [[[1.0, 0.0]]]
                )
            ],
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Start with one head and no mask. Which matrix product gives a table with a row for each "
        "query and a column for each key?",
        "Scale that table, hide what the mask forbids, and take softmax along each row. The mask "
        "comes before softmax, so that the weights left still add up to 1.",
        "After split_heads, one @ makes the table for every head, once swapaxes has turned the "
        "keys. np.where and -np.inf do the hiding, and your softmax from lesson 10 works along "
        "the last axis.",
        "With w = d / heads, (heads, T, w) times (heads, w, S) gives (heads, T, S). A mask of "
        "shape (T, S) broadcasts over the heads. Test for it with `is not None`.",
    ],
)


@attention_weights.mistake(
    "scores-not-scaled",
    "You take softmax of the bare dot products. Divide them first by the square root of a head's "
    "width, or wide heads attend to one key only.",
)
def _(queries, keys, heads, mask=None):
    return right.attention_weights(queries * math.sqrt(queries.shape[1] / heads), keys, heads, mask)


@attention_weights.mistake(
    "scaled-by-whole-width",
    "You divide by sqrt(d). A head's dot product runs over only d / heads columns, and that is "
    "the number to take the root of.",
)
def _(queries, keys, heads, mask=None):
    return right.attention_weights(queries / math.sqrt(heads), keys, heads, mask)


@attention_weights.mistake(
    "softmax-over-queries",
    "Your weights add up to 1 for each key. It is each query that shares out its attention, so "
    "softmax runs along the keys.",
)
def _(queries, keys, heads, mask=None):
    allowed = np.where(True if mask is None else mask, scores(queries, keys, heads), -np.inf)
    return softmax(allowed.swapaxes(1, 2)).swapaxes(1, 2)


@attention_weights.mistake(
    "mask-reversed",
    "You hide the keys where the mask is True. Here True means that the query may see the key.",
)
def _(queries, keys, heads, mask=None):
    return right.attention_weights(queries, keys, heads, None if mask is None else ~mask)


@attention_weights.mistake(
    "masked-after-softmax",
    "You set weights to 0 after softmax, so the rest add up to less than 1 and still depend on "
    "the hidden keys. Rule a key out in the scores.",
)
def _(queries, keys, heads, mask=None):
    return right.attention_weights(queries, keys, heads) * (1 if mask is None else mask)


@attention_weights.mistake(
    "hidden-score-is-zero",
    "You give a hidden key the score 0, which softmax turns into a weight above 0. Only a score "
    "of -inf gets no weight.",
)
def _(queries, keys, heads, mask=None):
    return softmax(scores(queries, keys, heads) * (1 if mask is None else mask))


@attention_weights.mistake(
    "no-shift",
    "You take exp of the scores as they are, and a large one overflows. Your softmax from lesson "
    "10 deals with that.",
)
def _(queries, keys, heads, mask=None):
    allowed = np.where(True if mask is None else mask, scores(queries, keys, heads), -np.inf)
    return unshifted_softmax(allowed)


add_mask_mistakes(attention_weights, lambda weigh, *args, **options: weigh(*args, **options))


def weights_and_values(rng, size):
    length, width, heads = dimensions(size)
    keys = length + size % 2
    weights = np.zeros((heads, length, keys))
    for row in weights.reshape(-1, keys):
        row[:] = np.diff([0, *sorted(rng.sample(range(1, 10), keys - 1)), 10]) / 10
    return Case(weights, random_array(rng, keys, width))


def each_head(weights, values):
    return weights @ right.split_heads(values, len(weights))


mix_values = Exercise(
    "mix_values",
    examples=[
        Case(matrix([[1, 0]], [[0.5, 0.5]]), matrix([1, 2, 3, 4], [5, 6, 7, 8])).gives(
            [[1.0, 2.0, 5.0, 6.0]]
        ),
        Case(matrix([[1, 0], [0.25, 0.75]]), matrix([4], [8])).gives([[4.0], [7.0]]),
    ],
    fresh=weights_and_values,
    tolerance=NEAR_ZERO,
    hints=[
        "In the example, which weights and which values make the 5.0? And where can you read off "
        "the number of heads?",
        "For one head, all the weighted averages of formula (7) are one matrix product: its "
        "weights times its columns of the values.",
        "split_heads cuts the values, and @ handles all heads at once. To join them, look up "
        "np.concatenate and its axis.",
        "(heads, T, S) times (heads, S, w) gives (heads, T, w). Row t of the result is row t of "
        "the first head, then row t of the second; a reshape alone does not give that order.",
    ],
)
check_many_decimals(mix_values, position=1)


@mix_values.mistake(
    "reshaped-without-swapping",
    "You reshape (heads, T, width) straight to (T, d), which fills a row with several positions "
    "of one head. A row needs one position of every head.",
)
def _(weights, values):
    return each_head(weights, values).reshape(weights.shape[1], -1)


@mix_values.mistake(
    "heads-not-joined",
    "Each head's result is right, but you return them as a stack. Put them side by side, so that "
    "each position has one row of d numbers.",
)
def _(weights, values):
    return each_head(weights, values)


@mix_values.mistake(
    "heads-interleaved",
    "Your result takes one column from each head in turn. A head's columns stay together, where "
    "they were in the values.",
)
def _(weights, values):
    return each_head(weights, values).transpose(1, 2, 0).reshape(weights.shape[1], -1)


@mix_values.mistake(
    "heads-averaged",
    "You average the heads over all the columns. Each head mixes only its own run of columns, "
    "with its own weights.",
)
def _(weights, values):
    return weights.mean(axis=0) @ values


def rows_and_attention(rng, size, masked=False):
    length, width, heads = dimensions(size)
    mask = [random_mask(rng, length, length)] if masked else []
    return Case(small(rng, length, width), parts.random_attention(rng, width), heads, *mask)


self_attention = Exercise(
    "self_attention",
    examples=[
        Case(matrix([1], [0]), parts.plain_attention(1), 1).gives(figures("0.731", "0.500")),
        # A lone row attends only to itself, so just the value and output layers count.
        Case(
            matrix([1, 10]),
            parts.plain_attention() | {"output": layer_of([[1, 2], [3, 4]], [0.5, 0])},
            2,
        ).gives([[31.5, 42.0]]),
    ],
    fresh=rows_and_attention,
    edges=[
        Edge(
            "a mask",
            [
                Case(matrix([1], [0]), parts.plain_attention(1), 1, mask=ONLY_BACKWARDS).gives(
                    [[1.0], [0.5]]
                )
            ],
            lambda rng, size: rows_and_attention(rng, size, masked=True),
        ),
        Edge(
            FAR_BELOW,
            [
                Case(matrix([1], [0]), parts.self_avoiding_attention(1), 1, ONLY_BACKWARDS).gives(
                    [[1.0], [0.5]]
                )
            ],
        ),
    ],
    tolerance=LAYERED,
    hints=[
        "Each box in the lesson's figure is a function that you have written. Which one?",
        "Queries, keys and values all come from the same x. The first two decide the weights, and "
        "only the values are mixed.",
        "Call linear four times, and attention_weights and mix_values once each. Only the weights "
        "are (heads, T, T); all else is (T, d). Pass the mask on.",
    ],
)


@self_attention.mistake(
    "no-output-layer",
    "You return the heads side by side. They still have to pass through the output layer, which "
    "combines what they found.",
)
def _(x, attention, heads, mask=None):
    unchanged = {"output": parts.identity_layer(x.shape[1])}
    return right.self_attention(x, attention | unchanged, heads, mask)


@self_attention.mistake(
    "queries-and-keys-swapped",
    "You use the keys as queries and the queries as keys. The two come from different layers, so "
    "how much one position attends to another is not the same both ways.",
)
def _(x, attention, heads, mask=None):
    swapped = {"query": attention["key"], "key": attention["query"]}
    return right.self_attention(x, attention | swapped, heads, mask)


@self_attention.mistake(
    "weights-transposed",
    "You read the four weights as (out, in). They are square, so no error warns you, but every "
    "weight here is (in, out).",
)
def _(x, attention, heads, mask=None):
    return right.self_attention(
        x, parts.with_transposed(attention, *parts.PROJECTIONS), heads, mask
    )


@self_attention.mistake(
    "output-weight-transposed",
    "You read the output layer's weight as (out, in). It is square, so no error warns you, but "
    "it is (in, out) like the others.",
)
def _(x, attention, heads, mask=None):
    return right.self_attention(x, parts.with_transposed(attention, "output"), heads, mask)


@self_attention.mistake(
    "mask-not-passed-on", "You ignore the mask. The attention weights have to be given it."
)
def _(x, attention, heads, mask=None):
    return right.self_attention(x, attention, heads)


add_mask_mistakes(self_attention, attend_by)


def post_norm_block(x, block, heads, bend=right.gelu, epsilon=right.BERT_EPSILON, keep=1):
    """BERT's block, with the choices that can go wrong."""
    gathered = right.self_attention(x, block["attention"], heads)
    x = right.layer_norm(keep * x + gathered, block["attention_norm"], epsilon)
    correction = right.linear(bend(right.linear(x, block["expand"])), block["contract"])
    return right.layer_norm(keep * x + correction, block["feed_forward_norm"], epsilon)


# A norm turns any rising pair into [-1, 1], and any falling pair into [1, -1].
encoder_block = Exercise(
    "encoder_block",
    examples=[
        Case(matrix([1, 3]), parts.plain_block(), 1).gives(figures("-1.000 1.000")),
        Case(
            matrix([3, 1]), parts.plain_block() | {"feed_forward_norm": norm_of([2, 3], [1, 0])}, 2
        ).gives(figures("3.000 -3.000")),
    ],
    fresh=parts.block_case,
    tolerance=LAYERED,
    hints=[
        "In the lesson's figure, which two arrays meet at each sum?",
        "Both halves have one pattern: compute something from the input, add the input to it, "
        "normalise the sum.",
        "In formulas (9) and (10), attention is your self_attention, expand and contract are "
        "calls of linear, and the norms are calls of layer_norm, each with its entry of the "
        "block.",
        "The second half starts from the normalised result of the first, both for what it "
        "computes and for what it adds. Only between expand and contract is the shape not (T, d).",
    ],
)


@encoder_block.mistake(
    "input-not-added",
    "You replace x with the result of each half. That result is a correction, which is added to "
    "x before the norm.",
)
def _(x, block, heads):
    return post_norm_block(x, block, heads, keep=0)


@encoder_block.mistake(
    "first-input-added-twice",
    "In the second half you add the block's original input. Add that half's own input, which is "
    "the normalised result of the first half.",
)
def _(x, block, heads):
    gathered = right.self_attention(x, block["attention"], heads)
    middle = right.layer_norm(x + gathered, block["attention_norm"], right.BERT_EPSILON)
    correction = right.linear(right.gelu(right.linear(middle, block["expand"])), block["contract"])
    return right.layer_norm(x + correction, block["feed_forward_norm"], right.BERT_EPSILON)


@encoder_block.mistake(
    "no-gelu",
    "Nothing bends the rows between the expanding and the contracting layer, so the two amount "
    "to one linear layer.",
)
def _(x, block, heads):
    return post_norm_block(x, block, heads, bend=lambda rows: rows)


@encoder_block.mistake(
    "tanh-gelu", "You use GPT-2's approximation of GELU. BERT needs the exact form, with erf."
)
def _(x, block, heads):
    return post_norm_block(x, block, heads, bend=tanh_gelu)


@encoder_block.mistake(
    "other-epsilon", "Your norms use an epsilon of 1e-5. BERT's use BERT_EPSILON, which is 1e-12."
)
def _(x, block, heads):
    return post_norm_block(x, block, heads, epsilon=GPT2_EPSILON)


def plain_head(*bias):
    return {"transform": parts.identity_layer(), "norm": parts.plain_norm(), "bias": matrix(*bias)}


def random_head(rng, width):
    return {
        "transform": parts.random_layer(rng, width, width),
        "norm": parts.random_norm(rng, width),
        "bias": small(rng, width + 1),
    }


def rows_and_head(rng, size):
    length, width, _ = dimensions(size)
    return Case(small(rng, length, width), random_head(rng, width), small(rng, width + 1, width))


masked_word_head = Exercise(
    "masked_word_head",
    examples=[
        Case(matrix([1, 3]), plain_head(0, 0, 0.5), matrix([1, 0], [0, 1], [1, 3])).gives(
            figures("-1.000 1.000 2.500")
        ),
        Case(matrix([1, 3], [2, 0]), plain_head(0, 1), matrix([1, 2], [0, 4])).gives(
            figures("1.000 5.000", "-1.000 -3.000")
        ),
    ],
    fresh=rows_and_head,
    tolerance=LAYERED,
    hints=[
        "Which of your functions does each name in formula (11) stand for? Read it from the "
        "inside out.",
        "Those three steps keep the shape (T, d), and nothing is added back as in a block. "
        "Formula (12) is then one matrix product and a bias.",
        "The embeddings have a row for each token, but the product needs (T, d) times (d, V). "
        "Transposing with .T copies nothing.",
    ],
)


@masked_word_head.mistake(
    "no-token-bias",
    "You leave out the head's own bias, which has an entry for each token and is added last.",
)
def _(x, head, token_embeddings):
    return right.masked_word_head(x, head, token_embeddings) - head["bias"]


@masked_word_head.mistake(
    "norm-before-gelu",
    "You normalise and then apply GELU. The order is the layer, GELU, and then the norm.",
)
def _(x, head, token_embeddings):
    x = right.layer_norm(right.linear(x, head["transform"]), head["norm"], right.BERT_EPSILON)
    return right.gelu(x) @ token_embeddings.T + head["bias"]


@masked_word_head.mistake(
    "softmax-applied", "You return probabilities. The head returns logits, before any softmax."
)
def _(x, head, token_embeddings):
    return softmax(right.masked_word_head(x, head, token_embeddings))


def plain_bert(**changes):
    return parts.plain_model(
        segment_embedding=np.zeros(2), embedding_norm=parts.plain_norm(), word_head=plain_head(0, 0)
    ) | {name: matrix(*rows) for name, rows in changes.items()}


def text_and_bert(rng, size):
    length, width, _ = dimensions(size)
    model = parts.random_model(rng, size, length + 1) | {
        "segment_embedding": small(rng, width),
        "embedding_norm": parts.random_norm(rng, width),
        "word_head": random_head(rng, width),
    }
    return Case(parts.distinct_ids(rng, model, length), model)


bert_logits = Exercise(
    "bert_logits",
    examples=[
        Case([1], plain_bert()).gives(figures("-1.000 1.000")),
        Case([1], plain_bert(segment_embedding=[2, 0])).gives(figures("1.000 -1.000")),
    ],
    fresh=text_and_bert,
    tolerance=LAYERED,
    hints=[
        "Look at the lesson's first figure. Which function is each box, and which entries of the "
        "model does it need?",
        "Three embeddings are added up, and their sum is normalised before the first block. "
        "embed_tokens gives two of them, and the third broadcasts over the rows.",
        "Keep one x of shape (T, d), and let a loop over the blocks replace it each time. The "
        "head uses the same token embeddings as the first step.",
    ],
)


@bert_logits.mistake(
    "no-segment-embedding",
    "You leave out the segment embedding. BERT was trained on pairs of sentences, and expects "
    "every row to be marked, even when there is only one.",
)
def _(token_ids, model):
    return right.bert_logits(token_ids, model | {"segment_embedding": 0})


@bert_logits.mistake(
    "no-embedding-norm",
    "You give the first block the sum of the embeddings as it is. It is normalised first.",
)
def _(token_ids, model):
    x = right.embed_tokens(token_ids, model) + model["segment_embedding"]
    for block in model["blocks"]:
        x = right.encoder_block(x, block, model["heads"])
    return right.masked_word_head(x, model["word_head"], model["token_embeddings"])


@bert_logits.mistake(
    "blocks-not-chained",
    "Only your last block has any effect. Each block takes the result of the one before it, not "
    "the embeddings.",
)
def _(token_ids, model):
    return right.bert_logits(token_ids, model | {"blocks": model["blocks"][-1:]})
