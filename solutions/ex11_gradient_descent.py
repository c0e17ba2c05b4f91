"""Lesson 11: Learning by gradient descent

So far probabilities came from counting. A neural model has no counts inside
it, only numbers that can be adjusted, and it finds good ones by being a little
less wrong, over and over. This lesson trains the simplest such model: a V by V
table of logits, with a row for each context and a column for each next symbol.
Softmax turns each row into a distribution.

The loss says how wrong the model is. It is the cross-entropy of lesson 6, in
nats: the mean of -log P(symbol | context) over all N pairs of the text. Equal
pairs cost the same, so their counts are all that you need.

    counts    a  b        all logits 0, so P is    a    b
    after a   1  3                                 0.5  0.5
    after b   4  0                                 0.5  0.5

Each of these N = 8 pairs costs -log(0.5), so the loss is 0.693.

The gradient says, for each logit, how fast the loss rises as that logit rises.
Take one pair. By the formula of lesson 10, its cost is log(total of the row's
exps) minus the logit of the symbol that came. Raise any logit z of the row,
and the total grows at the rate exp(z), so its log grows at exp(z) / total:
the slope of the first term is that logit's probability. The slope of the
second is -1 for the symbol that came and 0 for the others. Add this up over
all the pairs and divide by N:

    gradient = (expected count - real count) / N
    expected count = total of the row's counts * P(symbol | context)

Above, "a" is a context 4 times, so the model expects "aa" twice and "ab"
twice. The text has them once and three times. That row of the gradient is
[(2 - 1) / 8, (2 - 3) / 8] = [0.125, -0.125].

To lower the loss, step against the gradient. The learning rate sets the size
of the step: at rate 1 the row's logits become [-0.125, 0.125], and P(b | a)
moves from 0.5 to 0.562, towards the counted 3/4. Too small a rate crawls. Too
large a rate overshoots, and the loss can rise.

On the corpus, at rate 10, the perplexity starts at 15, a blind guess among 15
symbols. It is 3.563 after 10 steps and 2.460 after 3,000. By then every
probability is within 0.004 of the one you got by counting in lesson 2. So
descent has found nothing new here, but it also works for models that no
counting could fit, and large language models are trained on this same loss.
A low loss means that the model finds its training text plausible. Nothing in
the loss asks whether a text is true.

Questions to think about:

1. For which probabilities is a row of the gradient all zero?
2. The corpus never has "a" after "t". Will training ever bring P("a" | "t")
   to exactly 0?
"""

import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]


def loss(logits: Array, counts: Array) -> float:
    """Return the mean of -log P(symbol | context) over the counted pairs.

    Both arrays have shape (V, V), with a row for each context and a column for
    each next symbol. P is the softmax of each row of `logits`, and the log is
    natural. A pair counts as many times as `counts` says.

    Logits are finite, between -1e6 and 1e6, and so the loss is finite too,
    even where a probability is too small for a float. Counts are floats, none
    negative. A row of them may be all zero, but not the whole array. Leave
    both arrays unchanged.

    >>> counts = np.array([[1.0, 3.0], [4.0, 0.0]])
    >>> round(loss(np.zeros((2, 2)), counts), 3)
    0.693
    >>> round(loss(np.array([[0.0, 1.0], [1.0, 0.0]]), counts), 3)
    0.438
    """
    return float(-(counts * log_softmax(logits)).sum() / counts.sum())


def gradient(logits: Array, counts: Array) -> Array:
    """Return the slope of `loss(logits, counts)` for each logit, shape (V, V).

    Use the lesson's formula: an estimate made by nudging each logit is not
    exact enough. The arguments are as for `loss`, huge logits included. A row
    whose counts are all zero has a gradient of zeros. Leave both arrays
    unchanged.

    >>> counts = np.array([[1.0, 3.0], [4.0, 0.0]])
    >>> gradient(np.zeros((2, 2)), counts).round(3).tolist()
    [[0.125, -0.125], [-0.25, 0.25]]
    """
    expected = counts.sum(axis=1, keepdims=True) * softmax(logits)
    return (expected - counts) / counts.sum()


def train(counts: Array, learning_rate: float, steps: int) -> tuple[Array, list[float]]:
    """Run gradient descent, and return the last logits and the list of losses.

    `counts` is as for `loss`, `learning_rate` is above 0 and `steps` is 0 or
    more. Start from logits that are all zero, in the shape of `counts`. Then,
    `steps` times, subtract `learning_rate` times the gradient at the current
    logits. Take every step, whatever the loss does, and clip nothing.

    `losses[i]` is the loss after i updates, so there are `steps + 1` of them:
    the first is that of the zeros and the last that of the logits you return.
    Leave `counts` unchanged.

    >>> logits, losses = train(np.array([[1.0, 3.0], [4.0, 0.0]]), 1.0, 1)
    >>> logits.round(3).tolist()
    [[-0.125, 0.125], [0.25, -0.25]]
    >>> [round(value, 3) for value in losses]
    [0.693, 0.556]
    """
    logits = np.zeros(counts.shape)
    losses = [loss(logits, counts)]
    for _ in range(steps):
        logits = logits - learning_rate * gradient(logits, counts)
        losses.append(loss(logits, counts))
    return logits, losses
