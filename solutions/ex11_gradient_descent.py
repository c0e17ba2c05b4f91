"""Lesson 11: Learning by gradient descent

So far probabilities came from counting. A neural model has no counts inside
it, only parameters that can be adjusted, and it finds good ones by being a
little less wrong, over and over. This lesson trains the simplest such model: a
V by V table z of logits, with a row for each context and a column for each
next symbol. Softmax turns each row into a distribution: p[i, j] is the
probability of symbol j after context i.

The loss
--------

The loss says how wrong the model is. It is the cross-entropy of lesson 6, in
nats: the mean of -log P(symbol | context) over all N pairs of the text. Equal
pairs cost the same, so their counts c are all that you need:

    loss = -sum(sum(c[i, j] * log(p[i, j]) for j in range(V))
                for i in range(V)) / N      (1)

We will follow one small example:

    counts    a  b        all logits 0, so p is    a    b
    after a   1  3                                 0.5  0.5
    after b   4  0                                 0.5  0.5

Each of these N = 8 pairs costs -log(0.5), so the loss is 0.693.

The probability that a model gives to its training text is called the
likelihood. By lesson 5, the sum in (1) is the log of that, so the loss is also
called the negative log-likelihood. To lower the loss is to make the text more
probable, and choosing parameters that way is maximum likelihood.

Predict: After "a" came one "a" and three "b". Which P(b | a) makes those four
pairs most probable: 0.5, 0.75, or 0.9, since "b" is the favourite?

Answer: 0.75, the counted share. The three likelihoods are 0.063, 0.105 and
0.073. At 0.9 the model loses more on the one "a" than it gains on the rest.

Slopes
------

Move one logit, z[a, b], and hold the other three at 0. The loss traces a
valley:

    loss  ^
          |  *
    0.85  |
          |
    0.80  |                                               *
          |       *
    0.75  |                                          *
          |
    0.70  |            * <-- we start here      *
          |
    0.65  |                 *              *
          |                      *    *
          +-------------------------------------------------->
            -1         0         1         2         3    z[a, b]
    Figure: the loss as one logit moves. It is lowest at 1.1.

A real model has millions of parameters, and nobody can look over its whole
valley. But we can find the slope where we stand: how fast the loss rises as
one parameter rises, with all others held still. That is a partial derivative,
written d(loss) / d(z), or in print with a curly d. The gradient is the array
of all these slopes, one for each parameter, in the parameters' own shape.

To measure a slope, nudge the parameter by a small h each way, and divide the
rise of the loss by the distance:

    slope = (loss(z + h) - loss(z - h)) / (2 * h)      (2)

This is a finite difference. It is an estimate, which gets close when h is
small. With z[a, b] at 0.01 the loss is 0.6919, and at -0.01 it is 0.6944. So
the slope is -0.0025 / 0.02 = -0.125: raising this logit lowers the loss.

The gradient, by calculus
-------------------------

Finite differences run the model twice for every parameter, which is far too
slow to train with. Calculus gives all the slopes at once, and exactly. We need
three facts. The slope of exp(x) is exp(x). The slope of log(x) is 1 / x. And
when one function feeds another, their slopes multiply: that is the chain rule
of calculus, which shares only its name with lesson 5's.

Take one pair. For now let z be just its context's row, and p that row's
probabilities. Call the symbol that came the target, and the sum of the row's
exps the total. By lesson 10's log-softmax, the pair costs:

    cost = log(total) - z[target]      (3)

Raise any one logit z[j]. Only one term of the total moves, at the rate
exp(z[j]), and the log moves 1 / total times as fast as the total. Multiply the
two, and softmax appears:

    d(log(total)) / d(z[j]) = (1 / total) * exp(z[j]) = p[j]      (4)

The second term of (3) moves only if j is the target. Together:

    d(cost) / d(z[j]) = p[j] - (1 if j == target else 0)      (5)

That is what the model predicted minus what happened. Now go back to the whole
table, and add (5) up over the n[i] pairs whose context is i; n[i] is the total
of row i of the counts. Each of them brings p[i, j], and c[i, j] of them bring
a -1. Pairs from other rows bring nothing. The loss is a mean, so divide by N:

    d(loss) / d(z[i, j]) = (n[i] * p[i, j] - c[i, j]) / N      (6)

On top stands the expected count minus the real count. In the example, "a" is a
context 4 times, so the model expects "aa" twice and "ab" twice. The text has
them once and three times. That row of the gradient is
[(2 - 1) / 8, (2 - 3) / 8] = [0.125, -0.125].

The second number is the slope that we measured with (2). Comparing the two is
a gradient check, and is worth doing whenever you derive a gradient, because a
wrong one often still trains, only worse. `grade demo 11` checks yours.

Walking downhill
----------------

The gradient points uphill, so step against it, with every logit at once. Then
find the gradient at the new place, and step again. This is gradient descent.
The learning rate, eta, sets the size of the step:

    new_z = z - eta * (d(loss) / d(z))      (7)

At rate 1 the row's logits become [-0.125, 0.125], and P(b | a) moves from 0.5
to 0.562, towards the counted 3/4.

Predict: From 0.693, one step at rate 0.1 brings the loss to 0.678, at rate 1
to 0.556, and at rate 10 to 0.355. What about rate 100?

Answer: 3.125, far worse than at the start. A slope holds only nearby, and this
step crosses the valley and lands high on the other side. Too small a rate
crawls, and too large a rate overshoots.

What training finds
-------------------

On the corpus, at rate 10, the perplexity starts at 15, a blind guess among 15
symbols. It is 3.563 after 10 steps and 2.460 after 3,000. By then every
probability is within 0.004 of the one you got by counting in lesson 2.

That is no accident. Descent comes to rest where (6) is 0, with every expected
count equal to the real one. Counting is maximum likelihood, solved in one go.
But descent also works for models that no counting could fit, and large
language models are trained on this same loss.

Why should so plain a goal teach a model much? Because whatever helps to
predict the text lowers the loss. To go on from "The keys to the door" takes
grammar, from "17 + 25 =" arithmetic, and from "Marie Curie was born in" a
fact. A bigram table has no room for such things. A large model has, and to
predict well it is forced to learn something of the world that the text is
about.

Yet a low loss means only that the model finds its training text plausible.
Nothing in (1) asks whether a text is true. Where a model lacks the fact, it
still gives its probability to something that looks like one. A fluent, false
statement made that way is called a hallucination.

Summary
-------

- The loss is the mean negative log-likelihood. Lowering it is maximum
  likelihood, and for a table that gives the same answer as counting.
- The gradient holds a partial derivative for each parameter. For softmax with
  cross-entropy, it is what was predicted minus what happened.
- A gradient check compares the formula with finite differences.
- Gradient descent steps against the gradient, scaled by the learning rate.
- Predicting well takes knowledge, but the loss rewards what is plausible,
  whether or not it is true.

Read next
---------

- Goodfellow, Bengio and Courville, 2016, "Deep Learning". Section 4.3 is on
  gradient descent, and 5.5 on maximum likelihood.
- Kalai and Vempala, 2024, "Calibrated Language Models Must Hallucinate". Why a
  good predictor makes up facts, even when all its training text is true.

Questions to think about:

1. For which probabilities is a row of the gradient all zero?
2. The corpus never has "a" after "t". Will training ever bring P("a" | "t")
   to exactly 0?
3. Every row of the gradient adds up to 0. Which property of softmax, from
   lesson 10, says that it must? (When several logits rise together, the loss
   changes by the sum of their slopes.)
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

    The slopes are exact: an estimate by finite differences is not close enough.
    The arguments are as for `loss`, huge logits included. A row whose counts
    are all zero has a gradient of zeros. Leave both arrays unchanged.

    >>> counts = np.array([[1.0, 3.0], [4.0, 0.0]])
    >>> gradient(np.zeros((2, 2)), counts).round(3).tolist()
    [[0.125, -0.125], [-0.25, 0.25]]
    """
    expected = counts.sum(axis=1, keepdims=True) * softmax(logits)
    return (expected - counts) / counts.sum()


def train(counts: Array, learning_rate: float, steps: int) -> tuple[Array, list[float]]:
    """Return the logits that gradient descent reaches, and the list of losses.

    `counts` is as for `loss`, `learning_rate` is above 0 and `steps` is 0 or
    more. The logits start at zero, in the shape of `counts`. A step is the
    plain update of formula (7), on the loss of all the counts. Every step is
    taken, whatever the loss does, and nothing is clipped.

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
