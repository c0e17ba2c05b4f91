from ex06_perplexity import perplexity
from ex07_context import ngram_steps

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def add_k_probability(
    table: Table, context: str, symbol: str, vocab_size: int, k: float = 1.0
) -> float:
    row = table.get(context, {})  # an unseen context acts as an empty row
    return (row.get(symbol, 0) + k) / (sum(row.values()) + k * vocab_size)


def smoothed_perplexity(
    table: Table, context_length: int, text: str, vocab_size: int, k: float = 1.0
) -> float:
    probabilities = [
        add_k_probability(table, context, symbol, vocab_size, k)
        for context, symbol in ngram_steps(text, context_length)
    ]
    return perplexity(probabilities)
