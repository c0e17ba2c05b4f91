import math
from itertools import product

from common import CLAMPED, RATIO, UNCLAMPED, alphabet, table_of, untied_row
from scoring_inputs import all_seen, probability, some_length, steps

from grader.kit import Case, Edge, Exercise, Lesson
from solutions import ex14_kneser_ney as right
from solutions.ex06_perplexity import cross_entropy, perplexity

lesson = Lesson(
    "Kneser-Ney smoothing",
    answers=[
        "Most long contexts are rare or unseen. Add-k then gives every symbol about 1/V, and "
        "forgets all that the last few symbols could tell it. Kneser-Ney falls back on the "
        "shorter contexts, so an unseen long one costs it almost nothing.",
        "It is asked first, about every step, so it should say how often each symbol really "
        "follows. The shorter ones only share out what it frees for surprises, and there the "
        "question is which symbols turn up in new places.",
    ],
    builds_on=["ex06_perplexity", "ex07_context"],
)

ROW = {"a": 3, "b": 1}
TABLES = [{"": ROW}, {"a": {"b": 2}}]
THREE_TABLES = [*TABLES, {"ba": {"a": 1, "b": 1}}]


def with_other_discount(fresh):
    return lambda rng, size: Case(*fresh(rng, size).args, rng.choice([0.1, 0.25, 0.5, 0.9]))


def shares(row):
    return {symbol: count / sum(row.values()) for symbol, count in row.items()}


def two_distributions(rng, size, missing=0):
    symbols = alphabet(rng, size)
    higher = shares(untied_row(rng, symbols[missing:]))
    lower = higher
    while lower == higher:
        lower = shares(untied_row(rng, symbols))
    return Case(higher, lower, rng.choice([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9]))


interpolate = Exercise(
    "interpolate",
    examples=[
        Case({"a": 0.75, "b": 0.25}, {"b": 0.5, "a": 0.5}, 0.75).gives({"a": 0.6875, "b": 0.3125})
    ],
    fresh=two_distributions,
    edges=[
        Edge(
            "a symbol that only the lower distribution has",
            [Case({"a": 1.0}, {"a": 0.5, "b": 0.5}, 0.75).gives({"a": 0.875, "b": 0.125})],
            lambda rng, size: two_distributions(rng, size, missing=1),
        ),
        Edge(
            UNCLAMPED,
            [
                Case({"a": 1.0, "b": 3e-20}, {"a": 1.0, "b": 1e-20}, 0.5).gives(
                    {"a": 1.0, "b": 2e-20}
                )
            ],
        ),
    ],
    tolerance=RATIO,
    hints=[
        "Only one of the two distributions is sure to have every symbol. Which should you walk "
        "over?",
        "A symbol that the higher distribution lacks still gets its share from the lower one.",
        "Look up dict.get, whose second argument stands in for a missing key.",
        "Build a new dict, with formula (1) for each key of lower. Its values should add up to 1.",
    ],
)


@interpolate.mistake(
    "weights-swapped",
    "You give the weight to the lower distribution. It belongs to the higher one, and the lower "
    "gets what is left.",
)
def _(higher, lower, weight):
    return right.interpolate(higher, lower, 1 - weight)


@interpolate.mistake(
    "lower-not-weighted",
    "You add the lower distribution whole, so the result adds up to more than 1. The two weights "
    "have to add up to 1.",
)
def _(higher, lower, weight):
    return {symbol: weight * higher.get(symbol, 0) + p for symbol, p in lower.items()}


@interpolate.mistake(
    "unseen-symbols-dropped",
    "You keep only the symbols of the higher distribution. The ones it lacks are the holes that "
    "the mix is meant to fill.",
)
def _(higher, lower, weight):
    return right.interpolate(higher, {symbol: lower[symbol] for symbol in higher}, weight)


@interpolate.mistake(
    "unseen-symbol-raises",
    "You raise KeyError for a symbol that the higher distribution lacks. Its probability there "
    "is 0.",
)
def _(higher, lower, weight):
    return right.interpolate({symbol: higher[symbol] for symbol in lower}, lower, weight)


def seen_symbol(rng, size):
    row = untied_row(rng, alphabet(rng, size))
    return Case(row, rng.choice(sorted(row)), probability(rng))


