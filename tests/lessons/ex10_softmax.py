import numpy as np
from common import NEAR_ZERO, RATIO
from logit_arrays import (
    INF,
    check_many_decimals,
    floats,
    huge_rows,
    random_array,
    ruled_out,
    unshifted_softmax,
)

from grader.kit import Case, Edge, Exercise, Lesson, Rounded, Tolerance
from solutions import ex10_softmax as right

lesson = Lesson(
    "Logits and softmax",
    answers=[
        "[2, 0], with 0.881. The other two both give 0.731: softmax sees only the difference "
        "between the logits, which is 1 in each.",
        'Nearly what it expects after "cat", so mostly "sat", even if it never saw "dog sat". '
        'A table cannot: its rows share nothing, and what it counts for "cat" stays there.',
    ],
    keeps_float32=True,
)

# The words are "the", "cat", "sat" and "mat"; each list has a row for each.
EMBEDDINGS = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [-1.0, -1.0]]
PUBLISHED_LOGITS = [
    [-3.0, 2.0, 0.0, 2.0],
    [0.0, -1.0, 3.0, -2.0],
    [3.0, -2.0, 0.0, -2.0],
    [3.0, -1.0, -3.0, 0.0],
]
PUBLISHED_PROBABILITIES = [
    "0.003 0.467 0.063 0.467",
    "0.046 0.017 0.930 0.006",
    "0.941 0.006 0.047 0.006",
    "0.934 0.017 0.002 0.047",
]
UNEMBEDDING = [[-3.0, 2.0, 0.0, 2.0], [0.0, -1.0, 3.0, -2.0]]

LOG_TOTAL = Tolerance(
    relative=1e-9,
    absolute=1e-9,
    reason="adding a huge logit back to the log of the total rounds away its last digits",
)


def rounded(*rows):
    """One row of printed figures, or a list of several."""
    table = [[Rounded(figure) for figure in row.split()] for row in rows]
    return table if len(table) > 1 else table[0]


def ordinary_logits(rng, size):
    width = 3 + size // 2
    shape = (width,) if size % 2 else (rng.randint(2, width - 1), width)
    return Case(random_array(rng, *shape))


