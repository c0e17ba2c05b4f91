def add_k_probability__unseen_context(table, context, symbol, vocab_size, k=1.0):
    """Gives an unseen context k / V instead of 1 / V."""
    if context not in table:
        return k / vocab_size  # BUG
    row = table[context]
    return (row.get(symbol, 0) + k) / (sum(row.values()) + k * vocab_size)


def add_k_probability__brackets(table, context, symbol, vocab_size, k=1.0):
    """Multiplies total + k by the vocabulary size."""
    counts = table.get(context, {})
    top = counts.get(symbol, 0) + k
    bottom = (sum(counts.values()) + k) * vocab_size  # BUG
    return top / bottom


def smoothed_perplexity__k_dropped(table, context_length, text, vocab_size, k=1.0):
    """Never passes k on, so it is always add-one."""
    probs = []
    for i in range(context_length, len(text)):
        before = text[i - context_length:i]
        probs.append(add_k_probability(table, before, text[i], vocab_size))  # BUG
    return perplexity(probs)
