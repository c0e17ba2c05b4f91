"""Lesson 6: Surprise and perplexity

A text's probability falls as the text grows, however good the model is. To
judge the model we want a score per step. It is built in three moves.

Surprise. When a symbol arrives that the model gave probability p, the model's
surprise, or surprisal, is

    surprise(p) = -log(p)                                               (1)

In base 2 the unit is the bit, and in base e the nat:

    p       1     0.5     0.25    0.01    0
    bits    0     1       2       6.644   infinite
    nats    0     0.693   1.386   4.605   infinite

Cross-entropy is the mean surprise over the N steps of a text:

    H = -sum(log(p[t]) for t in range(N)) / N                           (2)

Steps with probabilities 0.5 and 0.125 cost 1 bit and 3 bits, so 2 bits on
average. In nats, this is the "loss" that training a language model pushes down.
The sum in (2) is the log-likelihood of lesson 5, so the lowest loss and the
maximum likelihood are one goal. Counting has already reached it: no bigram
model has a lower loss on the corpus than your table.

Perplexity undoes the logarithm, in whichever base H was measured:

    perplexity = 2**H[bits] = exp(H[nats])                              (3)

Our 2 bits make a perplexity of 4: the model did as well as if it had guessed
among 4 equally likely symbols at every step. That is why perplexity is also
called the average branching factor. The best possible perplexity is 1.

Predict: One model scores the steps [0.5, 0.5, 0.5, 0.5]. Another is sure and
right three times, and then slips: [1, 1, 1, 1/16]. Which has the lower
perplexity?

Answer: Neither. Both pay 4 bits in 4 steps, for a perplexity of 2. One bad step
has cost all that three perfect ones saved.

The corpus's bigram table scores "the dog saw the mat." at 1.135 bits, a
perplexity of 2.196. It scores "the bird sat." at infinity: it has never seen
"b", and no number of good steps can average away one infinite surprise.

Mind what counts as a step. In lesson 5, P(first symbol) was part of a text's
probability. Here the first symbol is given, and only the predictions made
with the table are scored, so a text of 20 symbols has 19 steps.

Mind also what the score means. To be unsurprised by what follows "the capital
of Peru is", a model has to know the capital, so pushing the loss down forces
knowledge of the world into it. But a low loss says that a text is plausible to
the model, not that it is true: nowhere in the corpus does a dog see a mat. When
a large model writes something plausible and false, it is called hallucination.

Summary
-------

- Surprise is minus the log of a probability, in bits or in nats.
- Cross-entropy, or the loss, is the mean surprise. Lowering it is maximum
  likelihood.
- Perplexity is the same score as a branching factor: a number of equally
  likely choices.
- All three measure what is plausible, and not what is true.

Read next
---------

- Claude Shannon, 1951, "Prediction and Entropy of Printed English". People
  guess the next letter, and score about one bit.
- David MacKay, 2003, "Information Theory, Inference, and Learning Algorithms".
  Why surprise is a logarithm, and why to predict is to compress.

Questions to think about:

1. A model gives each of 15 symbols the same probability at every step. What
   is its perplexity, and does that depend on which of them the text uses?
2. The steps [0.5, 0.5] and [0.99, 0.01] have the same mean probability.
   Which has the lower perplexity, and what does that reward?
"""

import math

from ex02_probabilities import conditional_probability

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def surprise(p: float, base: float = 2.0) -> float:
    """Return the surprise of `p`: the number s for which base**-s is `p`.

    `p` is 0, or between 1e-300 and 1, both included. `base` is any number
    above 1: 2 gives bits and math.e gives nats. Return math.inf if `p` is 0.
    If `p` is 1, both 0.0 and -0.0 are right. Do not round.

    >>> surprise(0.25)
    2.0
    >>> round(surprise(0.5, math.e), 3)
    0.693
    >>> surprise(0.0)
    inf
    """
    raise NotImplementedError


def cross_entropy(probabilities: list[float], base: float = 2.0) -> float:
    """Return the mean surprise of the probabilities, in the given base.

    The list holds one probability per step, so it need not add up to 1. It is
    not empty, and may be so long that its product underflows. Its values and
    `base` are as in `surprise`. Return math.inf if any probability is 0. Do
    not round. Leave `probabilities` unchanged.

    >>> round(cross_entropy([0.5, 0.125]), 3)
    2.0
    >>> round(cross_entropy([0.5, 0.125], math.e), 3)
    1.386
    """
    raise NotImplementedError


def perplexity(probabilities: list[float]) -> float:
    """Return the perplexity of steps with these probabilities.

    That is the number n, whole or not, for which steps that all had the
    probability 1/n would have the same cross-entropy as these.

    The list is as in `cross_entropy`: not empty, and perhaps so long that its
    product underflows. Return math.inf if any probability is 0. Do not round.
    Leave `probabilities` unchanged.

    >>> round(perplexity([0.5, 0.125]), 3)
    4.0
    >>> round(perplexity([0.1] * 400), 3)
    10.0
    """
    raise NotImplementedError


def text_perplexity(table: Table, text: str) -> float:
    """Return the perplexity of the bigram `table` on `text`.

    Every symbol but the first is a step, with probability P(symbol | the
    symbol before it), so there are len(text) - 1 steps. There is at least
    one, and there may be so many that their product underflows. Return
    math.inf if a step's context or pair is unseen. Do not round. Leave
    `table` unchanged.

    >>> table = {"a": {"a": 1, "b": 1}, "b": {"a": 1, "b": 7}}
    >>> round(text_perplexity(table, "aba"), 3)  # the steps are 1/2 and 1/8
    4.0
    >>> text_perplexity(table, "abc")
    inf
    """
    raise NotImplementedError