discounted_probability = Exercise(
    "discounted_probability",
    examples=[Case(ROW, "a", 0.5).gives(0.75), Case(ROW, "b", 0.125).gives(0.109375)],
    fresh=seen_symbol,
    edges=[
        Edge(
            "an unseen symbol",
            [Case(ROW, "c", 0.25).gives(0.09375)],
            lambda rng, size: Case(untied_row(rng, alphabet(rng, size)), "?", probability(rng)),
        ),
        Edge(
            "a discount other than 0.75",
            [Case(ROW, "a", 0.25, 0.5).gives(0.6875)],
            with_other_discount(seen_symbol),
        ),
        Edge(
            "equal counts",
            [Case({"a": 2, "b": 2}, "a", 0.25).gives(0.40625)],
            lambda rng, size: Case(
                dict.fromkeys("ab", rng.randint(1, 9)), rng.choice("ab"), probability(rng)
            ),
        ),
        Edge(UNCLAMPED, [Case(ROW, "c", 1e-20).gives(3.75e-21)]),
    ],
    tolerance=RATIO,
    hints=[
        "What does this symbol keep of its count, and what does the whole row give up?",
        "Each symbol in the row gives up the discount once. Seen or not, your symbol gets the "
        "fraction `lower` of all that.",
        "Look up dict.get for a count that may be missing, len for the number of symbols, and sum "
        "over the row's values for its total.",
        "Work in counts: what is kept, never below 0, plus what is received. Divide by the row's "
        "total last.",
    ],
)


@discounted_probability.mistake(
    "freed-counts-lost",
    "You take the discount off but never hand it back, so the row adds up to less than 1. The "
    "freed counts are shared out by the lower probability.",
)
def _(row, symbol, lower, discount=0.75):
    return right.discounted_probability(row, symbol, 0, discount)


@discounted_probability.mistake(
    "one-discount-freed",
    "You share out a single discount. Every symbol in the row gave one up, so there are that "
    "many to share.",
)
def _(row, symbol, lower, discount=0.75):
    return right.discounted_probability(row, symbol, lower / len(row), discount)


@discounted_probability.mistake(
    "only-unseen-get-a-share",
    "You give the freed counts only to unseen symbols. In an interpolated model, a seen symbol "
    "gets its share too, on top of what it kept.",
)
def _(row, symbol, lower, discount=0.75):
    return right.discounted_probability(row, symbol, 0 if symbol in row else lower, discount)


@discounted_probability.mistake(
    "negative-count",
    "You take the discount from an unseen symbol too, which makes its count negative. It has "
    "nothing to give up.",
)
def _(row, symbol, lower, discount=0.75):
    return (row.get(symbol, 0) - discount + discount * len(row) * lower) / sum(row.values())


@discounted_probability.mistake(
    "discount-ignored", "You always take off 0.75. Use the discount that was given."
)
def _(row, symbol, lower, discount=0.75):
    return right.discounted_probability(row, symbol, lower)


def sparse_table(rng, size, context_length=2):
    """Every context, each with some of the symbols, and with counts that are never 1."""
    symbols = alphabet(rng, size)[: {2: 4, 3: 3}.get(context_length)]
    contexts = map("".join, product(symbols, repeat=context_length))
    table = {}
    for context in contexts:
        followers = rng.sample(symbols, rng.randint(1, len(symbols)))
        table[context] = {symbol: rng.randint(2, 9) for symbol in followers}
    return Case(table)


continuation_counts = Exercise(
    "continuation_counts",
    examples=[
        Case({"th": {"e": 9, "a": 2}, "sh": {"e": 4}}).gives({"h": {"e": 2, "a": 1}}),
        Case({"abc": {"a": 2}, "bbc": {"a": 1}, "abb": {"c": 3}}).gives(
            {"bc": {"a": 2}, "bb": {"c": 1}}
        ),
    ],
    fresh=lambda rng, size: sparse_table(rng, size, 2 if size < 5 else 3),
    edges=[
        Edge(
            "contexts of one symbol",
            [Case({"b": {"a": 1}, "a": {"n": 2}, "n": {"a": 2}}).gives({"": {"a": 2, "n": 1}})],
            lambda rng, size: sparse_table(rng, size, 1),
        ),
        Edge("an empty table", [Case({}).gives({})]),
    ],
    hints=[
        'In the second example, "e" came 13 times. Why is its continuation count 2?',
        "Each pair of a context and a symbol is one vote, whatever its count. Several long "
        "contexts shorten to the same one, and all of them add to its row.",
        "A slice drops the first symbol of a string. Look up dict.setdefault, which makes a row "
        "only if there is none yet.",
        "This is lesson 1's counting with two loops: over the contexts, and over the symbols of "
        "each one's row.",
    ],
)


def merged(table, shorten, vote=lambda count: 1):
    shorter = {}
    for context, row in table.items():
        counts = shorter.setdefault(shorten(context), {})
        for symbol, count in row.items():
            counts[symbol] = counts.get(symbol, 0) + vote(count)
    return shorter


