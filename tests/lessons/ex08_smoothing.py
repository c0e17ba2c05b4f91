import math

from common import BIGRAMS, CLAMPED, CORPUS, RATIO, UNCLAMPED, check_capitals_and_spaces, table_of
from scoring_inputs import (
    all_seen,
    forget,
    some_length,
    steps,
    underflowing_text,
    with_unseen_context,
    with_unseen_pair,
)

from grader.kit import Case, Edge, Exercise, Lesson, Rounded
from solutions import ex08_smoothing as right
from solutions.ex06_perplexity import cross_entropy, perplexity

lesson = Lesson(
    "Smoothing",
    answers=[
        "A huge k drowns the counts: every symbol gets about 1/V, and the perplexity nears V. A "
        "tiny k brings back the counted model, so an unseen pair in a known row costs more and "
        "more. An unseen context gives 1/V whatever k is.",
        "The table's own text has no unseen step, so smoothing only costs there, and the smallest "
        "k would always win. Only held-out text shows what the insurance is worth.",
    ],
    builds_on=["ex06_perplexity"],
)

ONE_ROW = {"a": {"a": 1, "b": 5}}
SMALL_TABLE = {"a": {"b": 3, "c": 1}, "b": {"a": 4}}


def other_k(rng):
    return rng.choice([0.01, 0.1, 0.25, 0.5, 2.0, 3.5])


def symbols_in(table):
    return {symbol for row in table.values() for symbol in row}


def some_vocab_size(rng, table):
    """More symbols than the table shows, so that the size cannot be read off the table."""
    return len(symbols_in(table)) + rng.randint(1, 6)


def one_step(rng, size, context_length=1):
    """A step whose context has a row. Its pair is seen about two times in three."""
    table, _, text = all_seen(rng, size, context_length, step_count=1)
    context, symbol = text[:-1], text[-1]
    if rng.random() < 1 / 3:
        forget(table, context, symbol)
    return Case(table, context, symbol, some_vocab_size(rng, table))


def step_after_unseen_context(rng, size):
    table, _, symbol, vocab_size = one_step(rng, size).args
    return Case(table, rng.choice("?#%"), symbol, vocab_size)


def step_outside_vocabulary(rng, size):
    table, _, text = all_seen(rng, size, 1)
    return Case(table, text[0], rng.choice("?#%"), len(table))


add_k_probability = Exercise(
    "add_k_probability",
    examples=[
        Case(ONE_ROW, "a", "b", 4).gives(0.6),
        Case(BIGRAMS, "h", "e", 15).gives(9 / 23),
        Case(BIGRAMS, "h", "a", 15).gives(1 / 23),
    ],
    fresh=one_step,
    edges=[
        Edge(
            "a k other than 1",
            [Case(ONE_ROW, "a", "c", 4, 0.5).gives(0.0625)],
            lambda rng, size: Case(*one_step(rng, size).args, other_k(rng)),
        ),
        Edge(
            "an unseen context",
            [Case(ONE_ROW, "c", "a", 4).gives(0.25), Case(ONE_ROW, "c", "a", 4, 0.5).gives(0.25)],
            step_after_unseen_context,
        ),
        Edge(
            "a symbol outside the vocabulary",
            [Case(ONE_ROW, "a", "z", 2).gives(0.125)],
            step_outside_vocabulary,
        ),
        Edge(
            "a context that is not one symbol long",
            [Case({"": {"a": 1, "b": 5}}, "", "b", 4).gives(0.6)],
            lambda rng, size: one_step(rng, size, 2),
        ),
        Edge(UNCLAMPED, [Case({"a": {"a": 1}}, "a", "b", 2, 1e-20).gives(1e-20)]),
    ],
    tolerance=RATIO,
    hints=[
        "If every symbol of the vocabulary gains k counts, by how much does one count grow? And "
        "the row's total?",
        "It is formula (1). You need two numbers from the table: the pair's count and the row's "
        "total. Either may be 0.",
        "Look up dict.get, to treat a missing row as an empty one and a missing symbol as a count "
        "of 0. Then the formula covers every case, with no early return.",
    ],
)


def count_and_total(table, context, symbol):
    row = table.get(context, {})
    return row.get(symbol, 0), sum(row.values())


