"""Lesson 8: Smoothing

A counted model takes "I never saw it" to mean "it cannot happen", and pays
with an infinite perplexity on almost any new text. Smoothing moves a little
probability from what was seen to what was not.

The simplest way is to pretend that each of the V symbols of the vocabulary
followed each context k more times than it really did. Every count grows by k,
so the row's total grows by k * V:

    P(symbol | context) = (count + k) / (total + k * V)                 (1)

This is add-k smoothing; with k = 1 it is called add-one, or Laplace. The
pretended counts are called pseudocounts. The corpus has V = 15, and its row for
"h" is {"e": 8}. With k = 1:

    "e"                     (8 + 1) / (8 + 15) = 9/23
    each of the other 14    (0 + 1) / (8 + 15) = 1/23

That adds up to 23/23, as it must. A context that was never seen has a total
of 0, so it gives every symbol 1/V: the model admits that it has no idea.

The insurance has a price. P("e" | "h") fell from 1 to 0.39, and familiar
texts score worse. Here are the perplexities at context length 2:

                                 counted     add-one
    "the cat sat on the mat."    1.441       4.287
    "the dog saw a cat."         infinite    4.860
    "a bird saw the dog."        infinite    6.674

The last line cheats a little. "b", "i" and "r" are not among the 15 symbols,
yet the formula hands each a share, on top of shares that already add up to 1.
The exercises do the same and use V as it is given. A real system closes the
gap: it adds one "unknown" symbol to the vocabulary, counts it in V, and puts
it in place of every stranger, so that each row is a true distribution.

Predict: Keep the row {"e": 8} and k = 1, but take a vocabulary of 50,000
symbols, as a model of words would have. Roughly what is P("e" | "h") now?

Answer: 9/50,008, or 0.00018. The 8 real counts drown in 50,000 pretended ones.
A large vocabulary needs a far smaller k, or the better smoothing of lesson 14.

Counting cannot tell you k. It is a hyperparameter: a setting that you choose by
trying several values on held-out text, which is then called a validation set.

Summary
-------

- Maximum likelihood gives probability 0 to whatever the corpus lacks.
- Add-k smoothing adds a pseudocount to every cell. It does worse on the
  training text, and keeps the perplexity of new text finite.
- k is a hyperparameter, to be chosen on a validation set.
- An "unknown" symbol stands in for those that are out of vocabulary.

Read next
---------

- William Gale and Kenneth Church, 1994, "What's Wrong with Adding One?". How
  badly add-one does on words.
- Stanley Chen and Joshua Goodman, 1999, "An Empirical Study of Smoothing
  Techniques for Language Modeling". The contest that Kneser-Ney won.

Questions to think about:

1. What does the model turn into as k grows huge? And as k shrinks toward 0?
2. You want the k with the lowest perplexity. Why must you measure that on a
   text that the table was not counted on?
"""

from ex06_perplexity import perplexity

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def add_k_probability(
    table: Table, context: str, symbol: str, vocab_size: int, k: float = 1.0
) -> float:
    """Return P(symbol | context) with add-k smoothing.

    That is the symbol's share of the context's row, once `vocab_size` symbols
    have each gained `k` counts there. `symbol` is always one of those that
    gain, even if the row lacks it. A context with no row starts from no counts
    at all. A context may have any length, even 0; look it up as it is.

    `k` is above 0 and need not be whole. `vocab_size` is at least 1; use it as
    given, whichever symbols the table holds and whatever `symbol` is. Do not
    round. Leave `table` unchanged.

    >>> table = {"a": {"a": 1, "b": 5}}
    >>> add_k_probability(table, "a", "b", 4)  # (5 + 1) / (6 + 4)
    0.6
    >>> add_k_probability(table, "a", "c", 4, 0.5)  # (0 + 0.5) / (6 + 2)
    0.0625
    >>> add_k_probability(table, "c", "a", 4)  # (0 + 1) / (0 + 4)
    0.25
    """
    row = table.get(context, {})
    return (row.get(symbol, 0) + k) / (sum(row.values()) + k * vocab_size)


def smoothed_perplexity(
    table: Table, context_length: int, text: str, vocab_size: int, k: float = 1.0
) -> float:
    """Return the perplexity of `table` on `text`, with add-k smoothing.

    As in lesson 7, a step is a symbol with the `context_length` symbols before
    it. That is the length of every context in `table`, and it may be 0. There
    are len(text) - context_length steps: at least one, and perhaps so many
    that their product underflows.

    Every step, seen or not, gets its probability as in `add_k_probability`,
    so the result is finite. Use `vocab_size` as given, even if `text` has
    symbols outside the vocabulary. Do not round. Leave `table` unchanged.

    >>> table = {"a": {"b": 3, "c": 1}, "b": {"a": 4}}
    >>> round(smoothed_perplexity(table, 1, "abc", 4), 3)  # 4/8, then 1/8
    4.0
    """
    probabilities = [
        add_k_probability(table, text[i - context_length : i], text[i], vocab_size, k)
        for i in range(context_length, len(text))
    ]
    return perplexity(probabilities)
