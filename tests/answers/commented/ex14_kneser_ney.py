from ex06_perplexity import perplexity
from ex07_context import count_ngrams, ngram_steps

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def interpolate(
    higher: dict[str, float], lower: dict[str, float], weight: float
) -> dict[str, float]:
    return {
        symbol: weight * higher.get(symbol, 0.0) + (1 - weight) * lower_probability
        for symbol, lower_probability in lower.items()
    }


def discounted_probability(row: Row, symbol: str, lower: float, discount: float = 0.75) -> float:
    kept_count = max(row.get(symbol, 0) - discount, 0)
    freed_count = discount * len(row)  # shared out as the shorter context says
    return (kept_count + freed_count * lower) / sum(row.values())


def continuation_counts(table: Table) -> Table:
    shorter_table: Table = {}
    for context, row in table.items():
        shorter_row = shorter_table.setdefault(context[1:], {})
        for symbol in row:  # one vote each, whatever the count
            shorter_row[symbol] = shorter_row.get(symbol, 0) + 1
    return shorter_table


def kneser_ney_tables(text: str, context_length: int) -> list[Table]:
    shorter_tables = [
        continuation_counts(count_ngrams(text, length + 1)) for length in range(context_length)
    ]
    return [*shorter_tables, count_ngrams(text, context_length)]


def kneser_ney_probability(
    tables: list[Table], context: str, symbol: str, vocab_size: int, discount: float = 0.75
) -> float:
    probability = 1 / vocab_size
    for length, table in enumerate(tables):
        # Not context[-length:], which is the whole context at length 0.
        suffix = context[len(context) - length :]
        if suffix in table:
            probability = discounted_probability(table[suffix], symbol, probability, discount)
    return probability


def held_out_perplexity(
    tables: list[Table], text: str, vocab_size: int, discount: float = 0.75
) -> float:
    probabilities = [
        kneser_ney_probability(tables, context, symbol, vocab_size, discount)
        for context, symbol in ngram_steps(text, len(tables) - 1)
    ]
    return perplexity(probabilities)
