from common import BIGRAMS, RATIO, UNCLAMPED, alphabet, full_table, untied_row

from grader.kit import Case, Edge, Exercise, Lesson, Rounded

lesson = Lesson(
    "From counts to probabilities",
    answers=[
        'No. The two come from different rows. Every "h" in the corpus is followed by "e", but '
        'every "e" is followed by a space, so P("h" | "e") is 0.',
        'No: "table" has it. The 0 says only that these 119 characters never show the pair. A '
        "counted model cannot tell unseen from impossible, which lesson 8 repairs.",
    ],
)

AFTER_SPACE = {
    "a": "0.133",
    "c": "0.133",
    "d": "0.133",
    "l": "0.033",
    "m": "0.067",
    "o": "0.100",
    "s": "0.167",
    "t": "0.233",
}
PUBLISHED_ROWS = {
    " ": AFTER_SPACE,
    "t": {" ": "0.353", ".": "0.176", "h": "0.471"},
    "a": {" ": "0.200", "n": "0.067", "t": "0.600", "w": "0.133"},
}
# context: its most likely symbol, that symbol's count, and the row's total
PUBLISHED_BEST = {
    "t": ("h", 8, 17),
    "h": ("e", 8, 8),
    "e": (" ", 8, 8),
    "s": ("a", 5, 5),
    " ": ("t", 7, 30),
    ".": (" ", 4, 4),
}


def ordinary_row(rng, size):
    return Case(untied_row(rng, alphabet(rng, size)))


def lopsided_row(rng, size):
    return Case(untied_row(rng, alphabet(rng, size)) | {"!": 10 ** rng.randint(9, 13)})


normalize = Exercise(
    "normalize",
    examples=[
        Case(BIGRAMS[context]).gives({symbol: Rounded(p) for symbol, p in row.items()})
        for context, row in PUBLISHED_ROWS.items()
    ],
    fresh=ordinary_row,
    edges=[
        Edge("a row with one symbol", [Case({"a": 4}).gives({"a": 1.0})]),
        Edge("a very rare symbol", [Case({"a": 1, "b": 10**12 - 1})], lopsided_row),
    ],
    tolerance=RATIO,
    hints=[
        "The shares must add up to 1. Which one number do you divide every count by?",
        "Add up the row's counts once, before anything else. Then build a new dict from the old.",
        "Look up dict.values for the total, and dict.items with a dict comprehension for the "
        "shares.",
    ],
)


@normalize.mistake(
    "divided-by-symbol-count",
    "You divided by how many different symbols the row has. The shares add up to 1 only if you "
    "divide by how many times they were seen in all.",
)
def _(row):
    return {symbol: count / len(row) for symbol, count in row.items()}


@normalize.mistake(
    "divided-by-largest",
    "You divided by the largest count, so the top symbol gets 1 and the shares add up to more. "
    "A probability is a share of all the counts together.",
)
def _(row):
    return {symbol: count / max(row.values()) for symbol, count in row.items()}


@normalize.mistake(
    "normalized-in-place",
    "The shares are right, but you wrote them over the counts in the caller's row, which still "
    "needs them. Put the shares in a new dict.",
)
def _(row):
    total = sum(row.values())
    for symbol in row:
        row[symbol] /= total
    return row


def seen_pair(rng, size):
    table = full_table(rng, size)
    return Case(table, rng.choice(list(table)), rng.choice(list(table)))


def unseen_context(rng, size):
    table = full_table(rng, size)
    return Case(table, rng.choice("?!#"), rng.choice(list(table)))


def unseen_pair(rng, size):
    table = full_table(rng, size)
    context, symbol = rng.sample(list(table), 2)
    del table[context][symbol]
    return Case(table, context, symbol)


def longer_context(rng, size):
    table = {context + rng.choice("xyz"): row for context, row in full_table(rng, size).items()}
    context = rng.choice(list(table))
    return Case(table, context, rng.choice(list(table[context])))


