"""Lesson 14: Kneser-Ney smoothing

Before we train a neural model, it needs a worthy rival, or baseline. This
lesson goes back to counting, and builds the n-gram model that was the one to
beat for many years.

Add-k smoothing treats all unseen symbols alike. If "zebr" was never counted,
it thinks "q" as likely to follow as "a", though the shorter context "br" knows
better. Turning to a shorter context when the long one has no count is called
back-off. Kneser-Ney refines that idea in three moves.

Interpolation
-------------

The long context's distribution, `higher`, is sharp but full of holes. The
shorter one's, `lower`, is vaguer and has fewer. Instead of choosing between
them, always mix the two. The weights add up to 1, so the mix does too. For a
symbol s:

    P(s) = weight * higher(s) + (1 - weight) * lower(s)      (1)

Absolute discounting
--------------------

One weight cannot suit every row: a row of a thousand counts deserves more
trust than a row of two. So take a fixed discount d off each count in the row,
and share out what that frees as `lower` would:

    P(s) = (max(count(s) - d, 0) + d * distinct * lower(s)) / total      (2)

`distinct` is the number of symbols in the row, and `total` is the sum of their
counts. With d = 0.75, the row {"b": 2} frees 0.75 of its 2 counts, and
{"b": 1000} only 0.75 of its 1000. All that is taken is handed back, so the
probabilities still add up to 1. The share of the row that is freed is called
its back-off weight.

Predict: The rows {"a": 4} and {"a": 1, "b": 1, "c": 1, "d": 1} both hold 4
counts. Which leaves more to the shorter context?

Answer: The second, which frees 3 of its 4 counts against 0.75. A context that
has brought something new every time is likely to do so again.

Continuation counts
-------------------

The shorter context matters most when the longer one has not seen the symbol.
So it should not say how common a symbol is, but how readily it turns up
somewhere new. In a text full of "queen" and "quick", "u" is common, yet it may
follow nothing but "q". Count the different symbols that came before it, and it
gets 1. In "banana":

    symbol    count    comes after     continuation count
    "a"       3        "b" and "n"     2
    "n"       2        "a"             1
    "b"       1        nothing         none

It works the same after a context. If "e" has followed "th" nine times and "sh"
four times, its continuation count after "h" is 2.

All three together
------------------

Interpolated Kneser-Ney has a table for each context length. The longest
context is asked about every step, and keeps its real counts. The shorter ones
only share out what is freed for surprises, so they have continuation counts.
Start from 1/V for each symbol, and discount your way up: the answer for each
context is the `lower` of the next longer one. A context that was never seen
has no row, and hands on what it was given.

            +--------------+   +--------------+   +------------+
            | after ""     |   | after "r"    |   | after "br" |
    1/V --->| continuation |-->| continuation |-->| real       |---> P
            | counts       |   | counts       |   | counts     |
            +--------------+   +--------------+   +------------+
    Figure: the probability of a symbol after "br". Each box applies (2).

Take "banana" with a context length of 1, so V = 3, and ask for "a" after "n".
The empty context has the row {"a": 2, "n": 1}, and "n" has {"a": 2}:

    start       1/3                                    = 0.333
    after ""    (2 - 0.75 + 0.75 * 2 * 0.333) / 3      = 0.583
    after "n"   (2 - 0.75 + 0.75 * 1 * 0.583) / 2      = 0.844

The two symbols that never followed "n" share the rest, and not equally: "n"
gets 0.094 and "b" 0.063.

Is it better?
-------------

Only held-out text can say: text that was not counted. On its own training
text, a model wins by remembering. Plain counting is maximum likelihood (lesson
11), so there smoothing can only make it worse. Doing well on the training
text and badly on new text is called overfitting.

Predict: On the held-out stories of `grade demo 14`, a context of 3 symbols
gives add-k a perplexity of 4.89, and Kneser-Ney 4.21. What happens to each
with a context of 6?

Answer: Add-k rises to 13.60, because many long contexts were never seen, and
there it guesses blindly. Kneser-Ney backs off, and improves to 3.97.

If you choose d or the context length on held-out text, that text has taught
the model something too, so a final score needs a third text. The three are
called the training, validation and test sets.

Even Kneser-Ney shares only between contexts that end alike. What it counts
after "cat" tells it next to nothing about "dog". Lesson 15's model can learn
that the two are similar.

Summary
-------

- Back-off turns to a shorter context when the long one has no count.
  Interpolation always mixes the two.
- Absolute discounting takes a fixed amount off each count, so a row gives away
  less the more evidence it has.
- A continuation count says in how many different contexts a symbol came.
  Kneser-Ney uses those for all but the longest context.
- Choose settings on a validation set, and report the score on a test set.

Read next
---------

- Kneser and Ney, 1995, "Improved backing-off for m-gram language modeling".
  The short paper that introduced continuation counts.
- Chen and Goodman, 1999, "An empirical study of smoothing techniques for
  language modeling". It compares the methods, and gives the form used here.

Questions to think about:

1. A longer context soon makes add-k worse on held-out text. Why does it hurt
   Kneser-Ney so much less?
2. Why does the longest context keep its real counts?
"""

