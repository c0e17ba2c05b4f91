"""Lesson 5: The probability of a text

So far the model has judged one symbol at a time. How likely is a whole text?
Imagine sampling it: the first symbol has to come out right, then the second
given the first, and so on. The chances multiply:

    P("the") = P("t") * P("h" | "t") * P("e" | "th")

This is the chain rule, and it is exact. For a text x of T symbols:

    P(x) = prod(P(x[t] | x[0], ..., x[t - 1]) for t in range(T))        (1)

The bigram model adds a shortcut, called the Markov assumption: it keeps only
the last symbol of each context, so P("e" | "h") stands in for P("e" | "th").

    P(x) = P(x[0]) * prod(P(x[t] | x[t - 1]) for t in range(1, T))      (2)

The first symbol has nothing before it, so no row of the table applies. Its
probability is its share of the plain symbol counts, called unigrams: 17 of
the corpus's 119 symbols are "t". Eight symbols thus make eight factors:

    symbol   t        h      e     (space)  c      a     t      .
    factor   17/119   8/17   8/8   8/8      4/30   4/4   9/15   3/17

Their product is P("the cat.") = 0.000949. No factor is above 1, so the
product can only shrink, and a single unseen pair makes it 0.

Predict: "the cat." is in the corpus, and "the sat." is not even English.
Which does the model find more likely?

Answer: "the sat.", at 0.00119. Only two factors differ, and 5/30 * 5/5 beats
4/30 * 4/4. The model judges pairs of neighbours, and never sees a word.

The product shrinks fast. 400 factors of 0.1 make 1e-400, but the smallest
positive float is about 5e-324, so Python answers 0.0. This is underflow: the
text is possible, and the computer can no longer tell it from one that is not.

Logarithms are the way out, because they turn a product into a sum:

    log(a * b) = log(a) + log(b)                                        (3)

The natural log of 0.1 is -2.303, and 400 of those add up to -921.0, a number
that a float holds with ease. A log probability is never above 0, and the
closer it is to 0, the likelier the text. Taken as a score for the model, it is
called the log-likelihood.

Summary
-------

- The chain rule makes a text's probability a product of one factor for each
  symbol, so a model of the next symbol is a model of whole texts.
- The Markov assumption cuts each context short. It is an approximation.
- Long products underflow, so we add log probabilities instead.

Read next
---------

- Brian Hayes, 2013, "First Links in the Markov Chain". How Markov counted the
  letters of a Pushkin poem by hand, and why.
- David Goldberg, 1991, "What Every Computer Scientist Should Know About
  Floating-Point Arithmetic". What a float can hold, and what it loses.

Questions to think about:

1. The model finds "ta" less likely than "the cat.", and "the" more likely.
   Which of the two could you have said without seeing the counts?
2. Why does it not help to multiply first and take the logarithm at the end?
"""

import math

from ex02_probabilities import conditional_probability

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def step_probabilities(unigrams: Row, table: Table, text: str) -> list[float]:
    """Return the chain rule's factors: one for each symbol of `text`.

    The first is the first symbol's share of the total count in `unigrams`.
    Each later one is the symbol's share of the row that the bigram `table`
    has for the symbol before it. The two need not come from the same corpus.

    A factor is 0.0 where its symbol, pair or context is unseen, and the
    factors after it are worked out as usual. Neither `text` nor `unigrams` is
    empty. Do not round. Leave `unigrams` and `table` unchanged.

    >>> table = {"a": {"a": 1, "b": 3}, "b": {"a": 2}}
    >>> step_probabilities({"a": 3, "b": 2}, table, "aba")
    [0.6, 0.75, 1.0]
    >>> step_probabilities({"a": 3, "b": 2}, table, "bba")
    [0.4, 0.0, 1.0]
    """
    raise NotImplementedError


def product(probabilities: list[float]) -> float:
    """Return all the probabilities multiplied together.

    Each is between 0 and 1, both included. The product of an empty list is
    1.0. Do not round, and do nothing about underflow: a product too small for
    a float comes out as 0.0. Leave `probabilities` unchanged.

    >>> product([0.5, 0.25, 0.5])
    0.0625
    >>> product([0.1] * 400)
    0.0
    """
    raise NotImplementedError


def log_probability(probabilities: list[float]) -> float:
    """Return the natural logarithm of the product of the probabilities.

    Each is between 0 and 1, both included. The result must be right even
    where the product itself underflows. Return -math.inf if any probability
    is 0, and 0.0 for an empty list. Do not round. Leave `probabilities`
    unchanged.

    >>> round(log_probability([0.5, 0.25]), 3)
    -2.079
    >>> round(log_probability([0.1] * 400), 1)
    -921.0
    >>> log_probability([0.5, 0.0])
    -inf
    """
    raise NotImplementedError
