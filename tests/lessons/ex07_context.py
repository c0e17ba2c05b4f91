import math
from collections import Counter

from common import CORPUS, NEAR_ZERO, UNCLAMPED, alphabet, check_capitals_and_spaces, table_of
from scoring_inputs import (
    all_seen,
    forget,
    some_length,
    steps,
    underflowing_text,
    with_unseen_context,
    with_unseen_pair,
)

from grader.kit import Case, Edge, Exercise, Lesson, Near, Rounded
from solutions import ex07_context as right
from solutions.ex02_probabilities import conditional_probability
from solutions.ex06_perplexity import cross_entropy

lesson = Lesson(
    "A longer context",
    answers=[
        "It is 0. Each of the 19 contexts occurs once, so every step has probability 1. The model "
        "is good only for reciting the end of the corpus: any text that is not a piece of the "
        "corpus has an unseen step, and an infinite loss.",
        "No. If the corpus held those four symbols in a row, it would hold the last three of them "
        "too. A longer context can turn a seen step into an unseen one, but never the other way, "
        "which is why it needs far more text.",
    ],
    builds_on=["ex02_probabilities", "ex06_perplexity"],
)

FAMILIAR = "the cat sat on the mat."
NEW = "the dog saw a cat."
BANANA = {"ba": {"n": 1}, "an": {"a": 2}, "na": {"n": 1}}
SMALL_TABLE = {"ab": {"a": 1, "c": 1}, "ba": {"b": 1, "c": 7}}
# context length: the corpus's number of contexts, its loss, and its perplexity
ON_THE_CORPUS = {
    0: (1, "2.3692", "10.689"),
    1: (15, "0.8992", "2.458"),
    2: (31, "0.3271", "1.387"),
    3: (44, "0.2635", "1.301"),
    4: (56, "0.2004", "1.222"),
}


def corpus_contexts(context_length):
    return Case(CORPUS, context_length).gives(
        {"contexts": ON_THE_CORPUS[context_length][0]}, view=lambda table: {"contexts": len(table)}
    )


def total_steps(table):
    return {"steps counted": sum(sum(row.values()) for row in table.values())}


def overlaps(text, context_length):
    """Whether some n-gram overlaps another occurrence of itself, as "aa" does in "aaa"."""
    counts = Counter(context + symbol for context, symbol in steps(context_length, text))
    return any(text.count(ngram) != count for ngram, count in counts.items())


def ordinary_text(rng, size):
    context_length = some_length(rng, size)
    while True:
        text = "".join(rng.choices(alphabet(rng, size), k=context_length + 1 + 3 * size))
        if not overlaps(text, context_length):
            return Case(text, context_length)


def text_without_context(rng, size):
    return Case(ordinary_text(rng, size).args[0], 0)


def short_text(rng, size):
    text = "".join(rng.choices(alphabet(rng, size), k=size))
    return Case(text, size + rng.randint(0, 2))


def overlapping_text(rng, size):
    text, context_length = ordinary_text(rng, size).args
    return Case(text + text[-1] * (context_length + rng.randint(1, 3)), context_length)


def text_with_capital(rng, size):
    text, context_length = ordinary_text(rng, size).args
    return Case(f" {text.capitalize()} ", context_length)


count_ngrams = Exercise(
    "count_ngrams",
    examples=[
        Case("abcabd", 2).gives({"ab": {"c": 1, "d": 1}, "bc": {"a": 1}, "ca": {"b": 1}}),
        Case("banana", 1).gives({"b": {"a": 1}, "a": {"n": 2}, "n": {"a": 2}}),
        Case(FAMILIAR, 1).gives({"steps counted": 22}, view=total_steps),
        Case(FAMILIAR, 2).gives({"steps counted": 21}, view=total_steps),
        Case(NEW, 1).gives({"steps counted": 17}, view=total_steps),
        Case(NEW, 2).gives({"steps counted": 16}, view=total_steps),
        *map(corpus_contexts, [1, 2, 3, 4]),
    ],
    fresh=ordinary_text,
    edges=[
        Edge(
            "a context length of 0",
            [Case("banana", 0).gives({"": {"b": 1, "a": 3, "n": 2}}), corpus_contexts(0)],
            text_without_context,
        ),
        Edge(
            "a text too short for a step",
            [Case("ba", 2).gives({}), Case("ba", 3).gives({}), Case("", 0).gives({})],
            short_text,
        ),
        Edge(
            "overlapping repeats",
            [Case("aaaa", 1).gives({"a": {"a": 3}}), Case("banana", 2).gives(BANANA)],
            overlapping_text,
        ),
        Edge(
            "capitals and outer spaces",
            [Case(" Aa ", 2).gives({" A": {"a": 1}, "Aa": {" ": 1}})],
            text_with_capital,
        ),
    ],
    hints=[
        "This is lesson 1's count of bigrams, with a slice of the text as the key of each row.",
        "Visit the position of every symbol that has a full context before it. Which is the "
        "first such position, and where does its context start?",
        "Make a row only when you have a symbol to count in it. Then a short text and a context "
        "length of 0 need no special case.",
        "Look up range with a start. A slice text[a:b] stops just before b, and is empty if a "
        "equals b. dict.setdefault makes a missing row.",
    ],
)


