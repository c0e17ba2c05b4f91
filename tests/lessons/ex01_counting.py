from collections import Counter

from common import CORPUS, alphabet, random_text

from grader.kit import Case, Edge, Exercise, Lesson
from solutions import ex01_counting as right

lesson = Lesson(
    "Counting",
    course_title="What a language model computes",
    answers=[
        "118. Every symbol but the last is the start of exactly one pair.",
        "The fifth full stop is the last symbol of the corpus, and nothing follows it. A row "
        "counts what came after a symbol, so the last symbol's row is one short of its count.",
    ],
)

PUBLISHED_COUNTS = {
    " ": 30,
    ".": 5,
    "a": 15,
    "c": 4,
    "d": 5,
    "e": 8,
    "g": 5,
    "h": 8,
    "l": 1,
    "m": 2,
    "n": 4,
    "o": 8,
    "s": 5,
    "t": 17,
    "w": 2,
}
PUBLISHED_ROWS = {
    "t": {" ": 6, ".": 3, "h": 8},
    "h": {"e": 8},
    " ": {"a": 4, "c": 4, "d": 4, "l": 1, "m": 2, "o": 3, "s": 5, "t": 7},
    ".": {" ": 4},
}


def ordinary_text(rng, size):
    return Case(random_text(rng, size))


def mixed_case(rng, size):
    text = random_text(rng, size)
    return Case(text + text[0].upper() + rng.choice("XYZ"))


def spaced_out(rng, size):
    return Case(" " + random_text(rng, size) + rng.choice("\n\t") + " ")


def beyond_english(rng, size):
    return Case(random_text(rng, size) + "".join(rng.choices("éñßλж", k=2)))


count_symbols = Exercise(
    "count_symbols",
    examples=[
        Case("banana").gives({"b": 1, "a": 3, "n": 2}),
        Case(CORPUS).gives(PUBLISHED_COUNTS),
        Case(CORPUS).gives(
            {"symbols in all": 119, "different symbols": 15},
            view=lambda row: {"symbols in all": sum(row.values()), "different symbols": len(row)},
        ),
    ],
    fresh=ordinary_text,
    edges=[
        Edge("an empty text", [Case("").gives({})]),
        Edge("capital letters", [Case("Aaa").gives({"A": 1, "a": 2})], mixed_case),
        Edge(
            "spaces and line breaks at the ends",
            [Case(" a \n").gives({" ": 2, "a": 1, "\n": 1})],
            spaced_out,
        ),
        Edge("letters beyond English", [Case("été").gives({"é": 2, "t": 1})], beyond_english),
    ],
    hints=[
        "A for loop over a string gives you its characters one at a time. Keep a tally in a dict.",
        "The first time you meet a symbol it is not in the dict yet. Treat its count so far as 0, "
        "then add 1 as for any other.",
        "Look up dict.get, whose second argument is what you get for a missing key.",
    ],
)


@count_symbols.mistake(
    "counted-words",
    "You counted words. Here a symbol is a single character, and the spaces are symbols too.",
)
def _(text):
    return dict(Counter(text.split()))


@count_symbols.mistake(
    "first-sight-not-counted",
    "Your counts are all one too low. The first time you meet a symbol already counts as 1.",
)
def _(text):
    return {symbol: text.count(symbol) - 1 for symbol in text}


@count_symbols.mistake(
    "count-never-grows",
    "You give every symbol a count of 1. When a symbol comes again, add to the count it has.",
)
def _(text):
    return dict.fromkeys(text, 1)


@count_symbols.mistake(
    "new-symbol-raises",
    "You look up a symbol's count before it has one, which raises KeyError. A symbol that is not "
    "in the dict yet needs a count to start from.",
)
def _(text):
    counts = {}
    for symbol in text:
        counts[symbol] += 1
    return counts


@count_symbols.mistake(
    "letters-only",
    "You counted only the letters. The model has to predict spaces and punctuation as well, so "
    "they are symbols like any other.",
)
def _(text):
    return dict(Counter(filter(str.isalpha, text)))


@count_symbols.mistake(
    "white-space-skipped",
    "You leave out all spaces and line breaks. The model has to predict where a word ends, so "
    "they are symbols like any other.",
)
def _(text):
    return right.count_symbols("".join(text.split()))


@count_symbols.mistake(
    "lower-cased",
    'You counted capitals as lower-case letters. "A" and "a" are two different symbols.',
)
def _(text):
    return right.count_symbols(text.lower())


@count_symbols.mistake(
    "ends-stripped",
    "You left out the spaces and line breaks at the ends of the text. They count wherever they "
    "stand.",
)
def _(text):
    return right.count_symbols(text.strip())


vocabulary = Exercise(
    "vocabulary",
    examples=[
        Case("banana").gives(["a", "b", "n"]),
        Case(CORPUS).gives(list(" .acdeghlmnostw")),
    ],
    fresh=ordinary_text,
    edges=[
        Edge("an empty text", [Case("").gives([])]),
        Edge("capital letters", [Case("azZ").gives(["Z", "a", "z"])], mixed_case),
        Edge(
            "spaces and line breaks at the ends", [Case(" a\n").gives(["\n", " ", "a"])], spaced_out
        ),
        Edge("letters beyond English", [Case("été").gives(["t", "é"])], beyond_english),
    ],
    hints=[
        "There are two jobs: get rid of the repeats, and put what is left in order.",
        "A set holds each thing once, but in no order. Python's own sorting already goes by code "
        "point, so sort last.",
        "Look up the built-ins set and sorted. Both take a string, and sorted always returns a "
        "list.",
    ],
)


