"""Lesson 14: Kneser-Ney smoothing

Add-k smoothing treats all unseen symbols alike. If "zebr" was never counted,
it thinks "q" as likely to follow as "a", though the shorter context "br" knows
better. This lesson asks the shorter context, in three moves.

1. Interpolation. Mix the long context's distribution, which is sharp but full
of holes, with the shorter one's. The weights add up to 1, so the mix does too:

    P(symbol) = weight * higher(symbol) + (1 - weight) * lower(symbol)

2. Absolute discounting. One weight cannot suit every row: a row of a thousand
counts deserves more trust than a row of two. So take a fixed discount d off
each count in the row, and share out what that frees as `lower` would:

    P(symbol) = (max(count - d, 0) + d * distinct * lower(symbol)) / total

`distinct` is the number of symbols in the row. With d = 0.75, the row {"b": 2}
frees 0.75 of its 2 counts, and {"b": 1000} only 0.75 of its 1000. All that is
taken is handed back, so the probabilities still add up to 1.

3. Continuation counts. The shorter context matters most when the longer one
has not seen the symbol. So it should not say how common a symbol is, but how
readily it turns up somewhere new. In a text full of "queen" and "quick", "u"
is common, yet it may follow nothing but "q". Count the different symbols that
came before it, and it gets 1. In "banana":

    symbol    count    comes after     continuation count
    "a"       3        "b" and "n"     2
    "n"       2        "a"             1
    "b"       1        nothing         none

Interpolated Kneser-Ney puts the three together. The longest context keeps its
real counts, and every shorter one has continuation counts. Start from 1/V for
each symbol, and discount your way up: the answer for each context is the
`lower` of the next longer one.

Is it better? Only held-out text can say: text that was not counted. On its own
training text, a model wins by remembering and smoothing looks like a loss. If
you choose d or the context length on held-out text, that text has taught the
model something too, so a final score needs a third text.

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
    """Return weight * higher + (1 - weight) * lower, symbol by symbol.

    Both map symbols to probabilities that add up to 1, and 0 < weight < 1.
    `lower` has every symbol of `higher` and perhaps more; a symbol missing
    from `higher` has probability 0 there. The result has the symbols of
    `lower`, in any order. Do not round. Leave both arguments unchanged.

    >>> interpolate({"a": 1.0}, {"a": 0.5, "b": 0.5}, 0.75)
    {'a': 0.875, 'b': 0.125}
    """
    raise NotImplementedError


def discounted_probability(row: Row, symbol: str, lower: float, discount: float = 0.75) -> float:
    """Return the probability of `symbol` by absolute discounting.

        (max(count - discount, 0) + discount * distinct * lower) / total

    `count` is the symbol's count in `row`, or 0 if it is not there. `distinct`
    is the number of symbols in `row`, which is not empty, and `total` is the
    sum of their counts. `lower` is the probability that a shorter context
    gives this symbol, and 0 < discount < 1. Do not round. Leave `row`
    unchanged.

    >>> discounted_probability({"a": 3, "b": 1}, "a", 0.5)  # (2.25 + 0.75) / 4
    0.75
    >>> discounted_probability({"a": 3, "b": 1}, "c", 0.25, 0.5)  # 0.25 / 4
    0.0625
    """
    raise NotImplementedError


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
    raise NotImplementedError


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
    raise NotImplementedError


def kneser_ney_probability(
    tables: list[Table], context: str, symbol: str, vocab_size: int, discount: float = 0.75
) -> float:
    """Return P(symbol | context) by interpolated Kneser-Ney.

    `tables[n]` has contexts of n symbols; use its counts as they are. There is
    at least one table, and `context` has len(tables) - 1 symbols.

    Start with the probability 1 / vocab_size. Then, for n from 0 up, look in
    `tables[n]` for the last n symbols of `context`. If they have a row, the
    new probability is its `discounted_probability`, with the old one as
    `lower`. If they have none, the probability stays as it is.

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
    raise NotImplementedError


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
    raise NotImplementedError
