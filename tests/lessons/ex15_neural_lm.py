import math

import numpy as np
from common import NEAR_ZERO
from logit_arrays import (
    CLIPPED,
    STEEP,
    check_many_decimals,
    floats,
    huge_rows,
    random_array,
    shortened,
    unshifted_softmax,
)

from grader.kit import Case, Edge, Exercise, Lesson, Rounded
from solutions import ex10_softmax
from solutions import ex15_neural_lm as right

lesson = Lesson(
    "A neural language model",
    answers=[
        "With all zeros, hidden is 0, so the output weights get no slope. They are 0 too, so no "
        "slope passes back through them. Only the output bias would learn, and it cannot see the "
        "context. Random numbers also let the hidden units differ, and so take on different jobs.",
        "It adds d rows to the hidden weights: 16 * 128 = 2,048 numbers, however long the context "
        "is already. The table becomes 65 times as large, each time.",
    ],
    builds_on=["ex10_softmax"],
    provided=["random_network", "tiny_network"],
)

TINY = {
    "embeddings": floats([1], [2]),
    "hidden_weights": floats([0.5], [0.25]),
    "hidden_bias": floats(-0.5),
    "output_weights": floats([1, -1]),
    "output_bias": floats(0, 0),
}
EMBEDDINGS = floats([1, 2], [3, 4], [5, 6])
LOGITS = floats([1, 0], [0, 0])
HUGE_LOGITS = floats([0, 1000], [0, -1000])
SQUARE = floats([1, 2], [3, 4])

ONE_CONTEXT = "a batch of one context"
REPEATED_TOKEN = "a token that occurs more than once"
REPEATED_TARGET = "a target that occurs more than once"
TOO_LARGE = "logits too large or too small for exp"


def rounded(*rows):
    """Rows of figures worked by hand, each row written as one string."""
    return [[Rounded(figure) for figure in row.split()] for row in rows]


def small_array(rng, *shape):
    """Between -0.6 and 0.6, so that tanh stays off its flat ends."""
    return (random_array(rng, *shape) / 5).round(2)


def batch_size(size):
    return 2 + size // 5


def distinct_contexts(rng, size):
    """Every token of the vocabulary, once."""
    batch, length = batch_size(size), 2 + size // 7
    tokens = rng.sample(range(batch * length), batch * length)
    return np.reshape(tokens, (batch, length)).tolist()


def repeating_contexts(rng, size):
    """Token 0 is twice in the first context, and in the last one too."""
    contexts = distinct_contexts(rng, size)
    contexts[0][0] = contexts[0][-1] = contexts[-1][0] = 0
    return contexts