conditional_probability = Exercise(
    "conditional_probability",
    examples=[
        Case(BIGRAMS, context, symbol).gives(count / total)
        for context, (symbol, count, total) in PUBLISHED_BEST.items()
    ],
    fresh=seen_pair,
    edges=[
        Edge("an unseen context", [Case({"a": {"b": 1}}, "b", "a").gives(0.0)], unseen_context),
        Edge("an unseen pair", [Case({"a": {"b": 1}}, "a", "a").gives(0.0)], unseen_pair),
        Edge(
            "a context that is not one symbol long",
            [Case({"": {"a": 1, "b": 3}}, "", "b").gives(0.75)],
            longer_context,
        ),
        Edge(UNCLAMPED, [Case({"a": {"a": 10**18 - 1, "b": 1}}, "a", "b").gives(1e-18)]),
    ],
    tolerance=RATIO,
    hints=[
        "Only one row of the table matters. Which argument names it?",
        "Two look-ups can fail: the context in the table, and the symbol in its row. Deal with "
        "both before you divide.",
        "Look up dict.get: with an empty dict as its default, a missing row behaves like a row "
        "that lacks the symbol. One test then covers both.",
    ],
)


@conditional_probability.mistake(
    "divided-by-grand-total",
    "You divided by every count in the table, which gives how common the pair is overall. Once "
    "the context is given, only its own row is left to choose from.",
)
def _(table, context, symbol):
    return table.get(context, {}).get(symbol, 0) / sum(sum(r.values()) for r in table.values())


@conditional_probability.mistake(
    "conditioned-backwards",
    "You looked for the context in the symbol's row. The context comes first: it picks the row, "
    "and the symbol picks a count within it.",
)
def _(table, context, symbol):
    row = table.get(symbol, {})
    return row[context] / sum(row.values()) if context in row else 0.0


@conditional_probability.mistake(
    "unseen-raises",
    "Looking up something that was never seen raises KeyError. Never seen means a probability "
    "of 0.0, both for a context and for a pair.",
)
def _(table, context, symbol):
    return table[context][symbol] / sum(table[context].values())


@conditional_probability.mistake(
    "unseen-pair-raises",
    "You handle a context with no row, but raise KeyError when the row is there and lacks the "
    "symbol. That pair was never seen, so its probability is 0.0 too.",
)
def _(table, context, symbol):
    return table[context][symbol] / sum(table[context].values()) if context in table else 0.0


@conditional_probability.mistake(
    "unseen-context-divides-by-zero",
    "For a context with no row you divide by zero. There are no counts to take a share of, and "
    "the probability is 0.0.",
)
def _(table, context, symbol):
    row = table.get(context, {})
    return row.get(symbol, 0) / sum(row.values())


def tied_row(rng, size):
    symbols = [*alphabet(rng, size), rng.choice("XYZ")]
    row = untied_row(rng, symbols)
    top = max(row.values()) + 1
    return Case(row | dict.fromkeys(rng.sample(symbols, rng.randint(2, 3)), top))


most_likely = Exercise(
    "most_likely",
    examples=[Case(BIGRAMS[context]).gives(best[0]) for context, best in PUBLISHED_BEST.items()],
    fresh=ordinary_row,
    edges=[
        Edge(
            "a tie",
            [
                Case({"b": 2, "a": 2}).gives("a"),
                Case({"a": 2, "b": 2}).gives("a"),
                Case({"a": 3, "Z": 3, " ": 1}).gives("Z"),
            ],
            tied_row,
        ),
    ],
    hints=[
        "You compare counts, but you return a symbol. Which one should win if two have the same "
        "count?",
        "If you visit the symbols in sorted order and change your mind only for a strictly "
        "higher count, ties take care of themselves.",
        "Look up the key argument of max. Of several equal items, max returns the first that it "
        "meets.",
    ],
)


@most_likely.mistake(
    "tie-by-insertion-order",
    "On a tie you return whichever symbol stands first in the dict, so the answer depends on how "
    "the row was built. A tie goes to the first symbol in sorted order.",
)
def _(row):
    return max(row, key=row.get)


@most_likely.mistake(
    "tie-to-last-symbol",
    "On a tie you return the last symbol in sorted order. It goes to the first.",
)
def _(row):
    return max(row, key=lambda symbol: (row[symbol], symbol))


@most_likely.mistake(
    "least-likely",
    "You return the symbol with the lowest count, as happens when you take the first of a rising "
    "order. The most likely symbol has the highest.",
)
def _(row):
    return min(sorted(row), key=row.get)
