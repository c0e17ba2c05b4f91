"""What several lessons' checks share: the corpus, and makers of texts, rows and tables."""

from collections import Counter
from pathlib import Path

from grader.kit import Case, Edge, Tolerance

CORPORA = Path(__file__).parents[2] / "corpora"
CORPUS = (CORPORA / "cat_and_dog.txt").read_text(encoding="utf-8").removesuffix("\n")
LETTERS = "abcdefghijklmnopqrstuvwxyz"

RATIO = Tolerance(relative=1e-9, reason="right answers differ only in the order of their rounding")
NEAR_ZERO = Tolerance(
    relative=1e-9,
    absolute=1e-12,
    reason="a sum of logarithms or of signed terms can cancel to nearly nothing",
)

# An edge and a mistake that several lessons have.
UNCLAMPED = "a probability so tiny that a floor or an epsilon would change it"
CLAMPED = (
    "You raise a tiny probability to a floor, such as 1e-12. A float holds far smaller numbers, "
    "and how small this one is decides the surprise. Use it as it is."
)


def table_of(text, context_length=1):
    """Count a text here, so that no check's input depends on a solution."""
    table = {}
    for end in range(context_length, len(text)):
        table.setdefault(text[end - context_length : end], Counter())[text[end]] += 1
    return {context: dict(row) for context, row in table.items()}


def alphabet(rng, size):
    """Two to seven lower-case letters, in no order."""
    return rng.sample(LETTERS, 2 + size // 2)


def random_text(rng, size):
    return "".join(rng.choices(alphabet(rng, size), k=2 + size * size // 2 + rng.randint(0, 2)))


def untied_row(rng, symbols):
    """A row over these symbols, in no order, whose counts all differ."""
    counts = rng.sample(range(1, 2 * len(symbols) + 2), len(symbols))
    return dict(zip(rng.sample(symbols, len(symbols)), counts))


def full_table(rng, size):
    """A bigram table with every pair seen: no tie, no dead end, no zero."""
    symbols = alphabet(rng, size)
    return {context: untied_row(rng, symbols) for context in symbols}


def check_capitals_and_spaces(exercise):
    """Add an edge that respells ordinary cases: their text begins with a space, in capitals."""

    def respelt(value, first):
        if isinstance(value, dict):
            return {respelt(key, first): respelt(item, first) for key, item in value.items()}
        return value.replace(first, " ").upper() if isinstance(value, str) else value

    def fresh(rng, size):
        args = exercise.fresh(rng, size).args
        [text] = (argument for argument in args if isinstance(argument, str))
        return Case(*(respelt(argument, text[0]) for argument in args))

    exercise.edges = [*exercise.edges, Edge("capitals and outer spaces", [], fresh)]


BIGRAMS = table_of(CORPUS)
