"""Lesson 7: A longer context

After "t" the bigram model hesitates between "h", " " and ".". With one more
symbol to look at it would know better: in the corpus " t" is always followed
by "h", and "at" never is.

So let the context be the n symbols before, for any n. Slide along the text,
and at each step count one symbol under its context. For "banana" and n = 2:

    context   "ba"   "an"   "na"   "an"
    symbol    "n"    "a"    "n"    "a"

The first n symbols serve only as context, so a text has len(text) - n steps.
A context and its symbol together are called an n-gram, and are named for
their joint length: context length 1 counts bigrams, and 2 counts trigrams. At
context length 0 every symbol is a step, and the only context is "".

The model now makes a Markov assumption of order n: only the last n symbols
matter. If c is the context that they make, the estimate is that of lesson 2:

    P(b | c) = count(c, b) / sum(count(c, s) for s in vocabulary)       (1)

Score each table on the very corpus that it was counted on, and more context
looks like pure gain. (A blind guess among the 15 symbols has perplexity 15.)

    context length   contexts   loss in nats   perplexity
    0                1          2.3692         10.689
    1                15         0.8992         2.458
    2                31         0.3271         1.387
    3                44         0.2635         1.301
    4                56         0.2004         1.222

Predict: "the dog saw a cat." is not in the corpus, but each of its words is.
Its perplexity at context length 1 is 2.513. What happens at context length 2?

Answer: It becomes infinite, and it stays so for every longer context.

The trouble is that the same 119 symbols are being spread over ever more rows,
until most rows hold a single symbol and the table just recites. Low perplexity
on the training text is memory, not skill. The fair test is a text that was held
out, which means kept aside and never counted:

    perplexity at context length                  1        2
    "the cat sat on the mat." (in the corpus)     2.308    1.441
    "the dog saw a cat." (new)                    2.513    infinite

The corpus follows "w " only with "t", so "saw a" holds an unseen step, and
one is enough. A model that gains on its training text while it loses on new
text is overfitting. What we want is generalization: doing well on new text.

Summary
-------

- An n-gram model predicts from a fixed number of symbols before, and forgets
  all the rest.
- A longer context lowers the training loss, but leaves fewer counts in each
  row. This is data sparsity.
- Only held-out text tells generalization from overfitting.

Read next
---------

- Joshua Goodman, 2001, "A Bit of Progress in Language Modeling". Measures how
  far longer contexts, and other tricks, can take counting.
- Nicholas Carlini and others, 2021, "Extracting Training Data from Large
  Language Models". GPT-2 recites parts of its corpus too.

Questions to think about:

1. What is the loss on the corpus at context length 100, and what is that
   model good for?
2. A step is unseen at context length 2. Can the same position of the text be
   a seen step at context length 3, if both tables count the same corpus?
"""

import math

from ex02_probabilities import conditional_probability
from ex06_perplexity import cross_entropy

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def count_ngrams(text: str, context_length: int) -> Table:
    """Return how often each symbol follows each context in `text`.

    A context is a string: the `context_length` symbols just before. That
    length is 0 or more, and at 0 the context is "". Count each of the
    len(text) - context_length steps, even where they overlap. Case and spaces
    count, and there are no start or end marks. A context that nothing follows
    has no row, so a text too short for a step gives {}. Keys may be in any
    order.

    >>> count_ngrams("banana", 2)
    {'ba': {'n': 1}, 'an': {'a': 2}, 'na': {'n': 1}}
    >>> count_ngrams("banana", 0)
    {'': {'b': 1, 'a': 3, 'n': 2}}
    >>> count_ngrams("ba", 2)
    {}
    """
    table: Table = {}
    for i in range(context_length, len(text)):
        row = table.setdefault(text[i - context_length : i], {})
        row[text[i]] = row.get(text[i], 0) + 1
    return table


def unseen_steps(table: Table, context_length: int, text: str) -> int:
    """Return how many of the steps of `text` the table has never seen.

    The steps are as in `count_ngrams`, and there is at least one. Every
    context in `table` is `context_length` symbols long, which may be 0. A step
    is unseen if its context has no row, or if that row does not hold its
    symbol. An unseen step counts each time it occurs. Leave `table` unchanged.

    >>> table = {"ba": {"n": 1}, "an": {"a": 2}, "na": {"n": 1}}
    >>> unseen_steps(table, 2, "banan")
    0
    >>> unseen_steps(table, 2, "bands")  # "d" after "an", and "s" after "nd"
    2
    """
    return sum(
        text[i] not in table.get(text[i - context_length : i], {})
        for i in range(context_length, len(text))
    )


def ngram_loss(table: Table, context_length: int, text: str) -> float:
    """Return the mean surprise, in nats, over the steps of `text`.

    A step's probability is its symbol's share of its context's row. Every
    context in `table` is `context_length` symbols long, which may be 0. There
    are len(text) - context_length steps: at least one, and perhaps so many
    that their product underflows. Return math.inf if a step's context or pair
    is unseen. Do not round. Leave `table` unchanged.

    >>> table = {"ab": {"a": 1, "c": 1}, "ba": {"b": 1, "c": 7}}
    >>> round(ngram_loss(table, 2, "abab"), 3)  # the steps are 1/2 and 1/8
    1.386
    >>> ngram_loss(table, 2, "abb")
    inf
    """
    probabilities = [
        conditional_probability(table, text[i - context_length : i], text[i])
        for i in range(context_length, len(text))
    ]
    return cross_entropy(probabilities, base=math.e)
