"""Lesson 2: From counts to probabilities

Lesson 1 left you with a table of counts. Its row for "t" says what followed
"t" in the corpus:

    {" ": 6, ".": 3, "h": 8}

A count alone says little: 8 is a lot out of 17 and nothing out of 17,000.
Divide each count by the total of its row and you get shares that add up to 1:

    P(" " | "t") = 6/17 = 0.353
    P("." | "t") = 3/17 = 0.176
    P("h" | "t") = 8/17 = 0.471

Read P("h" | "t") as "the probability of h, given that t came just before".
What stands after the bar is the context. Every context has its own row, and so
its own total and its own distribution. For a context a and a symbol b, this
conditional probability is

    P(b | a) = count(a, b) / sum(count(a, c) for c in vocabulary)       (1)

Why these shares, and not others? Take a row in which "x" came 3 times and "y"
once. A model that gives "x" the probability p, and "y" the rest, gives those
four events together a probability that is called the likelihood:

    likelihood(p) = p**3 * (1 - p)                                      (2)

Predict: Which p makes the likelihood highest: 0.5, 0.75, 0.9 or 1?

Answer: 0.75, which is the share 3/4. The four likelihoods are 0.0625, 0.105,
0.0729 and 0. Betting everything on "x" is the worst of all, since "y" did come.

So it is in every row: no other numbers make the corpus as likely as the shares
do. Formula (1) is therefore called the maximum likelihood estimate. Training a
neural network has the same aim, but has to search for what counting finds at
once.

The shares are already a language model: something that takes a context and
returns a probability for each symbol that could come next. GPT-2 does the same
job with a longer context and a cleverer way to get the numbers. Neither returns
an answer. Choosing a symbol from the distribution is a separate step, and the
plainest way to choose is to take the most likely one, called the argmax.

Summary
-------

- Normalizing a row turns its counts into a distribution, which adds up to 1.
- A language model gives the conditional probability of each next symbol, given
  a context.
- Counting is maximum likelihood: the shares make the corpus as likely as it
  can be.

Read next
---------

- Joseph Blitzstein and Jessica Hwang, 2019, "Introduction to Probability".
  Chapter 2 teaches conditional probability, and its traps.
- Christopher Manning and Hinrich Schuetze, 1999, "Foundations of Statistical
  Natural Language Processing". Chapter 6 starts from maximum likelihood.

Questions to think about:

1. In the corpus P("e" | "h") is 1. Does that make P("h" | "e") 1 as well?
2. The model gives P("a" | "t") = 0. Is "ta" impossible in English?
"""

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def normalize(row: Row) -> dict[str, float]:
    """Return each symbol's share of the row's total count.

    `row` is not empty. The result is a new dict with the same keys, in any
    order, and its values are not rounded. Leave `row` unchanged.

    >>> normalize({"a": 1, "b": 3})
    {'a': 0.25, 'b': 0.75}
    """
    raise NotImplementedError


def conditional_probability(table: Table, context: str, symbol: str) -> float:
    """Return P(symbol | context): the symbol's share of the context's row.

    Return 0.0 if the table has no row for `context`, or if that row does not
    hold `symbol`. A context may have any length, even 0; look it up as it is.
    Leave `table` unchanged.

    >>> table = {"a": {"a": 1, "b": 3}, "b": {"a": 2}}
    >>> conditional_probability(table, "a", "b")
    0.75
    >>> conditional_probability(table, "z", "a")
    0.0
    """
    raise NotImplementedError


def most_likely(row: Row) -> str:
    """Return the symbol with the highest count.

    `row` is not empty. A tie goes to the symbol that comes first in sorted
    order, which is by code point: " " before "Z" before "a". The order of the
    keys in `row` plays no part. Leave `row` unchanged.

    >>> most_likely({"a": 1, "b": 3})
    'b'
    >>> most_likely({"t": 2, "h": 2, "a": 1})
    'h'
    """
    raise NotImplementedError
