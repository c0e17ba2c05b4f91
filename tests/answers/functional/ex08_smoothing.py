from collections import Counter
from functools import cache, partial

from ex06_perplexity import perplexity

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def add_k_probability(
    table: Table, context: str, symbol: str, vocab_size: int, k: float = 1.0
) -> float:
    return ((row := Counter(table.get(context)))[symbol] + k) / (row.total() + k * vocab_size)


def smoothed_perplexity(
    table: Table, context_length: int, text: str, vocab_size: int, k: float = 1.0
) -> float:
    p = cache(partial(add_k_probability, table, vocab_size=vocab_size, k=k))
    return perplexity([p(text[i : i + context_length], s) for i, s in enumerate(text[context_length:])])