def huge_logits(rng, size):
    return Case(huge_rows(rng, 2 + size // 4, 3 + size // 2))


def infinite_logits(rng, size):
    return Case(ruled_out(rng, random_array(rng, 3 + size // 2)))


def many_axes(rng, size):
    leading = [2] * (2 + size // 6)
    return Case(random_array(rng, *leading, 3 + size // 4))


softmax = Exercise(
    "softmax",
    examples=[
        Case(floats(0, 0)).gives(rounded("0.5 0.5")),
        Case(floats(1, 0)).gives(rounded("0.731 0.269")),
        *(
            Case(floats(*logits)).gives(rounded(probabilities))
            for logits, probabilities in zip(PUBLISHED_LOGITS, PUBLISHED_PROBABILITIES)
        ),
        Case(floats(*PUBLISHED_LOGITS)).gives(rounded(*PUBLISHED_PROBABILITIES)),
    ],
    fresh=ordinary_logits,
    edges=[
        Edge(
            "logits too large or too small for exp",
            [
                Case(floats(1000, 1000)).gives([0.5, 0.5]),
                Case(floats(-1000, -1001)).gives(rounded("0.731 0.269")),
                Case(floats([1e6, 1e6], [0, 0])).gives([[0.5, 0.5], [0.5, 0.5]]),
                Case(floats(0, -40, -1000)),
                Case(floats(0, -300, -600)),
                Case(floats(-INF, -1e6, -INF)).gives([0.0, 1.0, 0.0]),
            ],
            huge_logits,
        ),
        Edge(
            "a logit of -inf",
            [
                Case(floats(0, -INF, 0)).gives([0.5, 0.0, 0.5]),
                Case(floats(-INF, 3)).gives([0.0, 1.0]),
            ],
            infinite_logits,
        ),
        Edge(
            "three or more axes",
            [Case(floats([[1, 0], [0, 0]])).gives([rounded("0.731 0.269", "0.500 0.500")])],
            many_axes,
        ),
    ],
    tolerance=RATIO,
    hints=[
        "What two things must be true of a row of probabilities, and which step of formula (1) "
        "sees to each? Get one row right first.",
        "Subtracting the same number from a whole row changes nothing. Which number leaves no "
        "logit above 0, and at least one at 0?",
        "Each row needs its own largest logit and its own total. Look up np.exp, and the axis and "
        "keepdims arguments of max and sum.",
        "For logits of shape (2, 3), the largest logits and the totals should each have shape (2, "
        "1), so that they broadcast along the rows. Shift, take exp, then divide.",
    ],
)


@softmax.mistake(
    "no-shift",
    "You take exp of the logits as they are, which gives inf for large ones and 0 for very "
    "negative ones. Subtracting each row's largest logit first changes no probability.",
)
def _(logits):
    return unshifted_softmax(logits)


@softmax.mistake(
    "one-shift-for-all-rows",
    "You subtract the largest logit of the whole array, so a row far below it turns into 0 / 0. "
    "Each row needs its own largest logit.",
)
def _(logits):
    return unshifted_softmax(logits - logits.max())


@softmax.mistake(
    "one-total-for-all-rows",
    "You make the whole array add up to 1. Each row is a distribution of its own, with its own "
    "total.",
)
def _(logits):
    return right.softmax(logits.ravel()).reshape(logits.shape)


@softmax.mistake(
    "first-axis",
    "You normalise along the first axis, so in a table it is the columns that add up to 1. A "
    "distribution runs along the last axis.",
)
def _(logits):
    return right.softmax(logits.T).T


@softmax.mistake(
    "lost-keepdims",
    "You reduce each row to one number, but the axis disappears, so numpy lines those numbers up "
    "with the columns. Keep the last axis, with length 1.",
)
def _(logits):
    weights = np.exp(logits - logits.max(axis=-1))
    return weights / weights.sum(axis=-1)


@softmax.mistake(
    "totals-along-columns",
    "Your row totals have lost their axis, so numpy lines them up with the columns, or fails to. "
    "Each row is divided by its own total: keep the last axis, with length 1, when you add up.",
)
def _(logits):
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1)


@softmax.mistake(
    "shifted-in-place",
    "The probabilities are right, but you subtracted the largest logit inside the caller's "
    "array. An operator such as -= changes an array in place; make a new one.",
)
def _(logits):
    logits -= logits.max(axis=-1, keepdims=True)
    return unshifted_softmax(logits)


@softmax.mistake(
    "finite-for-infinity",
    "You put a number such as -1e4 in place of -inf, but a real logit can be lower still. Leave "
    "-inf as it is: its exp is 0.",
)
def _(logits):
    return right.softmax(np.where(logits == -INF, -1e4, logits))


log_softmax = Exercise(
    "log_softmax",
    examples=[
        Case(floats(0, 0)).gives(rounded("-0.693 -0.693")),
        Case(floats(1, 0)).gives(rounded("-0.313 -1.313")),
        Case(floats([0, 0], [0, 2])).gives(rounded("-0.693 -0.693", "-2.127 -0.127")),
    ],
    fresh=ordinary_logits,
    edges=[
        Edge(
            "logits too large or too small for exp",
            [
                Case(floats(0, -1000)).gives([0.0, -1000.0]),
                Case(floats(1000, 1000)).gives(rounded("-0.693 -0.693")),
                Case(floats([1e6, 0], [0, 0])).gives([[0.0, -1e6], rounded("-0.693 -0.693")]),
            ],
            huge_logits,
        ),
        Edge("a logit of -inf", [Case(floats(-INF, 3)).gives([-INF, 0.0])], infinite_logits),
        Edge(
            "three or more axes",
            [Case(floats([[1, 0], [0, 0]])).gives([rounded("-0.313 -1.313", "-0.693 -0.693")])],
            many_axes,
        ),
    ],
    tolerance=LOG_TOTAL,
    hints=[
        "What does your softmax give for [1000, 0], and what is the log of that?",
        "In formula (3), no probability is ever computed. Only the row's total needs a log, and "
        "it is safe once the row is shifted.",
        "You need np.exp, np.log, and max and sum along the last axis with keepdims, which leave "
        "one number for each row.",
        "Shift each row as in softmax. Then use the shifted logits in both places: inside the "
        "total, and as what you subtract its log from.",
    ],
)


@log_softmax.mistake(
    "log-of-softmax",
    "You compute the probabilities and then take their log. A tiny probability has become 0 by "
    "then and gives -inf; subtract the log of the total from the shifted logit instead.",
)
def _(logits):
    return np.log(right.softmax(logits))


@log_softmax.mistake(
    "no-shift",
    "You add up exp of the logits as they are, and that total can overflow or vanish before you "
    "take its log. Shift each row by its largest logit, as in softmax.",
)
def _(logits):
    return logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))


@log_softmax.mistake(
    "shifted-only-in-total",
    "You shift the logits inside the total, but subtract its log from the unshifted ones. Every "
    "result is off by its row's largest logit.",
)
def _(logits):
    return right.log_softmax(logits) + logits.max(axis=-1, keepdims=True)


@log_softmax.mistake(
    "one-total-for-all-rows",
    "You use one total for the whole array. Each row is a distribution of its own, with its own "
    "total.",
)
def _(logits):
    return right.log_softmax(logits.ravel()).reshape(logits.shape)


@log_softmax.mistake(
    "shifted-in-place",
    "The results are right, but you subtracted the largest logit inside the caller's array. An "
    "operator such as -= changes an array in place; make a new one.",
)
def _(logits):
    logits -= logits.max(axis=-1, keepdims=True)
    return right.log_softmax(logits)


def two_matrices(rng, vocab_size, dimension):
    return Case(
        random_array(rng, vocab_size, dimension),
        random_array(rng, dimension, vocab_size),
        rng.randrange(vocab_size),
    )


factored_logits = Exercise(
    "factored_logits",
    examples=[
        Case(floats(*EMBEDDINGS), floats(*UNEMBEDDING), token_id).gives(logits)
        for token_id, logits in enumerate(PUBLISHED_LOGITS)
    ],
    fresh=lambda rng, size: two_matrices(rng, 3 + size // 2, 2 + size // 4),
    edges=[
        Edge(
            "as many dimensions as tokens",
            [Case(floats([1, 2], [0, 1]), floats([1, 2], [3, 4]), 0).gives([7.0, 10.0])],
            lambda rng, size: two_matrices(rng, 2 + size // 3, 2 + size // 3),
        ),
        Edge(
            "embeddings of one dimension",
            [Case(floats([2], [3]), floats([1, -1]), 1).gives([3.0, -3.0])],
            lambda rng, size: two_matrices(rng, 2 + size // 2, 1),
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Only one row of the embeddings matters. How many numbers does it hold?",
        "Formula (4) is one dot product for each column of the unembedding, all with that same "
        "row.",
        "Look up the matrix product, @. Unlike *, it adds the products up.",
        "Shape (d,) times shape (d, V) gives shape (V,). One integer as an index picks a row of "
        "shape (d,); a slice would leave (1, d).",
    ],
)
check_many_decimals(factored_logits, position=0)


@factored_logits.mistake(
    "softmax-applied",
    "You return probabilities. The logits are the plain dot products, before any softmax.",
)
def _(embeddings, unembedding, token_id):
    return right.softmax(embeddings[token_id] @ unembedding)


@factored_logits.mistake(
    "whole-table",
    "You return the logits after every token, a V by V table. Only the row for the given token "
    "is wanted.",
)
def _(embeddings, unembedding, token_id):
    return embeddings @ unembedding


@factored_logits.mistake(
    "column-for-row",
    "You return the score of the given token after every context, which is a column of the table "
    "of logits. The given token is the context, and a context has a row.",
)
def _(embeddings, unembedding, token_id):
    return embeddings @ unembedding[:, token_id]


@factored_logits.mistake(
    "multiplied-entry-by-entry",
    "You multiply the embedding and the matrix entry by entry, as * does. A dot product also "
    "adds the products up, leaving one number for each column.",
)
def _(embeddings, unembedding, token_id):
    return embeddings[token_id] * unembedding


@factored_logits.mistake(
    "products-not-added-up",
    "You return the right products, d of them for each next token, but do not add them up. A dot "
    "product is their sum, which leaves one logit for each token.",
)
def _(embeddings, unembedding, token_id):
    return embeddings[token_id] * unembedding.T


@factored_logits.mistake(
    "rows-of-unembedding",
    "You pair the embedding with the rows of the unembedding, which fits only when it is square. "
    "Each next token has a column there.",
)
def _(embeddings, unembedding, token_id):
    return unembedding @ embeddings[token_id]