@continuation_counts.mistake(
    "counts-added",
    "You add up the counts, which says how often a symbol came. A continuation count says in how "
    "many different contexts it came.",
)
def _(table):
    return merged(table, lambda context: context[1:], lambda count: count)


@continuation_counts.mistake(
    "newest-symbol-dropped",
    "You shorten a context at its end. The symbol just before the prediction tells the most; it "
    "is the oldest that goes.",
)
def _(table):
    return merged(table, lambda context: context[:-1])


@continuation_counts.mistake(
    "only-last-symbol-kept",
    "You cut every context down to its last symbol. It should lose exactly one, whatever its "
    "length.",
)
def _(table):
    return merged(table, lambda context: context[-1])


@continuation_counts.mistake(
    "row-overwritten",
    "You start a short context's row afresh for each long context, so only the last one counts. "
    "They all add to the same row.",
)
def _(table):
    return {context[1:]: dict.fromkeys(row, 1) for context, row in table.items()}


def text_to_count(rng, size, context_length, opening=""):
    """The text comes twice, so that steps repeat and its start is not the only one of its kind."""
    text = "".join(rng.choices(alphabet(rng, size), k=context_length + 1 + size))
    return Case(opening + text * 2, context_length)


kneser_ney_tables = Exercise(
    "kneser_ney_tables",
    examples=[
        Case("abab", 1).gives([{"": {"a": 1, "b": 1}}, {"a": {"b": 2}, "b": {"a": 1}}]),
        Case("aaaaa", 2).gives([{"": {"a": 1}}, {"a": {"a": 1}}, {"aa": {"a": 3}}]),
    ],
    fresh=lambda rng, size: text_to_count(rng, size, some_length(rng, size)),
    edges=[
        Edge(
            "a start that never comes again",
            [Case("abc", 2).gives([{"": {"b": 1, "c": 1}}, {"b": {"c": 1}}, {"ab": {"c": 1}}])],
            lambda rng, size: text_to_count(rng, size, rng.randint(2, 3), opening="A"),
        ),
        Edge(
            "a context length of 0",
            [Case("abab", 0).gives([{"": {"a": 2, "b": 2}}])],
            lambda rng, size: text_to_count(rng, size, 0),
        ),
    ],
    hints=[
        "Lesson 7 counts the text at any length, and continuation_counts makes contexts one "
        "symbol shorter. So which length do you count to fill index n?",
        "Every table comes from a count of the text of its own. None is made from another table "
        "in the list.",
        "Build the shorter tables first, one for each n in range(context_length), and add the "
        "real counts at the end of the list.",
    ],
)


@kneser_ney_tables.mistake(
    "real-counts-throughout",
    "You keep real counts at every length, which is plain absolute discounting. Kneser-Ney has "
    "continuation counts in all but the last table.",
)
def _(text, context_length):
    return [table_of(text, n) for n in range(context_length + 1)]


@kneser_ney_tables.mistake(
    "continuation-counts-throughout",
    "You use continuation counts in the last table too. The longest context keeps its real counts.",
)
def _(text, context_length):
    return right.kneser_ney_tables(text, context_length + 1)[:-1]


@kneser_ney_tables.mistake(
    "longest-first",
    "Your list starts with the longest contexts. A table's index is the length of its contexts.",
)
def _(text, context_length):
    return right.kneser_ney_tables(text, context_length)[::-1]


@kneser_ney_tables.mistake(
    "chained-from-next-table",
    "You make each table from the next one in the list, which loses a step at the start of the "
    "text each time. Make it from the text's real counts.",
)
def _(text, context_length):
    tables = [table_of(text, context_length)]
    for _ in range(context_length):
        tables.insert(0, right.continuation_counts(tables[0]))
    return tables


def model_and_text(rng, size, context_length=None, step_count=None):
    """Tables that have every context and pair over a few letters, a text, and a vocab_size."""
    length = rng.randint(1, 2 if size < 8 else 3) if context_length is None else context_length
    longest, _, text = all_seen(rng, min(size, 3), length, step_count or 1 + size)
    symbols = sorted(next(iter(longest.values())))
    shorter = [
        {"".join(context): untied_row(rng, symbols) for context in product(symbols, repeat=n)}
        for n in range(length)
    ]
    return [*shorter, longest], text, len(symbols) + rng.randint(1, 6)


def one_step(rng, size, context_length=None):
    tables, text, vocab_size = model_and_text(rng, size, context_length, step_count=1)
    return Case(tables, text[:-1], text[-1], vocab_size)


