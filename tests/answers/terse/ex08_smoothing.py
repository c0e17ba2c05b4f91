from ex06_perplexity import perplexity

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def add_k_probability(
    table: Table, context: str, symbol: str, vocab_size: int, k: float = 1.0
) -> float:
    r = table.get(context, {})
    return (r.get(symbol, 0) + k) / (sum(r.values()) + k * vocab_size)


def smoothed_perplexity(
    table: Table, context_length: int, text: str, vocab_size: int, k: float = 1.0
) -> float:
    n = context_length
    return perplexity([add_k_probability(table, text[i:i + n], s, vocab_size, k) for i, s in enumerate(text[n:])])