@add_k_probability.mistake(
    "v-for-kv",
    "You add the vocabulary size to the total, which is right only when k is 1. Each of those "
    "symbols gains k, so the total gains k times as much.",
)
def _(table, context, symbol, vocab_size, k=1.0):
    count, total = count_and_total(table, context, symbol)
    return (count + k) / (total + vocab_size)


@add_k_probability.mistake(
    "k-added-once",
    "You add k to the total only once. Every symbol of the vocabulary gains k, not just the one "
    "that you were asked about.",
)
def _(table, context, symbol, vocab_size, k=1.0):
    return right.add_k_probability(table, context, symbol, 1, k)


@add_k_probability.mistake(
    "numerator-only",
    "You add k to the count but leave the total as it was, so a row's shares add up to more than "
    "1. The total has to grow by all that the counts gained.",
)
def _(table, context, symbol, vocab_size, k=1.0):
    count, total = count_and_total(table, context, symbol)
    return (count + k) / total


@add_k_probability.mistake(
    "vocabulary-from-row",
    "You take the vocabulary size from the row, which holds only the symbols that were seen "
    "there. The unseen ones gain k too, so use the size that was given.",
)
def _(table, context, symbol, vocab_size, k=1.0):
    return right.add_k_probability(table, context, symbol, len(table.get(context, {})), k)


@add_k_probability.mistake(
    "unseen-pair-loses-total",
    "You treat an unseen pair like an unseen context, and give it 1 divided by the vocabulary "
    "size. Only the pair's count is 0: the row still has its total.",
)
def _(table, context, symbol, vocab_size, k=1.0):
    count, total = count_and_total(table, context, symbol)
    return (count + k) / ((total if count else 0) + k * vocab_size)


@add_k_probability.mistake(
    "k-ignored",
    "You always add 1, whatever k is. Both the count and the total have to use the k that was "
    "given.",
)
def _(table, context, symbol, vocab_size, k=1.0):
    return right.add_k_probability(table, context, symbol, vocab_size)


@add_k_probability.mistake(
    "unseen-context-raises",
    "You raise KeyError for a context with no row. Its count and its total are both 0, and the "
    "formula then shares the probability evenly.",
)
def _(table, context, symbol, vocab_size, k=1.0):
    return right.add_k_probability({context: table[context]}, context, symbol, vocab_size, k)


@add_k_probability.mistake(
    "unseen-context-gives-zero",
    "You return 0 for a context with no row, as lesson 2 did. Smoothing leaves no zeros: with a "
    "total of 0, the formula gives every symbol the same share.",
)
def _(table, context, symbol, vocab_size, k=1.0):
    if context not in table:
        return 0.0
    return right.add_k_probability(table, context, symbol, vocab_size, k)


@add_k_probability.mistake("tiny-raised-to-floor", CLAMPED)
def _(*args, **options):
    return max(right.add_k_probability(*args, **options), 1e-12)


def smoothed_case(maker, fixed_length=None):
    def fresh(rng, size):
        length = some_length(rng, size) if fixed_length is None else fixed_length
        table, _, text = maker(rng, size, length)
        return Case(table, length, text, some_vocab_size(rng, table))

    return fresh


ordinary_text = smoothed_case(with_unseen_pair)


def published(text, *perplexities):
    """The corpus's add-one perplexities on a text, at context lengths 1 and 2."""
    return [
        Case(table_of(CORPUS, context_length), context_length, text, 15).gives(Rounded(digits))
        for context_length, digits in enumerate(perplexities, start=1)
    ]


