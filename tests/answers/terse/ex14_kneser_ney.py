from collections import Counter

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
    t = {}
    for (c, s), n in Counter((c[1:], s) for c, r in table.items() for s in r).items():
        t.setdefault(c, {})[s] = n
    return t


def kneser_ney_tables(text: str, context_length: int) -> list[Table]:
    t = [count_ngrams(text, n) for n in range(context_length + 1)]
    return [*map(continuation_counts, t[1:]), t[-1]]


def kneser_ney_probability(
    tables: list[Table], context: str, symbol: str, vocab_size: int, discount: float = 0.75
) -> float:
    p = 1 / vocab_size
    for n, t in enumerate(tables):
        if r := t.get(context[len(context) - n:]):
            p = discounted_probability(r, symbol, p, discount)
    return p


def held_out_perplexity(
    tables: list[Table], text: str, vocab_size: int, discount: float = 0.75
) -> float:
    n = len(tables) - 1
    return perplexity([kneser_ney_probability(tables, text[i:i + n], s, vocab_size, discount) for i, s in enumerate(text[n:])])
