"""What the checks of lessons 5 to 8 share: makers of probability lists, and of texts to score.

The makers of texts return (table, context_length, text). Each puts in one kind of step, so that
a learner who misses one convention fails one edge.
"""

from itertools import product

from common import alphabet, untied_row

from grader.kit import Case


def probability(rng):
    """Far enough from 0 and 1 that a small epsilon in a logarithm has one verdict on them all."""
    return rng.randint(5, 85) / 100


def ordinary_list(rng, size):
    return Case([probability(rng) for _ in range(1 + size)])


def list_with_zero(rng, size):
    probabilities = [probability(rng) for _ in range(size)]
    probabilities.insert(rng.randint(0, size), 0.0)
    return Case(probabilities)


def underflowing_list(rng, size):
    """Factors below a half reach 0.0 in any order; larger ones can stick at 5e-324."""
    return Case([rng.randint(5, 30) / 100] * (700 + 50 * size))


def steps(context_length, text):
    """Each step of a text, as (context, symbol)."""
    return [(text[i - context_length : i], text[i]) for i in range(context_length, len(text))]


def some_length(rng, size):
    """A context length of 1 to 3 that keeps a small case small."""
    return rng.randint(1, 2 if size < 5 else 3)


def all_seen(rng, size, context_length, step_count=None):
    """A table with every context and pair over a few letters, and a text in those letters."""
    symbols = alphabet(rng, size)[: {2: 4, 3: 3}.get(context_length)]
    contexts = map("".join, product(symbols, repeat=context_length))
    table = {context: untied_row(rng, symbols) for context in contexts}
    text = "".join(rng.choices(symbols, k=context_length + (step_count or 1 + 2 * size)))
    return table, context_length, text


def forget(table, context, symbol):
    """Make a pair unseen. Its count goes to a letter that no text has, so no row is left empty."""
    row = table[context]
    row["X"] = row.get("X", 0) + row.pop(symbol)


def with_unseen_pair(rng, size, context_length):
    table, _, text = all_seen(rng, size, context_length)
    forget(table, *rng.choice(steps(context_length, text)))
    return table, context_length, text


def with_unseen_context(rng, size, context_length):
    """Only the first step is unseen: its context starts with a symbol that nothing predicts."""
    table, _, text = all_seen(rng, size, context_length)
    return table, context_length, rng.choice("?#%") + text[1:]


def underflowing_text(rng, size, context_length):
    """Every step is seen, but is so rare that a line of them multiplies to less than 1e-350."""
    table, _, text = all_seen(rng, size, context_length, step_count=75 + size)
    return {context: row | {"X": 10**6} for context, row in table.items()}, context_length, text