smoothed_perplexity = Exercise(
    "smoothed_perplexity",
    examples=lambda: [
        Case(SMALL_TABLE, 1, "abc", 4).gives(4.0),
        *published("the cat sat on the mat.", "4.554", "4.287"),
        *published("the dog saw a cat.", "5.149", "4.860"),
    ],
    fresh=ordinary_text,
    edges=[
        Edge(
            "a k other than 1",
            [Case(SMALL_TABLE, 1, "bc", 4, 0.5).gives(12.0)],
            lambda rng, size: Case(*ordinary_text(rng, size).args, other_k(rng)),
        ),
        Edge(
            "a symbol that the table has never seen",
            lambda: [
                Case(SMALL_TABLE, 1, "zab", 8).gives(Rounded("4.899")),
                *published("a bird saw the dog.", "7.068", "6.674"),
            ],
            smoothed_case(with_unseen_context),
        ),
        Edge(
            "a context length of 0",
            [Case({"": {"a": 3, "b": 1}}, 0, "ac", 4).gives(4.0)],
            smoothed_case(with_unseen_pair, fixed_length=0),
        ),
        Edge(
            "a product that underflows",
            [Case({"a": {"a": 1, "b": 16}}, 1, "a" * 401, 3).gives(10.0)],
            smoothed_case(underflowing_text),
        ),
        Edge(UNCLAMPED, [Case({"a": {"a": 1}}, 1, "aab", 2, 1e-20).gives(1e10)]),
    ],
    tolerance=RATIO,
    hints=[
        "How does this differ from lesson 7's ngram_loss? Look at where a step's probability "
        "comes from, and at what is returned.",
        "Walk over the steps as in lesson 7, and make a list of their smoothed probabilities.",
        "Hand both the vocabulary size and k on to add_k_probability, for every step alike. "
        "Lesson 6's perplexity turns the list into the answer.",
    ],
)
check_capitals_and_spaces(smoothed_perplexity)


def smoothed_steps(table, context_length, text, vocab_size, k):
    pairs = steps(context_length, text)
    return [right.add_k_probability(table, *pair, vocab_size, k) for pair in pairs]


@smoothed_perplexity.mistake(
    "k-ignored",
    "You smooth with a k of 1, whatever k was given. It has to reach the probability of every "
    "step.",
)
def _(table, context_length, text, vocab_size, k=1.0):
    return right.smoothed_perplexity(table, context_length, text, vocab_size)


@smoothed_perplexity.mistake(
    "divided-by-text-length",
    "You average the surprise over the number of symbols. The first few are only context, so "
    "there are fewer steps than symbols.",
)
def _(table, context_length, text, vocab_size, k=1.0):
    probabilities = smoothed_steps(table, context_length, text, vocab_size, k)
    return perplexity([1.0] * context_length + probabilities)


@smoothed_perplexity.mistake(
    "one-symbol-context",
    "Your result is right only at context length 1: at any other, every step is scored as if its "
    "context had no row. That happens when the context is always one symbol; it has to be as long "
    "as the table's contexts.",
)
def _(table, context_length, text, vocab_size, k=1.0):
    pairs = [(text[i - 1], text[i]) for i in range(context_length, len(text))]
    return perplexity([right.add_k_probability(table, *pair, vocab_size, k) for pair in pairs])


@smoothed_perplexity.mistake(
    "loss-returned",
    "You return the loss in nats, as in lesson 7. The perplexity is e to the power of that.",
)
def _(table, context_length, text, vocab_size, k=1.0):
    return cross_entropy(smoothed_steps(table, context_length, text, vocab_size, k), math.e)


@smoothed_perplexity.mistake(
    "only-unseen-smoothed",
    "You smooth the unseen steps but leave the seen ones at their counted shares. What the unseen "
    "symbols gain has to come from the seen ones, so every step uses the same formula.",
)
def _(table, context_length, text, vocab_size, k=1.0):
    found = [count_and_total(table, *step) for step in steps(context_length, text)]
    return perplexity([n / total if n else k / (total + k * vocab_size) for n, total in found])


@smoothed_perplexity.mistake(
    "unseen-context-skipped",
    "You leave out steps whose context has no row. They are steps like any other, and smoothing "
    "gives each of them 1 divided by the vocabulary size.",
)
def _(table, context_length, text, vocab_size, k=1.0):
    known = [step for step in steps(context_length, text) if step[0] in table]
    return perplexity([right.add_k_probability(table, *step, vocab_size, k) for step in known])


@smoothed_perplexity.mistake(
    "unseen-context-infinite",
    "You still return infinity when a context has no row. After smoothing no step is impossible: "
    "an unseen context gives every symbol the same share.",
)
def _(table, context_length, text, vocab_size, k=1.0):
    if any(context not in table for context, _ in steps(context_length, text)):
        return math.inf
    return right.smoothed_perplexity(table, context_length, text, vocab_size, k)


@smoothed_perplexity.mistake(
    "product-underflows",
    "You go through the product of the steps. Smoothing keeps each one above 0, but their product "
    "can still underflow to 0 and be divided by; work from the mean surprise.",
)
def _(table, context_length, text, vocab_size, k=1.0):
    probabilities = smoothed_steps(table, context_length, text, vocab_size, k)
    return math.prod(probabilities) ** (-1 / len(probabilities))
