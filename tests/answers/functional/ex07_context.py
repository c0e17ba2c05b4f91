from collections import Counter, defaultdict

import math

from ex02_probabilities import conditional_probability
from ex06_perplexity import cross_entropy

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def count_ngrams(text: str, context_length: int) -> Table:
    table = defaultdict(Counter)
    for i, symbol in enumerate(text[context_length:]):
        table[text[i : i + context_length]][symbol] += 1
    return table


def unseen_steps(table: Table, context_length: int, text: str) -> int:
    return sum(n for context, row in count_ngrams(text, context_length).items() for symbol, n in row.items() if symbol not in table.get(context, ()))


def ngram_loss(table: Table, context_length: int, text: str) -> float:
    return cross_entropy([conditional_probability(table, text[i : i + context_length], s) for i, s in enumerate(text[context_length:])], math.e)
