from collections import Counter
from functools import cache, partial
from itertools import chain, groupby
from operator import itemgetter

from ex06_perplexity import perplexity
from ex07_context import count_ngrams

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def interpolate(
    higher: dict[str, float], lower: dict[str, float], weight: float
) -> dict[str, float]:
    return {s: weight * higher.get(s, 0) + (1 - weight) * p for s, p in lower.items()}


def discounted_probability(row: Row, symbol: str, lower: float, discount: float = 0.75) -> float:
    return (max(row.get(symbol, 0) - discount, 0) + discount * len(row) * lower) / sum(row.values())


def continuation_counts(table: Table) -> Table:
    shorten = itemgetter(slice(1, None))
    return {short: Counter(chain.from_iterable(map(table.get, group))) for short, group in groupby(sorted(table, key=shorten), shorten)}


def kneser_ney_tables(text: str, context_length: int) -> list[Table]:
    real = [*map(partial(count_ngrams, text), range(context_length + 1))]
    return [*map(continuation_counts, real[1:]), real[-1]]


def kneser_ney_probability(
    tables: list[Table], context: str, symbol: str, vocab_size: int, discount: float = 0.75
) -> float:
    if not tables:
        return 1 / vocab_size
    *shorter, longest = tables
    lower = kneser_ney_probability(shorter, context[1:], symbol, vocab_size, discount)
    return discounted_probability(row, symbol, lower, discount) if (row := longest.get(context)) else lower


def held_out_perplexity(
    tables: list[Table], text: str, vocab_size: int, discount: float = 0.75
) -> float:
    n = len(tables) - 1
    p = cache(partial(kneser_ney_probability, tables, vocab_size=vocab_size, discount=discount))
    return perplexity([p(text[i : i + n], s) for i, s in enumerate(text[n:])])
