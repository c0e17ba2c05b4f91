import math

import numpy as np
from common import BIGRAMS, NEAR_ZERO
from logit_arrays import (
    CLIPPED,
    STEEP,
    floats,
    huge_rows,
    random_array,
    shortened,
    unshifted_softmax,
)

from grader.kit import Case, Edge, Exercise, Lesson, Rounded
from solutions import ex10_softmax
from solutions import ex11_gradient_descent as right

lesson = Lesson(
    "Learning by gradient descent",
    answers=[
        "For those that make every expected count equal the real one: each count divided by its "
        "row's total, as in lesson 2. Counting goes straight to where descent is heading.",
        "No. Softmax gives every finite logit some probability. The logit keeps sinking, but its "
        "gradient shrinks with that probability, so it sinks ever more slowly.",
        "Only the differences between logits matter. Raising a whole row by the same amount "
        "changes no probability, and so not the loss. The slope of that move is the sum of the "
        "row's slopes, which must then be 0.",
    ],
    builds_on=["ex10_softmax"],
)

SYMBOLS = sorted(BIGRAMS)
CORPUS_COUNTS = floats(*([BIGRAMS[row].get(column, 0) for column in SYMBOLS] for row in SYMBOLS))
COUNTS = floats([1, 3], [4, 0])
ONE_CONTEXT = floats([1, 3], [0, 0])
FRACTIONS = floats([0.25, 0.75], [1.5, 0])
ZEROS = np.zeros((2, 2))

# step: the loss in nats, and the perplexity
PUBLISHED_LOSSES = {
    0: ("2.7081", "15.000"),
    10: ("1.2707", "3.563"),
    100: ("0.9266", "2.526"),
    1000: ("0.9016", "2.464"),
    3000: ("0.9000", "2.460"),
}
# symbol: its probability after "t", learned and counted
PUBLISHED_AFTER_T = {
    " ": ("0.3528", "0.3529"),
    ".": ("0.1763", "0.1765"),
    "h": ("0.4704", "0.4706"),
}


def row_totals(counts):
    return counts.sum(axis=1, keepdims=True)


def random_counts(rng, size):
    """No row is empty or level, and the rows do not all have the same total."""
    width = 2 + size // 3
    while True:
        counts = floats(*(rng.sample(range(2 * width + 1), width) for _ in range(width)))
        if np.ptp(row_totals(counts)):
            return counts


def counts_with_empty_row(rng, size):
    counts = random_counts(rng, size)
    counts[rng.randrange(len(counts))] = 0
    return counts


def ordinary_tables(rng, size):
    counts = random_counts(rng, size)
    return Case(random_array(rng, *counts.shape), counts)


def empty_row(rng, size):
    counts = counts_with_empty_row(rng, size)
    return Case(random_array(rng, *counts.shape), counts)


def huge_logits(rng, size):
    # With every pair counted the loss is large, so rounding at the logits' scale cannot show.
    counts = random_counts(rng, size) + 1
    return Case(huge_rows(rng, *counts.shape), counts)


def fractional_counts(rng, size):
    counts = random_counts(rng, size) / 2
    counts[0, 0] += 0.25  # so that the total is never whole either
    return Case(random_array(rng, *counts.shape), counts)