def step_after_unseen_context(rng, size):
    tables, context, symbol, vocab_size = one_step(rng, size).args
    place = rng.randrange(len(context))
    return Case(tables, context[:place] + "?" + context[place + 1 :], symbol, vocab_size)


def step_to_unseen_symbol(rng, size):
    tables, context, _, vocab_size = one_step(rng, size).args
    return Case(tables, context, "?", vocab_size)


kneser_ney_probability = Exercise(
    "kneser_ney_probability",
    examples=[
        Case(TABLES, "a", "b", 3).gives(0.6953125),
        Case(THREE_TABLES, "ba", "b", 3).gives(0.646484375),
    ],
    fresh=one_step,
    edges=[
        Edge(
            "an unseen context",
            [
                Case(TABLES, "c", "b", 3).gives(0.1875),
                Case(THREE_TABLES, "ca", "b", 3).gives(0.6953125),
            ],
            step_after_unseen_context,
        ),
        Edge(
            "an unseen symbol",
            [Case(TABLES, "a", "a", 3).gives(0.2578125), Case(TABLES, "a", "c", 3).gives(0.046875)],
            step_to_unseen_symbol,
        ),
        Edge(
            "a discount other than 0.75",
            [Case(TABLES, "a", "b", 3, 0.5).gives(77 / 96)],
            with_other_discount(one_step),
        ),
        Edge(
            "a context length of 0",
            [Case(TABLES[:1], "", "a", 3).gives(0.6875)],
            lambda rng, size: one_step(rng, size, 0),
        ),
        Edge(UNCLAMPED, [Case(TABLES, "a", "c", 10**18)]),
    ],
    tolerance=RATIO,
    hints=[
        "In the lesson's figure, what does each box need from the one on its left?",
        "Carry one number through the tables, from the shortest contexts to the longest.",
        "enumerate(tables) gives each table with its context length n. Check what your slice "
        "gives for the last 0 symbols of the context: it has to be empty, and -0 is 0.",
        "Start at the uniform probability. For each table, cut the ending, and if it has a row, "
        "let discounted_probability replace your number. Hand on the discount.",
    ],
)


def rows_for(tables, context, ending=lambda context, n: context[len(context) - n :]):
    rows = [table.get(ending(context, n)) for n, table in enumerate(tables)]
    return [row for row in rows if row]


def through(rows, symbol, vocab_size, discount):
    p = 1 / vocab_size
    for row in rows:
        p = right.discounted_probability(row, symbol, p, discount)
    return p


@kneser_ney_probability.mistake(
    "minus-zero-slice",
    "You never find the row of the empty context unless the whole context is empty. A slice from "
    "-0 is a slice from 0: it gives all of a string, not none of it.",
)
def _(tables, context, symbol, vocab_size, discount=0.75):
    rows = rows_for(tables, context, lambda context, n: context[-n:])
    return through(rows, symbol, vocab_size, discount)


@kneser_ney_probability.mistake(
    "oldest-symbols-kept",
    "You look up the first symbols of the context. A shorter context is its last symbols, the "
    "ones next to the prediction.",
)
def _(tables, context, symbol, vocab_size, discount=0.75):
    rows = rows_for(tables, context, lambda context, n: context[:n])
    return through(rows, symbol, vocab_size, discount)


@kneser_ney_probability.mistake(
    "longest-first",
    "You go from the longest context to the shortest, which gives the shortest the last word. "
    "Each context's answer is the lower probability of the next longer one.",
)
def _(tables, context, symbol, vocab_size, discount=0.75):
    return through(rows_for(tables, context)[::-1], symbol, vocab_size, discount)


@kneser_ney_probability.mistake(
    "unseen-context-uniform",
    "You give every symbol the same share when the whole context has no row, as add-k did. Its "
    "shorter endings may have rows, and their answer stands.",
)
def _(tables, context, symbol, vocab_size, discount=0.75):
    rows = rows_for(tables, context) if context in tables[-1] else []
    return through(rows, symbol, vocab_size, discount)


@kneser_ney_probability.mistake(
    "unseen-symbol-skips-row",
    "You pass over a row that lacks the symbol, so the probabilities add up to more than 1. Such "
    "a row still scales the probability down, to the part that it has freed.",
)
def _(tables, context, symbol, vocab_size, discount=0.75):
    rows = [row for row in rows_for(tables, context) if symbol in row]
    return through(rows, symbol, vocab_size, discount)


