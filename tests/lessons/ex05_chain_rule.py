import math
from collections import Counter
from functools import reduce

from common import BIGRAMS, CORPUS, NEAR_ZERO, RATIO, check_capitals_and_spaces, untied_row
from scoring_inputs import (
    all_seen,
    list_with_zero,
    ordinary_list,
    underflowing_list,
    with_unseen_pair,
)

from grader.kit import Case, Edge, Exercise, Lesson, Rounded
from solutions import ex05_chain_rule as right

lesson = Lesson(
    "The probability of a text",
    answers=[
        'That "the" is at least as likely. Its factors are the first three of "the cat.", and more '
        'factors never raise a product. "ta" is short but is not the start of that text, so only '
        'the counts can tell: "a" never follows "t", which makes it 0.',
        "By then the harm is done. The product has already become 0.0, and nothing in a 0.0 says "
        "whether it stood for 1e-400 or 1e-4000. Taking each logarithm first means that the tiny "
        "number is never formed.",
    ],
    builds_on=["ex02_probabilities"],
)

UNIGRAMS = dict(Counter(CORPUS))
PUBLISHED_STEPS = ["0.1429", "0.4706", "1.0000", "1.0000", "0.1333", "1.0000", "0.6000", "0.1765"]
THE_CAT = [17 / 119, 8 / 17, 1.0, 1.0, 4 / 30, 1.0, 9 / 15, 3 / 17]
SMALL_UNIGRAMS = {"a": 3, "b": 2}
SMALL_TABLE = {"a": {"a": 1, "b": 3}, "b": {"a": 2}}


def with_unigrams(rng, table, text):
    return Case(untied_row(rng, list(table)), table, text)


def ordinary_text(rng, size):
    table, _, text = all_seen(rng, size, 1)
    return with_unigrams(rng, table, text)


def one_symbol(rng, size):
    table, _, text = all_seen(rng, size, 1)
    return with_unigrams(rng, table, text[0])


def unseen_first_symbol(rng, size):
    table, _, text = all_seen(rng, size, 1)
    return Case(untied_row(rng, [symbol for symbol in table if symbol != text[0]]), table, text)


def unseen_pair(rng, size):
    table, _, text = with_unseen_pair(rng, size, 1)
    return with_unigrams(rng, table, text)


def unseen_context(rng, size):
    unigrams, table, text = ordinary_text(rng, size).args
    del table[rng.choice(text[:-1])]
    return Case(unigrams, table, text)


step_probabilities = Exercise(
    "step_probabilities",
    examples=[
        Case(SMALL_UNIGRAMS, SMALL_TABLE, "aba").gives([0.6, 0.75, 1.0]),
        Case(UNIGRAMS, BIGRAMS, "the cat.").gives([Rounded(p) for p in PUBLISHED_STEPS]),
    ],
    fresh=ordinary_text,
    edges=[
        Edge(
            "a text of one symbol",
            [Case(SMALL_UNIGRAMS, SMALL_TABLE, "b").gives([0.4])],
            one_symbol,
        ),
        Edge(
            "an unseen first symbol",
            [Case({"b": 2}, SMALL_TABLE, "ab").gives([0.0, 0.75])],
            unseen_first_symbol,
        ),
        Edge(
            "an unseen pair",
            [Case(SMALL_UNIGRAMS, SMALL_TABLE, "bba").gives([0.4, 0.0, 1.0])],
            unseen_pair,
        ),
        Edge(
            "an unseen context",
            [Case(SMALL_UNIGRAMS, {"a": {"b": 1}}, "bab").gives([0.4, 0.0, 1.0])],
            unseen_context,
        ),
    ],
    tolerance=RATIO,
    hints=[
        "The list is as long as the text. Which symbol needs different treatment from the rest?",
        "Start with the first symbol's share of the unigram counts. Then visit each pair of "
        "neighbours: the left one is the context, the right one the symbol.",
        "Lesson 2's conditional_probability already gives 0.0 for what is unseen. The first "
        "symbol needs the same care.",
        "Look up dict.get for the first symbol, and zip for the pairs, as in count_bigrams. Two "
        "lists are joined with +.",
    ],
)
check_capitals_and_spaces(step_probabilities)