def one_context(rng, size):
    return [rng.sample(range(2 + size // 2), 2 + size // 2)]


def one_token_each(rng, size):
    return [[token] for token in rng.sample(range(2 + size // 2), 2 + size // 2)]


def embeddings_for(rng, size, contexts):
    return small_array(rng, np.size(contexts), rng.randint(2, 2 + size // 4))


def network_for(rng, size, contexts):
    embeddings = embeddings_for(rng, size, contexts)
    vocab_size, dimension = embeddings.shape
    hidden_size = rng.randint(2, 2 + size // 3)
    return {
        "embeddings": embeddings,
        "hidden_weights": small_array(rng, len(contexts[0]) * dimension, hidden_size),
        "hidden_bias": small_array(rng, hidden_size),
        "output_weights": small_array(rng, hidden_size, vocab_size),
        "output_bias": small_array(rng, vocab_size),
    }


def lookups(make_contexts):
    def fresh(rng, size):
        contexts = make_contexts(rng, size)
        return Case(embeddings_for(rng, size, contexts), contexts)

    return fresh


embed_contexts = Exercise(
    "embed_contexts",
    examples=[
        Case(floats([1, 2], [3, 4], [5, 6], [7, 8]), [[2, 0], [1, 3]]).gives(
            floats([5, 6, 1, 2], [3, 4, 7, 8])
        )
    ],
    fresh=lookups(distinct_contexts),
    edges=[
        Edge(
            REPEATED_TOKEN,
            [
                Case(EMBEDDINGS, [[2, 0], [0, 1]]).gives(floats([5, 6, 1, 2], [1, 2, 3, 4])),
                Case(EMBEDDINGS, [[1, 1], [2, 1]]).gives(floats([3, 4, 3, 4], [5, 6, 3, 4])),
            ],
            lookups(repeating_contexts),
        ),
        Edge(
            ONE_CONTEXT,
            [Case(EMBEDDINGS, [[2, 0]]).gives(floats([5, 6, 1, 2]))],
            lookups(one_context),
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Where in the result does the embedding of contexts[b][1] begin? Follow the lesson's "
        "first table.",
        "There is no arithmetic here. Each id picks a row, and a context's rows are joined end to "
        "end.",
        "Look up indexing by an array of integers, and reshape.",
        "Indexing the embeddings with a (B, n) array of ids gives the shape (B, n, d). The "
        "numbers are then in the right order already.",
    ],
)
check_many_decimals(embed_contexts, position=0)


@embed_contexts.mistake(
    "not-joined",
    "You return a separate row for each token, shape (B, n, d). Join each context's embeddings "
    "into one row of n * d numbers.",
)
def _(embeddings, contexts):
    return embeddings[np.array(contexts)]


@embed_contexts.mistake(
    "embeddings-added",
    "You add up a context's embeddings, which loses the order of its tokens. Lay them side by "
    "side.",
)
def _(embeddings, contexts):
    return embeddings[np.array(contexts)].sum(axis=1)


@embed_contexts.mistake(
    "interleaved",
    "You take the first number of every embedding, then the second of each. Keep each embedding "
    "in one piece.",
)
def _(embeddings, contexts):
    return embeddings[np.array(contexts)].swapaxes(1, 2).reshape(len(contexts), -1)


@embed_contexts.mistake(
    "newest-first",
    "You begin each row with the last token of its context. Keep the order of the ids.",
)
def _(embeddings, contexts):
    return right.embed_contexts(embeddings, [context[::-1] for context in contexts])


def layers(make_contexts, scale=1):
    def fresh(rng, size):
        contexts = make_contexts(rng, size)
        network = network_for(rng, size, contexts)
        network["hidden_bias"] = (network["hidden_bias"] * scale).round(2)
        return Case(network, small_array(rng, len(contexts), len(network["hidden_weights"])))

    return fresh


hidden_and_logits = Exercise(
    "hidden_and_logits",
    examples=[
        Case(TINY | {"output_bias": floats(0, 1)}, floats([1, 2], [1, 0])).gives(
            [rounded("0.462", "0.000"), rounded("0.462 0.538", "0.000 1.000")]
        )
    ],
    fresh=layers(distinct_contexts),
    edges=[
        Edge(
            ONE_CONTEXT,
            [Case(TINY, floats([1, 2])).gives([rounded("0.462"), rounded("0.462 -0.462")])],
            layers(one_context),
        ),
        Edge(
            "sums too large for exp",
            [
                Case(TINY, floats([2000, 2], [-2000, 2])).gives(
                    [floats([1], [-1]), floats([1, -1], [-1, 1])]
                )
            ],
            layers(distinct_contexts, scale=100_000),
        ),
        Edge(
            "logits far from 0",
            [Case(TINY | {"output_weights": floats([1e5, -1e5])}, floats([1, 2], [0, 1]))],
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Print the shape of each array in the network. Which weights fit the inputs, and which "
        "fit the hidden layer?",
        "Each layer is a matrix product plus a bias. Only the first goes through tanh, after its "
        "bias is added.",
        "Use @ for the products, and np.tanh, which takes a whole array and never overflows.",
        "(B, n * d) times (n * d, H) gives (B, H), and broadcasting adds a bias of shape (H,) to "
        "every row. The second layer goes from (B, H) to (B, V) in the same way.",
    ],
)


@hidden_and_logits.mistake(
    "no-tanh",
    "You leave out tanh. Without it the two layers amount to a single linear one.",
)
def _(network, inputs):
    sums = inputs @ network["hidden_weights"] + network["hidden_bias"]
    return sums, sums @ network["output_weights"] + network["output_bias"]


@hidden_and_logits.mistake(
    "bias-after-tanh",
    "You add the hidden bias to the output of tanh. It is part of the sum that goes in.",
)
def _(network, inputs):
    hidden = np.tanh(inputs @ network["hidden_weights"]) + network["hidden_bias"]
    return hidden, hidden @ network["output_weights"] + network["output_bias"]


@hidden_and_logits.mistake(
    "output-bias-left-out",
    "Your logits lack the output bias, which lets a token be common whatever the context.",
)
def _(network, inputs):
    return right.hidden_and_logits(network | {"output_bias": 0}, inputs)


@hidden_and_logits.mistake(
    "tanh-on-logits",
    "You put the logits through tanh as well. Held between -1 and 1, they could never make one "
    "token much more likely than another.",
)
def _(network, inputs):
    hidden, logits = right.hidden_and_logits(network, inputs)
    return hidden, np.tanh(logits)


@hidden_and_logits.mistake(
    "probabilities-for-logits",
    "You return probabilities. Stop at the logits: the loss applies softmax itself.",
)
def _(network, inputs):
    hidden, logits = right.hidden_and_logits(network, inputs)
    return hidden, ex10_softmax.softmax(logits)


@hidden_and_logits.mistake(
    "tanh-from-exp",
    "You build tanh out of exp, which overflows for a large sum. The tanh of numpy does not.",
)
def _(network, inputs):
    sums = inputs @ network["hidden_weights"] + network["hidden_bias"]
    hidden = (np.exp(sums) - np.exp(-sums)) / (np.exp(sums) + np.exp(-sums))
    return hidden, hidden @ network["output_weights"] + network["output_bias"]


def distinct_targets(rng, size):
    batch, vocab_size = batch_size(size), 3 + size // 2
    return Case(random_array(rng, batch, vocab_size), rng.sample(range(vocab_size), batch))


def repeated_target(rng, size):
    logits, targets = distinct_targets(rng, size).args
    return Case(random_array(rng, len(targets) + 1, logits.shape[1]), [*targets, targets[0]])


def huge_logits(rng, size):
    # The least likely tokens come, so the loss is too large for rounding to show.
    logits = huge_rows(rng, batch_size(size), 3 + size // 2)
    return Case(logits, logits.argmin(axis=1).tolist())


batch_loss = Exercise(
    "batch_loss",
    examples=[Case(LOGITS, [1, 0]).gives(Rounded("1.003"))],
    fresh=distinct_targets,
    edges=[
        Edge(REPEATED_TARGET, [Case(LOGITS, [0, 0]).gives(Rounded("0.503"))], repeated_target),
        Edge(
            TOO_LARGE,
            [Case(HUGE_LOGITS, [0, 1]).gives(1000.0), Case(1000 * HUGE_LOGITS, [0, 1]).gives(1e6)],
            huge_logits,
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Of the B * V probabilities, how many does the loss use, and which?",
        "Each row gives one number to the mean: the log probability in its target's column. "
        "Lesson 10 has a function that gives log probabilities without underflow.",
        "Indexing with two lists, as in a[[0, 1], [2, 0]], picks a[0, 2] and a[1, 0]. np.arange "
        "makes the row numbers.",
        "Go from log probabilities of shape (B, V), to the B that you pick, to one number. Mind "
        "its sign.",
    ],
)


@batch_loss.mistake(
    "sum-for-mean",
    "You return the cost of the whole batch. The loss is the mean: divide by the number of rows.",
)
def _(logits, targets):
    return right.batch_loss(logits, targets) * len(targets)


@batch_loss.mistake(
    "sign-lost", "You return the mean log probability, which is negative. The loss is minus that."
)
def _(logits, targets):
    return -right.batch_loss(logits, targets)


@batch_loss.mistake(
    "bits-for-nats", "You measure the loss in bits. Here it is in nats: natural logs."
)
def _(logits, targets):
    return right.batch_loss(logits, targets) / math.log(2)


@batch_loss.mistake(
    "every-target-in-every-row",
    "You pick whole columns, so every row is scored on every target. Row b is scored on "
    "targets[b] alone.",
)
def _(logits, targets):
    return -ex10_softmax.log_softmax(logits)[:, targets].mean()


@batch_loss.mistake(
    "log-of-softmax",
    "You compute the probabilities and then take their log, but a tiny one has become 0 by then. "
    "Work with log probabilities from the start, as in lesson 10.",
)
def _(logits, targets):
    return -np.log(ex10_softmax.softmax(logits)[range(len(targets)), targets]).mean()


def one_hot(logits, targets):
    return np.eye(logits.shape[1])[targets]


loss_backward = Exercise(
    "loss_backward",
    examples=[Case(LOGITS, [1, 0]).gives(rounded("0.366 -0.366", "-0.250 0.250"))],
    fresh=distinct_targets,
    edges=[
        Edge(
            REPEATED_TARGET,
            [Case(LOGITS, [0, 0]).gives(rounded("-0.134 0.134", "-0.250 0.250"))],
            repeated_target,
        ),
        Edge(
            TOO_LARGE,
            [Case(HUGE_LOGITS, [0, 1]).gives(floats([-0.5, 0.5], [0.5, -0.5]))],
            huge_logits,
        ),
        Edge(STEEP, [Case(floats([9, 0]), [1])]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "If the target's logit rises, does the loss rise or fall? And if another logit rises?",
        "By formula (8), start from the probabilities. In each row, just one entry differs from "
        "them before you divide.",
        "The indexing that picked the targets in batch_loss also works on the left of -=. Use it "
        "on an array of your own, not on the argument.",
        "The shape stays (B, V), and B is the number of targets. Test yourself: every row adds up "
        "to 0, and only its target's entry can be negative.",
    ],
)


@loss_backward.mistake(
    "sum-for-mean",
    "You return the slopes of the total cost. The loss is a mean over the rows, so its slopes are "
    "divided by their number too.",
)
def _(logits, targets):
    return right.loss_backward(logits, targets) * len(targets)


@loss_backward.mistake(
    "mean-over-cells",
    "You divide by the number of logits. The loss has one term for each row, so divide by B.",
)
def _(logits, targets):
    return right.loss_backward(logits, targets) / logits.shape[1]


@loss_backward.mistake(
    "sign-reversed",
    "Your slopes point downhill. Raising the target's logit lowers the loss, so that slope is the "
    "negative one.",
)
def _(logits, targets):
    return -right.loss_backward(logits, targets)


@loss_backward.mistake(
    "only-the-target",
    "You give a slope only to each target. The other logits are in softmax's total, so raising "
    "one of them raises the loss.",
)
def _(logits, targets):
    return right.loss_backward(logits, targets) * one_hot(logits, targets)


@loss_backward.mistake(
    "no-shift",
    "You take exp of the logits as they are, which overflows for large ones. The softmax of "
    "lesson 10 shifts each row first.",
)
def _(logits, targets):
    return (unshifted_softmax(logits) - one_hot(logits, targets)) / len(targets)


@loss_backward.mistake("slopes-clipped", CLIPPED)
def _(logits, targets):
    return shortened(right.loss_backward(logits, targets))


def linear_case(rng, batch, width_in, width_out):
    shapes = (batch, width_in), (width_in, width_out), (batch, width_out)
    return Case(*(random_array(rng, *shape) for shape in shapes))


linear_backward = Exercise(
    "linear_backward",
    examples=[
        Case(SQUARE, floats([5], [6]), floats([1], [2])).gives(
            [floats([5, 6], [10, 12]), floats([7], [10]), floats(3)]
        ),
        Case(SQUARE, floats([1, 2], [0, 1]), floats([1, 0], [2, 3])).gives(
            [floats([1, 0], [8, 3]), floats([7, 9], [10, 12]), floats(3, 3)]
        ),
    ],
    fresh=lambda rng, size: linear_case(rng, *rng.sample(range(2, 5 + size // 4), 3)),
    edges=[
        Edge(
            ONE_CONTEXT,
            [
                Case(floats([1, 2]), floats([5], [6]), floats([3])).gives(
                    [floats([15, 18]), floats([3], [6]), floats(3)]
                )
            ],
            lambda rng, size: linear_case(rng, 1, *rng.sample(range(2, 4 + size // 4), 2)),
        ),
        Edge(STEEP, [Case(SQUARE, floats([5], [6]), floats([1e7], [-2e7]))]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "In each of the formulas (9) to (11), which index is summed over? That size must be "
        "missing from the result.",
        "Two of the three sums are matrix products, each with one matrix transposed. The third "
        "has nothing to multiply.",
        "You need @, the transpose .T, and sum with an axis.",
        "(B, I) comes from (B, J) times (J, I), and (I, J) from (I, B) times (B, J). Summing away "
        "axis 0 of (B, J) leaves (J,).",
    ],
)
check_many_decimals(linear_backward, position=2)


@linear_backward.mistake(
    "divided-again",
    "You average the slopes of the weights and the bias over the batch. d_y has been divided by "
    "B already, so the rows are only added up.",
)
def _(x, weights, d_y):
    return d_y @ weights.T, x.T @ d_y / len(x), d_y.mean(axis=0)


@linear_backward.mistake(
    "bias-not-summed",
    "Your d_bias still has a row for each context. They all share one bias, so add those rows up.",
)
def _(x, weights, d_y):
    return d_y @ weights.T, x.T @ d_y, d_y


@linear_backward.mistake(
    "bias-summed-along-rows",
    "You add up each row of d_y, which gives a number for each context. The bias has a number "
    "for each column.",
)
def _(x, weights, d_y):
    return d_y @ weights.T, x.T @ d_y, d_y.sum(axis=1)


@linear_backward.mistake(
    "weight-slopes-transposed",
    "Your d_weights has rows and columns swapped. Like the weights, it has a row for each column "
    "of x.",
)
def _(x, weights, d_y):
    return d_y @ weights.T, d_y.T @ x, d_y.sum(axis=0)


@linear_backward.mistake("slopes-clipped", CLIPPED)
def _(x, weights, d_y):
    return [slopes.clip(-100, 100) for slopes in right.linear_backward(x, weights, d_y)]


def tanh_case(rng, size):
    shape = batch_size(size), 2 + size // 3
    return Case((random_array(rng, *shape) * 0.3).round(2), random_array(rng, *shape))


def flat_end(rng, size):
    hidden, d_hidden = tanh_case(rng, size).args
    hidden[0, 0], hidden[-1, -1] = 1, -1
    return Case(hidden, d_hidden)


tanh_backward = Exercise(
    "tanh_backward",
    examples=[Case(floats([0.5, 0]), floats([2, 3])).gives(floats([1.5, 3]))],
    fresh=tanh_case,
    edges=[
        Edge(
            "the flat ends of tanh",
            [Case(floats([1, -1, -0.5]), floats([2, 3, 4])).gives(floats([0, 0, 3]))],
            flat_end,
        ),
        Edge(STEEP, [Case(floats([0.5, 0]), floats([2e7, -3e7])).gives(floats([1.5e7, -3e7]))]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "How many hidden numbers does one sum move? So is there anything to add up?",
        "The chain rule multiplies two rates: how fast tanh rises there, and how fast the loss "
        "rises with its output.",
        "Formula (12) gives the first rate from `hidden` as it is, so do not call tanh again. All "
        "shapes are (B, H): multiply entry by entry with *, not with @.",
    ],
)
check_many_decimals(tanh_backward, position=1)


@tanh_backward.mistake(
    "tanh-twice",
    "You apply tanh to hidden, which has been through it already. The rate comes straight from "
    "that output.",
)
def _(hidden, d_hidden):
    return right.tanh_backward(np.tanh(hidden), d_hidden)


@tanh_backward.mistake(
    "chain-broken",
    "You return the rate of tanh alone. To get the slope of the loss, multiply it by the slope "
    "that arrives from the next layer.",
)
def _(hidden, d_hidden):
    return 1 - hidden**2


@tanh_backward.mistake(
    "square-left-out",
    "You subtract the output of tanh from 1 without squaring it. Tanh is as flat near -1 as it is "
    "near 1.",
)
def _(hidden, d_hidden):
    return d_hidden * (1 - hidden)


@tanh_backward.mistake(
    "rate-of-sigmoid",
    "You use the rate of the sigmoid, a similar curve that runs from 0 to 1. Tanh has its own.",
)
def _(hidden, d_hidden):
    return d_hidden * hidden * (1 - hidden)


@tanh_backward.mistake("slopes-clipped", CLIPPED)
def _(hidden, d_hidden):
    return right.tanh_backward(hidden, d_hidden).clip(-5, 5)


def slopes_of_inputs(make_contexts, unused=0):
    def fresh(rng, size):
        contexts = make_contexts(rng, size)
        dimension = rng.randint(2, 2 + size // 4)
        embeddings = small_array(rng, np.size(contexts) + unused, dimension)
        d_inputs = random_array(rng, len(contexts), len(contexts[0]) * dimension)
        return Case(embeddings, contexts, d_inputs)

    return fresh


embedding_backward = Exercise(
    "embedding_backward",
    examples=[
        Case(np.ones((4, 2)), [[2, 0], [1, 3]], floats([1, 2, 3, 4], [5, 6, 7, 8])).gives(
            floats([3, 4], [5, 6], [1, 2], [7, 8])
        )
    ],
    fresh=slopes_of_inputs(distinct_contexts),
    edges=[
        Edge(
            REPEATED_TOKEN,
            [
                Case(np.ones((4, 1)), [[2, 0], [0, 1]], SQUARE).gives(floats([5], [4], [1], [0])),
                Case(np.ones((2, 1)), [[1, 1], [0, 1]], SQUARE).gives(floats([3], [7])),
            ],
            slopes_of_inputs(repeating_contexts),
        ),
        Edge(
            "a token that is in no context",
            [Case(EMBEDDINGS, [[1]], floats([7, 8])).gives(floats([0, 0], [7, 8], [0, 0]))],
            slopes_of_inputs(one_token_each, unused=1),
        ),
        Edge(
            STEEP,
            [Case(np.ones((2, 1)), [[1, 0]], floats([1e7, -2e7])).gives(floats([-2e7], [1e7]))],
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "In the example, why does token 0 get 5? Find its copies in the contexts, and the slopes "
        "in the same places.",
        "Cut each row of d_inputs into n pieces of d numbers. Each piece belongs to one id, and "
        "is added to that id's row in a table of zeros.",
        "A loop does that safely. For speed, look up np.add.at: a[ids] += pieces would count a "
        "repeated id only once.",
        "Flatten the contexts into B * n ids, and reshape d_inputs to (B * n, d). Piece k then "
        "belongs to id k.",
    ],
)
check_many_decimals(embedding_backward, position=2)


@embedding_backward.mistake(
    "last-copy-wins",
    "A repeated token keeps only the slope of its last copy. Add them all up, and beware that "
    "+= with a list of indices adds only once to a row that is listed twice.",
)
def _(embeddings, contexts, d_inputs):
    d_embeddings = np.zeros(embeddings.shape)
    d_embeddings[np.ravel(contexts)] += d_inputs.reshape(-1, embeddings.shape[1])
    return d_embeddings


@embedding_backward.mistake(
    "copies-averaged",
    "You average the slopes of a token's copies. Moving the embedding moves every copy, so their "
    "effects add up.",
)
def _(embeddings, contexts, d_inputs):
    copies = np.bincount(np.ravel(contexts), minlength=len(embeddings))
    return right.embedding_backward(embeddings, contexts, d_inputs) / copies.clip(1)[:, None]


@embedding_backward.mistake(
    "starts-from-embeddings",
    "You add the slopes to the embeddings themselves. Start from zeros: only the shape of the "
    "embeddings matters here.",
)
def _(embeddings, contexts, d_inputs):
    return embeddings + right.embedding_backward(embeddings, contexts, d_inputs)


@embedding_backward.mistake(
    "rows-missing",
    "Your result stops at the highest id in the batch. It needs a row for every token of the "
    "vocabulary.",
)
def _(embeddings, contexts, d_inputs):
    return right.embedding_backward(embeddings, contexts, d_inputs)[: np.max(contexts) + 1]


@embedding_backward.mistake("slopes-clipped", CLIPPED)
def _(embeddings, contexts, d_inputs):
    return right.embedding_backward(embeddings, contexts, d_inputs).clip(-5, 5)


def batches(make_contexts):
    def fresh(rng, size):
        contexts = make_contexts(rng, size)
        targets = rng.sample(range(np.size(contexts)), len(contexts))
        return Case(network_for(rng, size, contexts), contexts, targets)

    return fresh


backpropagate = Exercise(
    "backpropagate",
    examples=[
        Case(TINY, [[0, 1]], [1]).gives(
            {
                "embeddings": rounded("0.563", "0.282"),
                "hidden_weights": rounded("1.126", "2.252"),
                "hidden_bias": [Rounded("1.126")],
                "output_weights": rounded("0.331 -0.331"),
                "output_bias": [Rounded("0.716"), Rounded("-0.716")],
            }
        )
    ],
    fresh=batches(distinct_contexts),
    edges=[
        Edge(REPEATED_TOKEN, [Case(TINY, [[1, 1], [0, 1]], [0, 1])], batches(repeating_contexts)),
        Edge(STEEP, [Case(TINY | {"output_weights": floats([1e5, -1e5])}, [[0, 1]], [1])]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "In the lesson's figure, which arrays cross from left to right? You need them before you "
        "can go back.",
        "Your earlier functions do all the arithmetic. Go forward first, and keep the inputs and "
        "the hidden layer. The loss itself is not needed.",
        "Go back through the loss, the output layer, tanh, the hidden layer and the embeddings. "
        "Each takes the slopes that the one before it returned.",
        "linear_backward is called twice, each time with what went into that layer. Its first "
        "result travels on, and the other two go into your dict.",
    ],
)


def with_tanh_backward(tanh_step, network, contexts, targets):
    """The slopes, if `tanh_step(sums, d_hidden)` is taken for d_sums."""
    inputs = right.embed_contexts(network["embeddings"], contexts)
    sums = inputs @ network["hidden_weights"] + network["hidden_bias"]
    _, logits = right.hidden_and_logits(network, inputs)
    d_sums = tanh_step(sums, right.loss_backward(logits, targets) @ network["output_weights"].T)
    d_inputs, d_weights, d_bias = right.linear_backward(inputs, network["hidden_weights"], d_sums)
    return right.backpropagate(network, contexts, targets) | {
        "embeddings": right.embedding_backward(network["embeddings"], contexts, d_inputs),
        "hidden_weights": d_weights,
        "hidden_bias": d_bias,
    }


@backpropagate.mistake(
    "tanh-skipped",
    "You pass d_hidden straight to the hidden layer. Tanh lies between the two layers on the way "
    "back as well.",
)
def _(network, contexts, targets):
    return with_tanh_backward(lambda sums, d_hidden: d_hidden, network, contexts, targets)


@backpropagate.mistake(
    "sums-for-hidden",
    "You compute the rate of tanh from the sums that went in. The formula takes what came out.",
)
def _(network, contexts, targets):
    return with_tanh_backward(right.tanh_backward, network, contexts, targets)


@backpropagate.mistake(
    "embeddings-left-out",
    "You stop at the hidden layer. The embeddings are learned too, so they need their slopes.",
)
def _(network, contexts, targets):
    gradients = right.backpropagate(network, contexts, targets)
    del gradients["embeddings"]
    return gradients


@backpropagate.mistake(
    "divided-twice",
    "You divide the slopes by the size of the batch. d_logits was divided by it already, and all "
    "the others inherit that.",
)
def _(network, contexts, targets):
    gradients = right.backpropagate(network, contexts, targets)
    return {name: slopes / len(targets) for name, slopes in gradients.items()}


@backpropagate.mistake("slopes-clipped", CLIPPED)
def _(network, contexts, targets):
    gradients = right.backpropagate(network, contexts, targets)
    return {name: slopes.clip(-5, 5) for name, slopes in gradients.items()}


def updates(order):
    def fresh(rng, size):
        network = network_for(rng, size, one_context(rng, size))
        gradients = {name: random_array(rng, *network[name].shape) for name in order(network)}
        return Case(network, gradients, rng.randint(2, 9) / 10)

    return fresh


ONES = {name: np.ones_like(array) for name, array in TINY.items()}

training_step = Exercise(
    "training_step",
    examples=[
        Case(TINY, ONES, 0.25).gives(
            {
                "embeddings": floats([0.75], [1.75]),
                "hidden_weights": floats([0.25], [0]),
                "hidden_bias": floats(-0.75),
                "output_weights": floats([0.75, -1.25]),
                "output_bias": floats(-0.25, -0.25),
            }
        )
    ],
    fresh=updates(list),
    edges=[
        Edge(
            "gradients in another order",
            [Case(TINY, dict(reversed(ONES.items())), 0.5)],
            updates(reversed),
        ),
        Edge(STEEP, [Case(TINY, {name: 1e7 * array for name, array in TINY.items()}, 0.5)]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "A slope is positive. Should its parameter go up or down, to lower the loss?",
        "This is the update of lesson 11, once for each of the five arrays. Pair each with its "
        "slopes by name.",
        "Build a new dict of new arrays, say by a comprehension over items(). A copy of a dict "
        "still holds the same arrays, and -= would change them.",
    ],
)
check_many_decimals(training_step, position=0)


@training_step.mistake(
    "climbs", "You add the slopes, so the loss rises. They point uphill; step the other way."
)
def _(network, gradients, learning_rate):
    return right.training_step(network, gradients, -learning_rate)


@training_step.mistake(
    "rate-ignored", "You subtract the slopes whole. Scale them by the learning rate first."
)
def _(network, gradients, learning_rate):
    return right.training_step(network, gradients, 1.0)


@training_step.mistake(
    "embeddings-frozen",
    "You leave the embeddings as they were. Learning them along with the layers is what brings "
    "like tokens together.",
)
def _(network, gradients, learning_rate):
    return right.training_step(network, gradients | {"embeddings": 0}, learning_rate)


@training_step.mistake(
    "paired-by-position",
    "You pair the arrays of the two dicts by their order, which may differ. Pair them by name.",
)
def _(network, gradients, learning_rate):
    return right.training_step(network, dict(zip(network, gradients.values())), learning_rate)


@training_step.mistake("slopes-clipped", CLIPPED)
def _(network, gradients, learning_rate):
    clipped = {name: slopes.clip(-5, 5) for name, slopes in gradients.items()}
    return right.training_step(network, clipped, learning_rate)