@count_ngrams.mistake(
    "last-step-dropped",
    "You stop one step early, so the last symbol of the text is never counted. A text has as many "
    "steps as its length minus the context length.",
)
def _(text, context_length):
    return table_of(text[:-1], context_length)


@count_ngrams.mistake(
    "context-one-short",
    "Your contexts are one symbol too short. The context length counts only the symbols before; "
    "the symbol that follows comes on top of it.",
)
def _(text, context_length):
    return table_of(text, context_length - 1)


@count_ngrams.mistake(
    "short-contexts-at-start",
    "You also count the first few symbols, under contexts that are too short. They serve only as "
    "context: the first step is the first symbol with a full context before it.",
)
def _(text, context_length):
    opening = {text[:i]: {symbol: 1} for i, symbol in enumerate(text[:context_length])}
    return opening | table_of(text, context_length)


@count_ngrams.mistake(
    "counts-stay-at-one",
    "Every count in your table is 1, however often the step occurs. When a step comes again, add "
    "to the count that is already there.",
)
def _(text, context_length):
    table = table_of(text, context_length)
    return {context: dict.fromkeys(row, 1) for context, row in table.items()}


@count_ngrams.mistake(
    "row-replaced",
    "When a context is followed by a symbol that its row does not hold, you lose what the row "
    "held. A new symbol joins the others in the row.",
)
def _(text, context_length):
    table = {}
    for context, symbol in steps(context_length, text):
        table[context] = {symbol: table.get(context, {}).get(symbol, 0) + 1}
    return table


@count_ngrams.mistake(
    "overlaps-missed",
    'You miss occurrences that overlap, as str.count does: "aaaa" holds "aa" three times, not '
    "twice. Move along the text one symbol at a time.",
)
def _(text, context_length):
    return {
        context: {symbol: text.count(context + symbol) for symbol in row}
        for context, row in table_of(text, context_length).items()
    }


@count_ngrams.mistake(
    "zero-length-gives-nothing",
    "You return an empty table at context length 0. There every symbol is a step, and all are "
    'counted in one row, whose context is "".',
)
def _(text, context_length):
    return table_of(text, context_length) if context_length else {}


@count_ngrams.mistake(
    "zero-length-takes-everything",
    "At context length 0 your context is the whole text so far, as happens with a slice that "
    'starts at minus 0, which is just 0. There the context of every step is "".',
)
def _(text, context_length):
    if context_length:
        return table_of(text, context_length)
    return {text[:i]: {symbol: 1} for i, symbol in enumerate(text)}


@count_ngrams.mistake(
    "text-lower-cased",
    'You lower-case the text before counting. "A" and "a" are different symbols, so count the '
    "text as it is.",
)
def _(text, context_length):
    return table_of(text.lower(), context_length)


def unseen_once_each(rng, size, context_length):
    """Every context has a row, and from none to several pairs are unseen, none of them twice."""
    table, _, text = all_seen(rng, size, context_length)
    once = [step for step, count in Counter(steps(context_length, text)).items() if count == 1]
    for step in rng.sample(once, rng.randint(0, len(once))):
        forget(table, *step)
    return Case(table, context_length, text)


def unseen_repeatedly(rng, size):
    table, context_length, text = with_unseen_pair(rng, size, some_length(rng, size))
    return Case(table, context_length, text * 2)