loss = Exercise(
    "loss",
    examples=[
        Case(ZEROS, COUNTS).gives(Rounded("0.693")),
        Case(floats([0, 1], [1, 0]), COUNTS).gives(Rounded("0.438")),
        Case(floats([0, 2], [1, 0]), floats([1, 2], [1, 0])).gives(Rounded("0.674")),
        Case(np.zeros((15, 15)), CORPUS_COUNTS).gives(Rounded("2.7081")),
    ],
    fresh=ordinary_tables,
    edges=[
        Edge(
            "a context that was never seen",
            [Case(ZEROS, ONE_CONTEXT).gives(Rounded("0.693"))],
            empty_row,
        ),
        Edge(
            "logits too large or too small for exp",
            [
                Case(floats([0, 1000], [0, -1000]), COUNTS).gives(125.0),
                Case(floats([0, 1e6], [0, -1e6]), COUNTS).gives(125000.0),
            ],
            huge_logits,
        ),
        Edge(
            "counts that are not whole numbers",
            [
                Case(floats([0, 1], [1, 0]), FRACTIONS).gives(Rounded("0.413")),
                Case(ZEROS, floats([0.25, 0], [0, 0.25])).gives(Rounded("0.693")),
            ],
            fractional_counts,
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Each cell stands for as many pairs as its count, and they all cost the same. What does "
        "one of them cost?",
        "Lesson 10 has a function that gives every cell's log probability without underflow. "
        "Formula (1) weights those by the counts.",
        "Between two arrays of one shape, * multiplies cell by cell. With no axis, sum adds up a "
        "whole array.",
        "Go from (V, V) log probabilities to (V, V) costs to one number. Divide by the number of "
        "pairs, not of cells, and mind the sign: a loss is never negative.",
    ],
)


@loss.mistake(
    "sum-for-mean",
    "You return the cost of all the pairs together, which grows with the text. The loss is the "
    "mean: divide by the number of counted pairs.",
)
def _(logits, counts):
    return right.loss(logits, counts) * counts.sum()


@loss.mistake(
    "mean-over-cells",
    "You divide by the number of cells in the table. The mean is over the pairs of the text, "
    "and there are as many of those as all the counts add up to.",
)
def _(logits, counts):
    return -(counts * ex10_softmax.log_softmax(logits)).mean()


@loss.mistake(
    "sign-lost",
    "You return the mean log probability, which is negative. A pair costs minus its log "
    "probability, so that a better model has a lower loss.",
)
def _(logits, counts):
    return -right.loss(logits, counts)


@loss.mistake("bits-for-nats", "You measure the loss in bits. Here it is in nats: natural logs.")
def _(logits, counts):
    return right.loss(logits, counts) / math.log(2)


@loss.mistake(
    "softmax-by-column",
    "You make each column a distribution. A context has a row, so it is the rows whose "
    "probabilities add up to 1.",
)
def _(logits, counts):
    return right.loss(logits.T, counts.T)


@loss.mistake(
    "log-of-softmax-where-counted",
    "You take the log of each counted pair's probability, but a tiny one has become 0 by then. "
    "Work with log probabilities from the start, as in lesson 10.",
)
def _(logits, counts):
    logs = np.log(ex10_softmax.softmax(logits)[counts > 0])
    return -(counts[counts > 0] * logs).sum() / counts.sum()


@loss.mistake(
    "log-of-softmax",
    "You compute the probabilities and then take their log, but a tiny one has become 0 by then. "
    "Work with log probabilities from the start, as in lesson 10.",
)
def _(logits, counts):
    return -(counts * np.log(ex10_softmax.softmax(logits))).sum() / counts.sum()


def never_steep(make_case):
    """Steep slopes have an edge of their own, so that no seed decides what clipping them costs."""

    def fresh(rng, size):
        while True:
            case = make_case(rng, size)
            if np.linalg.norm(right.gradient(*case.args)) < 1:
                return case

    return fresh


gradient = Exercise(
    "gradient",
    examples=[
        Case(ZEROS, COUNTS).gives([[0.125, -0.125], [-0.25, 0.25]]),
        Case(floats([1, 0], [0, 0]), floats([1, 2], [1, 0])).gives(
            [[Rounded("0.298"), Rounded("-0.298")], [-0.125, 0.125]]
        ),
    ],
    fresh=never_steep(ordinary_tables),
    edges=[
        Edge(
            "a context that was never seen",
            [Case(ZEROS, ONE_CONTEXT).gives([[0.25, -0.25], [0.0, 0.0]])],
            never_steep(empty_row),
        ),
        Edge(
            "logits too large or too small for exp",
            [Case(floats([0, 1000], [0, -1000]), COUNTS).gives([[-0.125, 0.125], [0.0, 0.0]])],
            never_steep(huge_logits),
        ),
        Edge(
            "counts that are not whole numbers",
            [
                Case(ZEROS, FRACTIONS).gives([[0.1, -0.1], [-0.3, 0.3]]),
                Case(ZEROS, FRACTIONS / 10).gives([[0.1, -0.1], [-0.3, 0.3]]),
            ],
            never_steep(fractional_counts),
        ),
        Edge(STEEP, [Case(floats([9, 0], [0, 0]), floats([0, 99], [1, 0]))]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "In formula (6), which of n, p, c and N is a table, which has a number for each row, and "
        "which is one number?",
        "A row's expected counts are its probabilities times that row's total count. The "
        "difference is then divided by the total of the whole table.",
        "Look up sum with axis and keepdims. The row totals need shape (V, 1) to broadcast along "
        "the rows of the (V, V) probabilities; shape (V,) would scale the columns.",
        "Test yourself: every row of the gradient adds up to 0. Then move one logit of a copy by "
        "0.01 each way, and see whether your loss changes as formula (2) says.",
    ],
)


@gradient.mistake(
    "sign-reversed",
    "You return real minus expected counts, which points downhill. The gradient points uphill: "
    "it is positive where the model expects a pair more often than it came.",
)
def _(logits, counts):
    return -right.gradient(logits, counts)


@gradient.mistake(
    "sum-for-mean",
    "You return the gradient of the total cost. The loss is a mean, so its gradient is divided "
    "by the number of counted pairs as well.",
)
def _(logits, counts):
    return right.gradient(logits, counts) * counts.sum()


@gradient.mistake(
    "rows-not-weighted",
    "You return the model's probabilities minus the counted ones, as if every context mattered "
    "equally. Each row pulls in proportion to its share of all the pairs.",
)
def _(logits, counts):
    return ex10_softmax.softmax(logits) - counts / row_totals(counts)


@gradient.mistake(
    "probabilities-minus-counts",
    "You subtract counts from probabilities, which are on different scales. First turn the "
    "probabilities into expected counts, with the total of their row.",
)
def _(logits, counts):
    return (ex10_softmax.softmax(logits) - counts) / counts.sum()


@gradient.mistake(
    "totals-along-columns",
    "You multiply column j by the total of row j: numpy lines a flat list of totals up with the "
    "columns. Each row must be multiplied by its own total.",
)
def _(logits, counts):
    return (counts.sum(axis=1) * ex10_softmax.softmax(logits) - counts) / counts.sum()


@gradient.mistake(
    "divided-by-empty-row",
    "You divide by each row's total, which gives 0 / 0 for a context that was never seen. "
    "Comparing expected counts with real ones needs no such division.",
)
def _(logits, counts):
    totals = row_totals(counts)
    return (ex10_softmax.softmax(logits) - counts / totals) * totals / counts.sum()


@gradient.mistake(
    "no-shift",
    "You take exp of the logits as they are, which overflows for large ones. The softmax of "
    "lesson 10 shifts each row first.",
)
def _(logits, counts):
    return (row_totals(counts) * unshifted_softmax(logits) - counts) / counts.sum()


@gradient.mistake("slopes-clipped", CLIPPED)
def _(logits, counts):
    return shortened(right.gradient(logits, counts))


def published_figures(result):
    logits, losses = result
    learned = unshifted_softmax(np.asarray(logits))
    counted = CORPUS_COUNTS / row_totals(CORPUS_COUNTS)
    after_t = dict(zip(SYMBOLS, zip(learned[SYMBOLS.index("t")], counted[SYMBOLS.index("t")])))
    return {
        "number of losses": len(losses),
        # A list that is too short should show as that, not stop the view.
        **{
            f"loss and perplexity at step {step}": [losses[step], np.exp(losses[step])]
            for step in PUBLISHED_LOSSES
            if step < len(losses)
        },
        "largest gap between learned and counted": np.abs(learned - counted).max(),
        **{f"P({s!r} | 't'), learned and counted": after_t[s] for s in PUBLISHED_AFTER_T},
    }


PUBLISHED_RUN = {
    "number of losses": 3001,
    **{
        f"loss and perplexity at step {step}": [Rounded(figure) for figure in figures]
        for step, figures in PUBLISHED_LOSSES.items()
    },
    "largest gap between learned and counted": Rounded("0.0038"),
    **{
        f"P({symbol!r} | 't'), learned and counted": [Rounded(figure) for figure in figures]
        for symbol, figures in PUBLISHED_AFTER_T.items()
    },
}


def gentle_rate(rng):
    """The loss curves by at most 1/2, so at these rates no step can magnify a rounding error."""
    return rng.randint(2, 9) / 10


train = Exercise(
    "train",
    examples=[
        Case(COUNTS, 1.0, 1).gives(
            [[[-0.125, 0.125], [0.25, -0.25]], [Rounded("0.693"), Rounded("0.556")]]
        ),
        Case(COUNTS, 0.5, 2),
        Case(CORPUS_COUNTS, 10.0, 3000).gives(PUBLISHED_RUN, view=published_figures),
    ],
    fresh=lambda rng, size: Case(random_counts(rng, size), gentle_rate(rng), 1 + size),
    edges=[
        Edge(
            "no steps",
            [Case(COUNTS, 1.0, 0).gives([[[0.0, 0.0], [0.0, 0.0]], [Rounded("0.693")]])],
            lambda rng, size: Case(random_counts(rng, size), gentle_rate(rng), 0),
        ),
        Edge(
            "a context that was never seen",
            [
                Case(ONE_CONTEXT, 1.0, 1).gives(
                    [[[-0.25, 0.25], [0.0, 0.0]], [Rounded("0.693"), Rounded("0.599")]]
                )
            ],
            lambda rng, size: Case(counts_with_empty_row(rng, size), gentle_rate(rng), size),
        ),
        Edge("a rate so large that the loss rises", [Case(floats([1, 3], [4, 0]), 1000.0, 1)]),
        Edge(STEEP, [Case(floats([1, 4], [0, 0]), 1000.0, 4)]),
        Edge(
            "a loss that has all but stopped falling",
            [
                Case(np.ones((2, 2)), 1.0, 12),
                Case(floats([1, 0], [0, 1]), 40.0, 12),
                Case(COUNTS, 1e-9, 12),
            ],
        ),
    ],
    tolerance=NEAR_ZERO,
    time_factor=4,
    hints=[
        "Your loss and gradient do all the arithmetic. What has to be carried from one step to "
        "the next?",
        "The slopes change when the logits do, so each step needs a fresh gradient. It points "
        "uphill.",
        "Look up np.zeros, which takes a shape. One subtraction of (V, V) arrays updates every "
        "logit at once.",
        "With 0 steps the list must still hold one loss. So record one before the loop, and one "
        "more after each update.",
    ],
)


@train.mistake(
    "climbs",
    "You add the gradient, so the loss rises. The gradient points uphill; step the other way.",
)
def _(counts, learning_rate, steps):
    return right.train(counts, -learning_rate, steps)


@train.mistake(
    "first-loss-missing",
    "You record a loss only after each update. The list begins with the loss of the all-zero "
    "logits, before any update.",
)
def _(counts, learning_rate, steps):
    logits, losses = right.train(counts, learning_rate, steps)
    return logits, losses[1:]


@train.mistake(
    "last-loss-missing",
    "You record a loss only before each update. The list ends with the loss of the logits that "
    "you return.",
)
def _(counts, learning_rate, steps):
    logits, losses = right.train(counts, learning_rate, steps)
    return logits, losses[:-1]


@train.mistake(
    "one-update-too-many",
    "Your losses are right, but you update the logits once more after the last of them. There is "
    "one more loss than there are updates.",
)
def _(counts, learning_rate, steps):
    logits, losses = right.train(counts, learning_rate, steps + 1)
    return logits, losses[:-1]


@train.mistake(
    "rate-ignored",
    "You subtract the whole gradient at every step. Scale it by the learning rate first.",
)
def _(counts, learning_rate, steps):
    return right.train(counts, 1.0, steps)


@train.mistake(
    "gradient-computed-once",
    "You use the gradient of the all-zero logits for every step. The slope changes as the logits "
    "move, so each step needs a new one.",
)
def _(counts, learning_rate, steps):
    step = -learning_rate * right.gradient(np.zeros(counts.shape), counts)
    return steps * step, [right.loss(done * step, counts) for done in range(steps + 1)]


@train.mistake("slopes-clipped", CLIPPED)
def _(counts, learning_rate, steps):
    path = [np.zeros(counts.shape)]
    for _ in range(steps):
        path.append(path[-1] - learning_rate * shortened(right.gradient(path[-1], counts)))
    return path[-1], [right.loss(logits, counts) for logits in path]


@train.mistake(
    "stops-when-settled",
    "You stop once the loss hardly changes. Take all the steps, so that there are always `steps +"
    " 1` losses.",
)
def _(counts, learning_rate, steps):
    _, losses = right.train(counts, learning_rate, steps)
    settled = np.flatnonzero(np.abs(np.diff(losses)) < 1e-9) + 1
    return right.train(counts, learning_rate, min(settled, default=steps))


@train.mistake(
    "stops-when-loss-rises",
    "You stop once the loss rises. Too large a rate can make it do that, and the list should show"
    " it: take all the steps.",
)
def _(counts, learning_rate, steps):
    _, losses = right.train(counts, learning_rate, steps)
    risen = np.flatnonzero(np.diff(losses) > 0) + 1
    return right.train(counts, learning_rate, min(risen, default=steps))