from ex06_perplexity import perplexity
from ex07_context import count_ngrams

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def interpolate(
    higher: dict[str, float], lower: dict[str, float], weight: float
) -> dict[str, float]:
    """Return the mix of two distributions that gives `higher` this `weight`.

    Both map symbols to probabilities that add up to 1, and 0 < weight < 1.
    `lower` has every symbol of `higher` and perhaps more; a symbol missing
    from `higher` has probability 0 there. The result has the symbols of
    `lower`, in any order, and `lower` has the rest of the weight, as in formula
    (1). Do not round. Leave both arguments unchanged.

    >>> interpolate({"a": 1.0}, {"a": 0.5, "b": 0.5}, 0.75)
    {'a': 0.875, 'b': 0.125}
    """
    return {
        symbol: weight * higher.get(symbol, 0.0) + (1 - weight) * lower[symbol] for symbol in lower
    }


def discounted_probability(row: Row, symbol: str, lower: float, discount: float = 0.75) -> float:
    """Return the probability of `symbol` by absolute discounting.

    That is its share of the row's total once every symbol in `row` has given up
    `discount` of its count, and `symbol` has received the fraction `lower` of
    all that was given up: formula (2).

    `row` is not empty. A symbol that it lacks has a count of 0, and gives up
    nothing. `lower` is the probability that a shorter context gives `symbol`,
    and 0 < discount < 1. Do not round. Leave `row` unchanged.

    >>> discounted_probability({"a": 3, "b": 1}, "a", 0.5)  # (2.25 + 0.75) / 4
    0.75
    >>> discounted_probability({"a": 3, "b": 1}, "c", 0.25, 0.5)  # 0.25 / 4
    0.0625
    """
    kept = max(row.get(symbol, 0) - discount, 0)
    freed = discount * len(row)
    return (kept + freed * lower) / sum(row.values())


def continuation_counts(table: Table) -> Table:
    """Return the continuation counts for contexts one symbol shorter.

    The contexts of `table` all have the same length, 1 or more. Shorten each
    by dropping its first symbol, the oldest. In the result, a symbol's count
    after a short context is the number of contexts of `table` that shorten to
    it and have that symbol in their row, however large its count is there.

    Counts of 0 are left out, and an empty table gives {}. Keys may be in any
    order. Leave `table` unchanged.

    >>> continuation_counts({"b": {"a": 1}, "a": {"n": 2}, "n": {"a": 2}})
    {'': {'a': 2, 'n': 1}}
    >>> continuation_counts({"th": {"e": 9, "a": 2}, "sh": {"e": 4}})
    {'h': {'e': 2, 'a': 1}}
    """
    shorter: Table = {}
    for context, row in table.items():
        counts = shorter.setdefault(context[1:], {})
        for symbol in row:
            counts[symbol] = counts.get(symbol, 0) + 1
    return shorter