def at_some_length(maker):
    return lambda rng, size: Case(*maker(rng, size, some_length(rng, size)))


unseen_steps = Exercise(
    "unseen_steps",
    examples=lambda: [
        Case(BANANA, 2, "banan").gives(0),
        Case(BANANA, 2, "band").gives(1),
        Case({"a": {"b": 1}, "b": {"a": 1}}, 1, "aabb").gives(2),
        Case(table_of(CORPUS, 1), 1, FAMILIAR).gives(0),
        Case(table_of(CORPUS, 2), 2, FAMILIAR).gives(0),
        Case(table_of(CORPUS, 1), 1, NEW).gives(0),
        Case(table_of(CORPUS, 2), 2, NEW).gives(1),
    ],
    fresh=lambda rng, size: unseen_once_each(rng, size, some_length(rng, size)),
    edges=[
        Edge(
            "an unseen context",
            [Case(BANANA, 2, "cana").gives(1), Case(BANANA, 2, "bands").gives(2)],
            at_some_length(with_unseen_context),
        ),
        Edge(
            "an unseen step that repeats",
            [Case({"a": {"b": 1}}, 1, "aaaa").gives(3)],
            unseen_repeatedly,
        ),
        Edge(
            "a context length of 0",
            [Case({"": {"a": 2, "b": 1}}, 0, "cabd").gives(2)],
            lambda rng, size: unseen_once_each(rng, size, 0),
        ),
    ],
    hints=[
        'In the example with "bands", which are the three steps, and why is each one seen or '
        "unseen?",
        "Walk over the same steps as in count_ngrams, but look each one up instead of adding it.",
        "Look up dict.get: with an empty dict as its default, one `not in` covers both a missing "
        "row and a missing symbol.",
    ],
)
check_capitals_and_spaces(unseen_steps)


@unseen_steps.mistake(
    "only-contexts-checked",
    "You count a step only when its context has no row. It is also unseen when the row is there "
    "but does not hold the symbol.",
)
def _(table, context_length, text):
    return sum(context not in table for context, _ in steps(context_length, text))


@unseen_steps.mistake(
    "unseen-context-skipped",
    "You pass over steps whose context has no row. If the table never saw the context, it never "
    "saw the step, so those count too.",
)
def _(table, context_length, text):
    return sum(c in table and s not in table[c] for c, s in steps(context_length, text))


@unseen_steps.mistake(
    "unseen-context-raises",
    "You look inside a context's row without knowing that there is one, which raises KeyError. A "
    "context with no row makes the step unseen.",
)
def _(table, context_length, text):
    return sum(symbol not in table[context] for context, symbol in steps(context_length, text))


@unseen_steps.mistake(
    "repeats-counted-once",
    "You count how many different steps are unseen. Each position in the text is a step of its "
    "own, so one that repeats counts every time.",
)
def _(table, context_length, text):
    return len({(c, s) for c, s in steps(context_length, text) if s not in table.get(c, {})})


@unseen_steps.mistake(
    "last-step-dropped",
    "You stop one step early, so the last symbol of the text is never looked up.",
)
def _(table, context_length, text):
    return right.unseen_steps(table, context_length, text[:-1])


@unseen_steps.mistake(
    "seen-counted",
    "You count the steps that the table has seen. The question is how many it has not.",
)
def _(table, context_length, text):
    return len(text) - context_length - right.unseen_steps(table, context_length, text)


def with_perplexity(loss):
    return {"nats": loss, "perplexity": math.exp(loss)}


def corpus_loss(context_length):
    _, nats, perplexity = ON_THE_CORPUS[context_length]
    return Case(table_of(CORPUS, context_length), context_length, CORPUS).gives(
        {"nats": Rounded(nats), "perplexity": Rounded(perplexity)}, view=with_perplexity
    )


def has_perplexity(table, context_length, text, perplexity):
    return Case(table, context_length, text).gives(
        {"perplexity": perplexity}, view=lambda loss: {"perplexity": math.exp(loss)}
    )