@vocabulary.mistake(
    "repeats-kept",
    "You list a symbol as often as it occurs. The vocabulary holds each symbol once.",
)
def _(text):
    return sorted(text)


@vocabulary.mistake(
    "order-of-appearance",
    "You list the symbols in the order in which they first appear. They have to be sorted.",
)
def _(text):
    return list(dict.fromkeys(text))


@vocabulary.mistake(
    "listed-words",
    "You listed words. Here a symbol is a single character, and the space is one of them.",
)
def _(text):
    return sorted(set(text.split()))


@vocabulary.mistake(
    "space-left-out",
    "You left out the space. The model has to predict it, so it belongs to the vocabulary.",
)
def _(text):
    return sorted(set(text) - {" "})


@vocabulary.mistake(
    "lower-cased",
    'You turned capitals into lower-case letters. "A" and "a" are two different symbols.',
)
def _(text):
    return right.vocabulary(text.lower())


@vocabulary.mistake(
    "sorted-ignoring-case",
    "You sort as a dictionary does, with capitals among the lower-case letters. The order is by "
    'code point, in which "Z" comes before "a".',
)
def _(text):
    return sorted(dict.fromkeys(text), key=str.lower)


def round_trip(rng, size):
    """A text with no letter twice in a row. It ends as it began, so every symbol has a row."""
    first, *others = alphabet(rng, size + 1)
    text = first
    while len(text) < 3 + size * size // 2 or text[-1] != first:
        text += rng.choice([symbol for symbol in [first, *others] if symbol != text[-1]])
    return text


def ordinary_pairs(rng, size):
    return Case(round_trip(rng, size))


def new_last_symbol(rng, size):
    text = round_trip(rng, size)
    return Case(text + rng.choice([symbol for symbol in "abcdefghij" if symbol not in text]))


def long_run(rng, size):
    text = round_trip(rng, size)
    return Case(text + text[-1] * rng.randint(2, 4))


def untidy_text(rng, size):
    text = round_trip(rng, size)
    return Case(f" {text[0].upper()}{text} ")


count_bigrams = Exercise(
    "count_bigrams",
    examples=[
        Case("banana").gives({"b": {"a": 1}, "a": {"n": 2}, "n": {"a": 2}}),
        Case(CORPUS).gives(
            PUBLISHED_ROWS, view=lambda table: {symbol: table[symbol] for symbol in PUBLISHED_ROWS}
        ),
        Case(CORPUS),
    ],
    fresh=ordinary_pairs,
    edges=[
        Edge("an empty text", [Case("").gives({})]),
        Edge(
            "a symbol that nothing follows",
            [Case("ab").gives({"a": {"b": 1}}), Case("a").gives({})],
            new_last_symbol,
        ),
        Edge("a run of one symbol", [Case("aaa").gives({"a": {"a": 2}})], long_run),
        Edge(
            "a text with capitals and outer spaces",
            [Case(" Aa ").gives({" ": {"A": 1}, "A": {"a": 1}, "a": {" ": 1}})],
            untidy_text,
        ),
    ],
    hints=[
        'Write out the pairs of "banana". At which position does the last pair start?',
        "The first symbol of a pair chooses the row. The second is counted in that row, just as "
        "in count_symbols.",
        "Make a new, empty row at the moment a pair first needs it. Then no row stays empty.",
        "Look up zip, which can pair a text with a slice of itself that starts one later, and "
        "dict.setdefault, which makes a row only if it is missing.",
    ],
)


@count_bigrams.mistake(
    "last-pair-dropped",
    "You stop one pair early. A text of N symbols has N - 1 pairs, and the last of them ends on "
    "the last symbol.",
)
def _(text):
    return right.count_bigrams(text[:-1])


@count_bigrams.mistake(
    "ran-past-the-end",
    "You look for a symbol after the last one, which raises IndexError. The last symbol ends a "
    "pair but does not start one.",
)
def _(text):
    table = {}
    for position, symbol in enumerate(text):
        table.setdefault(symbol, Counter())[text[position + 1]] += 1
    return table


@count_bigrams.mistake(
    "pairs-reversed",
    "Your rows say what came before each symbol. The earlier symbol of a pair chooses the row, "
    "and the later one is counted in it.",
)
def _(text):
    return right.count_bigrams(text[::-1])


@count_bigrams.mistake(
    "wrapped-around",
    "You count one pair too many: the last symbol followed by the first. The text is not a ring, "
    "and in Python position -1 is the end of it.",
)
def _(text):
    return right.count_bigrams(text[-1:] + text)


@count_bigrams.mistake(
    "overlaps-missed",
    'You miss pairs that overlap, as the count method of a string does. "aaa" holds "aa" twice: '
    "the window moves on by one symbol, not by two.",
)
def _(text):
    return {
        first: {second: text.count(first + second) for second in row}
        for first, row in right.count_bigrams(text).items()
    }


@count_bigrams.mistake(
    "empty-row-kept",
    "You give an empty row to a symbol that nothing follows. It should have no row at all: that "
    "is how later lessons tell that the model has nothing to say.",
)
def _(text):
    return {symbol: {} for symbol in text} | right.count_bigrams(text)


@count_bigrams.mistake(
    "lower-cased",
    'You counted capitals as lower-case letters. "A" and "a" are two symbols, each with its own '
    "row.",
)
def _(text):
    return right.count_bigrams(text.lower())