def kneser_ney_tables(text: str, context_length: int) -> list[Table]:
    """Return one table for each context length from 0 to `context_length`.

    The table at index n has contexts of n symbols. The last holds the real
    counts, as from lesson 7's `count_ngrams`. Each of the others holds the
    continuation counts of the text's real counts at length n + 1. (Taking them
    from the next table in the list would lose the start of the text.)

    `context_length` is 0 or more, and `text` is longer than that.

    >>> kneser_ney_tables("abab", 1)
    [{'': {'b': 1, 'a': 1}}, {'a': {'b': 2}, 'b': {'a': 1}}]
    >>> kneser_ney_tables("abc", 2)
    [{'': {'b': 1, 'c': 1}}, {'b': {'c': 1}}, {'ab': {'c': 1}}]
    >>> kneser_ney_tables("abab", 0)
    [{'': {'a': 2, 'b': 2}}]
    """
    shorter = [continuation_counts(count_ngrams(text, n + 1)) for n in range(context_length)]
    return [*shorter, count_ngrams(text, context_length)]


def kneser_ney_probability(
    tables: list[Table], context: str, symbol: str, vocab_size: int, discount: float = 0.75
) -> float:
    """Return P(symbol | context) by interpolated Kneser-Ney.

    `tables[n]` has contexts of n symbols; use its counts as they are. There is
    at least one table, and `context` has len(tables) - 1 symbols.

    Each ending of `context`, from the empty one to the whole, has a probability
    for `symbol`. If the ending has a row in its table, that is the row's
    `discounted_probability`, with the next shorter ending's as `lower`. If it
    has none, it is just the shorter ending's. Below the empty ending stands
    1 / vocab_size. The result is the probability of the whole context.

    Use `vocab_size` as given, whatever `symbol` is; 0 < discount < 1. Do not
    round. Leave `tables` unchanged.

    Here "b" goes from 1/3 to (0.25 + 1.5 / 3) / 4 = 0.1875, and on to
    (1.25 + 0.75 * 0.1875) / 2. The three symbols add up to 1:

    >>> tables = [{"": {"a": 3, "b": 1}}, {"a": {"b": 2}}]
    >>> [kneser_ney_probability(tables, "a", symbol, 3) for symbol in "abc"]
    [0.2578125, 0.6953125, 0.046875]
    >>> kneser_ney_probability(tables, "c", "b", 3)
    0.1875
    """
    probability = 1 / vocab_size
    for n, table in enumerate(tables):
        ending = context[len(context) - n :]  # context[-0:] would be all of it
        if ending in table:
            probability = discounted_probability(table[ending], symbol, probability, discount)
    return probability


def held_out_perplexity(
    tables: list[Table], text: str, vocab_size: int, discount: float = 0.75
) -> float:
    """Return the perplexity of the Kneser-Ney model `tables` on `text`.

    The context length is len(tables) - 1, and may be 0. As in lesson 8, a step
    is a symbol with that many symbols before it, so the first few are only
    context. There is at least one step, and perhaps so many that their product
    underflows.

    Every step, seen or not, gets its probability as in
    `kneser_ney_probability`. Do not round. Leave `tables` unchanged.

    >>> tables = [{"": {"a": 3, "b": 1}}, {"a": {"b": 2}}]
    >>> round(held_out_perplexity(tables, "aba", 3), 3)  # 0.6953125, 0.6875
    1.446
    """
    n = len(tables) - 1
    probabilities = [
        kneser_ney_probability(tables, text[i - n : i], text[i], vocab_size, discount)
        for i in range(n, len(text))
    ]
    return perplexity(probabilities)