@step_probabilities.mistake(
    "first-symbol-left-out",
    "You return one factor for each pair, which is one too few. The first symbol has to come out "
    "right as well, and its probability comes from the unigram counts.",
)
def _(unigrams, table, text):
    return right.step_probabilities(unigrams, table, text)[1:]


@step_probabilities.mistake(
    "first-symbol-certain",
    "You give the first symbol a probability of 1. A text could have started with any symbol, so "
    "it gets its share of the unigram counts.",
)
def _(unigrams, table, text):
    return [1.0, *right.step_probabilities(unigrams, table, text)[1:]]


@step_probabilities.mistake(
    "first-count-not-divided",
    "Your first factor is a count, not a probability. The unigrams are counts like any other row, "
    "and have to be divided by their total.",
)
def _(unigrams, table, text):
    return [unigrams.get(text[0], 0), *right.step_probabilities(unigrams, table, text)[1:]]


@step_probabilities.mistake(
    "divided-by-unigram-count",
    "You divide a pair's count by the unigram count of its context. That also counts the times "
    "when nothing followed; divide by the total of the context's own row.",
)
def _(unigrams, table, text):
    return right.step_probabilities(unigrams, table, text[0]) + [
        table.get(before, {}).get(symbol, 0) / unigrams[before] if before in unigrams else 0.0
        for before, symbol in zip(text, text[1:])
    ]


@step_probabilities.mistake(
    "conditioned-backwards",
    "You look each pair up the wrong way round. The earlier symbol is the context and picks the "
    "row; the later one picks a count within it.",
)
def _(unigrams, table, text):
    backwards = right.step_probabilities(unigrams, table, text[::-1])[:0:-1]
    return right.step_probabilities(unigrams, table, text[0]) + backwards


@step_probabilities.mistake(
    "unseen-first-symbol-raises",
    "You handle unseen pairs, but a first symbol that is not in the unigrams raises KeyError. Its "
    "factor is 0.0 too.",
)
def _(unigrams, table, text):
    first = unigrams[text[0]] / sum(unigrams.values())
    return [first, *right.step_probabilities(unigrams, table, text)[1:]]


@step_probabilities.mistake(
    "unseen-raises",
    "Your look-ups raise KeyError on anything that was never seen. An unseen first symbol, pair "
    "or context gives a factor of 0.0, and the list goes on.",
)
def _(unigrams, table, text):
    rows = [unigrams] + [table[before] for before in text[:-1]]
    return [row[symbol] / sum(row.values()) for row, symbol in zip(rows, text)]


product = Exercise(
    "product",
    examples=[Case([0.5, 0.25, 0.5]).gives(0.0625), Case(THE_CAT).gives(Rounded("0.000949"))],
    fresh=ordinary_list,
    edges=[
        Edge("an empty list", [Case([]).gives(1.0)]),
        Edge("a probability of 0", [Case([0.5, 0.0, 0.5]).gives(0.0)], list_with_zero),
        Edge(
            "a product at the limits of a float",
            [Case([0.1] * 400).gives(0.0), Case([0.1] * 300).gives(1e-300)],
            underflowing_list,
        ),
    ],
    tolerance=RATIO,
    hints=[
        "What should the product of no numbers be, if one more factor p is to make it p?",
        "Keep a running result, and multiply it by each probability in turn.",
        "Start the running result at the float that changes nothing when you multiply by it. Or "
        "look up math.prod and its start argument.",
    ],
)


@product.mistake(
    "added",
    "You add the probabilities. Every step has to come out right, one after the other, so their "
    "chances multiply.",
)
def _(probabilities):
    return sum(probabilities)


@product.mistake(
    "always-zero",
    "Your result is 0 whatever the list holds, as happens when a running product starts at 0. A "
    "sum starts at 0, but a product starts at 1.",
)
def _(probabilities):
    return 0.0