ngram_loss = Exercise(
    "ngram_loss",
    examples=lambda: [
        Case(SMALL_TABLE, 2, "abab").gives(Rounded("1.386")),
        has_perplexity(table_of(CORPUS, 1), 1, FAMILIAR, Rounded("2.308")),
        has_perplexity(table_of(CORPUS, 2), 2, FAMILIAR, Rounded("1.441")),
        has_perplexity(table_of(CORPUS, 1), 1, NEW, Rounded("2.513")),
        *map(corpus_loss, [1, 2, 3, 4]),
    ],
    fresh=at_some_length(all_seen),
    edges=[
        Edge(
            "an unseen pair",
            lambda: [
                Case(SMALL_TABLE, 2, "abb").gives(math.inf),
                has_perplexity(table_of(CORPUS, 2), 2, NEW, Rounded("inf")),
            ],
            at_some_length(with_unseen_pair),
        ),
        Edge(
            "an unseen context",
            [Case(SMALL_TABLE, 2, "cbab").gives(math.inf)],
            at_some_length(with_unseen_context),
        ),
        Edge(
            "a context length of 0",
            lambda: [
                Case({"": {"a": 1, "b": 3}}, 0, "a").gives(Rounded("1.386")),
                corpus_loss(0),
                has_perplexity({"": dict.fromkeys(CORPUS, 1)}, 0, FAMILIAR, Near(15, 1e-9)),
            ],
            lambda rng, size: Case(*all_seen(rng, size, 0)),
        ),
        Edge(
            "a product that underflows",
            [Case({"aa": {"a": 1, "b": 9}}, 2, "a" * 402).gives(Rounded("2.303"))],
            at_some_length(underflowing_text),
        ),
        Edge(UNCLAMPED, [Case({"a": {"a": 10**18 - 1, "b": 1}}, 1, "aab").gives(math.log(1e9))]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Walk over the same steps as in count_ngrams, and make a list of their probabilities.",
        "The loss is the cross-entropy of that list. Lesson 6 measures it in bits unless told "
        "otherwise: which base gives nats?",
        "Lesson 2's conditional_probability takes a context of any length, and gives 0.0 for an "
        "unseen step. Hand the list to cross_entropy, and look up math.e.",
    ],
)
check_capitals_and_spaces(ngram_loss)


def step_shares(table, context_length, text):
    return [conditional_probability(table, *step) for step in steps(context_length, text)]


@ngram_loss.mistake(
    "bits-for-nats",
    "Your loss is in bits. This one is in nats, so the logarithms are in base e.",
)
def _(table, context_length, text):
    return cross_entropy(step_shares(table, context_length, text))


@ngram_loss.mistake(
    "sum-for-mean",
    "You return the total surprise of the text. The loss is the mean per step, so that texts of "
    "different lengths can be compared.",
)
def _(table, context_length, text):
    return right.ngram_loss(table, context_length, text) * (len(text) - context_length)


@ngram_loss.mistake(
    "divided-by-text-length",
    "You average over the number of symbols. The first few are only context and are never "
    "predicted, so divide by the number of steps.",
)
def _(table, context_length, text):
    return right.ngram_loss(table, context_length, text) * (1 - context_length / len(text))


@ngram_loss.mistake(
    "divided-by-bigram-steps",
    "You average over one less than the length of the text, which is the number of steps only at "
    "context length 1. Each further symbol of context takes away one more step.",
)
def _(table, context_length, text):
    total = right.ngram_loss(table, context_length, text) * (len(text) - context_length)
    return total / (len(text) - 1)


@ngram_loss.mistake(
    "perplexity-returned",
    "You return the perplexity. The loss is one move earlier: the mean surprise itself, in nats.",
)
def _(table, context_length, text):
    return math.exp(right.ngram_loss(table, context_length, text))


@ngram_loss.mistake(
    "unseen-skipped",
    "You average over only the steps that the table has seen, which hides the very weakness of a "
    "long context. One unseen step makes the loss infinite.",
)
def _(table, context_length, text):
    return cross_entropy([p for p in step_shares(table, context_length, text) if p], math.e)


@ngram_loss.mistake(
    "unseen-raises",
    "Your look-ups raise KeyError on a step that the table has never seen. Such a step has "
    "probability 0, which makes the loss infinite.",
)
def _(table, context_length, text):
    shares = [table[c][s] / sum(table[c].values()) for c, s in steps(context_length, text)]
    return cross_entropy(shares, math.e)
