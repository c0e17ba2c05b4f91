import math

from ex02_probabilities import conditional_probability
from ex06_perplexity import cross_entropy

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def ngram_steps(text: str, context_length: int) -> list[tuple[str, str]]:
    """Return every step of `text` as a (context, symbol) pair."""
    return [
        (text[position - context_length : position], text[position])
        for position in range(context_length, len(text))
    ]


def count_ngrams(text: str, context_length: int) -> Table:
    table: Table = {}
    for context, symbol in ngram_steps(text, context_length):
        row = table.setdefault(context, {})
        row[symbol] = row.get(symbol, 0) + 1
    return table


def unseen_steps(table: Table, context_length: int, text: str) -> int:
    # Each True counts as 1.
    return sum(
        symbol not in table.get(context, {})
        for context, symbol in ngram_steps(text, context_length)
    )


def ngram_loss(table: Table, context_length: int, text: str) -> float:
    probabilities = [
        conditional_probability(table, context, symbol)
        for context, symbol in ngram_steps(text, context_length)
    ]
    return cross_entropy(probabilities, base=math.e)  # base e gives nats