@product.mistake(
    "empty-gives-zero",
    "You return 0 for an empty list. With no steps there is nothing that could go wrong, so the "
    "product is 1.0.",
)
def _(probabilities):
    return math.prod(probabilities) if probabilities else 0.0


@product.mistake(
    "empty-has-no-first",
    "You reach for an element of the list even when it is empty, which raises IndexError. Start "
    "from 1.0, and an empty list needs no special care.",
)
def _(probabilities):
    return math.prod(probabilities[1:], start=probabilities[0])


@product.mistake(
    "empty-has-no-start",
    "On an empty list your product has no value to start from, and raises TypeError. The product "
    "of no factors is 1.0.",
)
def _(probabilities):
    return reduce(lambda so_far, p: so_far * p, probabilities)


@product.mistake(
    "zeros-skipped",
    "You leave out factors of 0. One impossible step makes the whole text impossible, so the "
    "product is 0.0.",
)
def _(probabilities):
    return math.prod(p for p in probabilities if p)


log_probability = Exercise(
    "log_probability",
    examples=[Case([0.5, 0.25]).gives(Rounded("-2.079")), Case(THE_CAT).gives(Rounded("-6.960"))],
    fresh=ordinary_list,
    edges=[
        Edge("an empty list", [Case([]).gives(0.0)]),
        Edge("a probability of 0", [Case([0.5, 0.0]).gives(-math.inf)], list_with_zero),
        Edge(
            "a product that underflows",
            [Case([0.1] * 400).gives(Rounded("-921.0")), Case([0.6] * 2000)],
            underflowing_list,
        ),
        Edge(
            "a tiny probability",
            [Case([1e-20]).gives(Rounded("-46.05"))],
            lambda rng, size: Case([0.5, 10.0 ** -rng.randint(10, 300)]),
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "What is the product of 400 factors of 0.1 as a float, and can its logarithm still be "
        "found?",
        "The logarithm of a product is the sum of the logarithms. Never form the product.",
        "Python's math.log is the natural logarithm, but it raises ValueError for 0. Look for a "
        "zero before you take any logarithm.",
    ],
)


@log_probability.mistake(
    "log-of-product",
    "You return -inf once the product is too small for a float, though no step is impossible. "
    "Take the logarithm of each probability first, and add those up.",
)
def _(probabilities):
    return right.log_probability([math.prod(probabilities)])


@log_probability.mistake(
    "zero-found-by-product",
    "You look for an impossible step in the product, but that is also 0 when it is only too small "
    "for a float. Look at the probabilities themselves.",
)
def _(probabilities):
    return right.log_probability(probabilities) if math.prod(probabilities) else -math.inf


@log_probability.mistake(
    "log-of-product-raises",
    "You take the logarithm of the product, which raises ValueError when a factor is 0 or the "
    "product underflows. Add up the logarithms of the factors, and return -inf for a true 0.",
)
def _(probabilities):
    return math.log(math.prod(probabilities))


@log_probability.mistake(
    "base-two", "You use logarithms in base 2. This one is the natural logarithm, in base e."
)
def _(probabilities):
    return right.log_probability(probabilities) / math.log(2)


@log_probability.mistake(
    "base-ten",
    "You use logarithms in base 10, as a calculator's log key does. This one is the natural "
    "logarithm, in base e.",
)
def _(probabilities):
    return right.log_probability(probabilities) / math.log(10)


@log_probability.mistake(
    "sign-flipped",
    "Your result has the wrong sign. A probability is at most 1, so its logarithm is at most 0.",
)
def _(probabilities):
    return -math.inf if 0 in probabilities else -right.log_probability(probabilities)


@log_probability.mistake(
    "zero-raises",
    "You take the logarithm of 0, which raises ValueError. An impossible step makes the log "
    "probability -inf.",
)
def _(probabilities):
    return sum(map(math.log, probabilities))


@log_probability.mistake(
    "zeros-skipped",
    "You skip probabilities of 0, which scores an impossible step as if it were certain. One zero "
    "makes the result -inf.",
)
def _(probabilities):
    return sum(math.log(p) for p in probabilities if p)