@kneser_ney_probability.mistake(
    "discount-ignored", "You always discount by 0.75. Hand on the discount that was given."
)
def _(tables, context, symbol, vocab_size, discount=0.75):
    return right.kneser_ney_probability(tables, context, symbol, vocab_size)


@kneser_ney_probability.mistake("tiny-raised-to-floor", CLAMPED)
def _(*args, **options):
    return max(right.kneser_ney_probability(*args, **options), 1e-12)


def ordinary_text(rng, size):
    return Case(*model_and_text(rng, size))


def text_with_unseen_symbol(rng, size):
    tables, text, vocab_size = model_and_text(rng, size)
    return Case(tables, text[:-2] + "?" + text[-1], vocab_size)


def underflowing_text(rng, size):
    """Every step is so rare that a line of them multiplies to less than 1e-350."""
    (shortest, longest), text, vocab_size = model_and_text(rng, size, 1, step_count=75 + size)
    rare = {context: row | {"X": 10**6} for context, row in longest.items()}
    return Case([{"": shortest[""] | {"X": 1}}, rare], text, vocab_size + 1)


held_out_perplexity = Exercise(
    "held_out_perplexity",
    examples=[
        Case(TABLES, "ab", 3).gives(1 / 0.6953125),
        Case(THREE_TABLES, "bab", 3).gives(1 / 0.646484375),
    ],
    fresh=ordinary_text,
    edges=[
        Edge(
            "an unseen context or symbol",
            [
                Case(TABLES, "aba", 3).gives((0.6953125 * 0.6875) ** -0.5),
                Case(TABLES, "bc", 3).gives(8.0),
            ],
            text_with_unseen_symbol,
        ),
        Edge(
            "a discount other than 0.75",
            [Case(TABLES, "ab", 3, 0.5).gives(96 / 77)],
            with_other_discount(ordinary_text),
        ),
        Edge(
            "a context length of 0",
            [Case(TABLES[:1], "ab", 3).gives((0.6875 * 0.1875) ** -0.5)],
            lambda rng, size: Case(*model_and_text(rng, size, 0)),
        ),
        Edge(
            "a product that underflows",
            [Case(TABLES, "a" * 601, 3).gives(1 / 0.2578125)],
            underflowing_text,
        ),
        Edge(UNCLAMPED, [Case(TABLES, "ac", 10**18)]),
    ],
    tolerance=RATIO,
    hints=[
        "With three tables and a text of five symbols, how many steps are there, and what is the "
        "context of the first?",
        "This is lesson 8's walk over the steps, with another model. The number of tables tells "
        "you the context length.",
        "For a context length n, the steps are at the places in range(n, len(text)), and a step's "
        "context is the slice of n symbols just before it.",
        "List the probability of every step, and let lesson 6's perplexity do the rest.",
    ],
)


def scored(tables, pairs, vocab_size, discount):
    return [right.kneser_ney_probability(tables, *pair, vocab_size, discount) for pair in pairs]


def every_step(tables, text, vocab_size, discount):
    return scored(tables, steps(len(tables) - 1, text), vocab_size, discount)


@held_out_perplexity.mistake(
    "divided-by-text-length",
    "You average the surprise over the number of symbols. The first few are only context, so "
    "there are fewer steps than symbols.",
)
def _(tables, text, vocab_size, discount=0.75):
    return perplexity([1.0] * (len(tables) - 1) + every_step(tables, text, vocab_size, discount))


@held_out_perplexity.mistake(
    "loss-returned", "You return the loss in nats. The perplexity is e to the power of that."
)
def _(tables, text, vocab_size, discount=0.75):
    return cross_entropy(every_step(tables, text, vocab_size, discount), math.e)


@held_out_perplexity.mistake(
    "unseen-context-skipped",
    "You leave out steps whose context has no row in the last table. Those are the steps that "
    "held-out text is there to test, and the shorter contexts can score them.",
)
def _(tables, text, vocab_size, discount=0.75):
    known = [step for step in steps(len(tables) - 1, text) if step[0] in tables[-1]]
    return perplexity(scored(tables, known, vocab_size, discount))


@held_out_perplexity.mistake(
    "discount-ignored",
    "You always discount by 0.75. The discount that was given has to reach every step.",
)
def _(tables, text, vocab_size, discount=0.75):
    return right.held_out_perplexity(tables, text, vocab_size)


@held_out_perplexity.mistake(
    "product-underflows",
    "You go through the product of the steps, which underflows to 0 on a long text. Work from "
    "the mean surprise.",
)
def _(tables, text, vocab_size, discount=0.75):
    probabilities = every_step(tables, text, vocab_size, discount)
    return math.prod(probabilities) ** (-1 / len(probabilities))
