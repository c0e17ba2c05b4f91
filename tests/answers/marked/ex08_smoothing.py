def add_k_probability__v_not_scaled(table, context, symbol, vocab_size, k=1.0):
    """Adds V rather than k * V to the total."""
    row = table.get(context, {})
    top = row.get(symbol, 0) + k
    bottom = sum(row.values()) + vocab_size  # BUG
    return top / bottom


def add_k_probability__unseen_pair_zero_total(table, context, symbol, vocab_size, k=1.0):
    """Takes the total as 0 for an unseen symbol even when the row exists."""
    count = total = 0
    if context in table and symbol in table[context]:  # BUG
        count = table[context][symbol]
        total = sum(table[context].values())
    return (count + k) / (total + k * vocab_size)


def add_k_probability__setdefault_row(table, context, symbol, vocab_size, k=1.0):
    """Adds an empty row to the table for an unseen context."""
    row = table.setdefault(context, {})  # BUG
    return (row.get(symbol, 0) + k) / (sum(row.values()) + k * vocab_size)


def smoothed_perplexity__k_not_passed(table, context_length, text, vocab_size, k=1.0):
    """Forgets to pass k on, so it is always add-one."""
    probs = []
    for i in range(context_length, len(text)):
        context = text[i - context_length:i]
        probs.append(add_k_probability(table, context, text[i], vocab_size))  # BUG
    return perplexity(probs)


def smoothed_perplexity__starts_at_one(table, context_length, text, vocab_size, k=1.0):
    """Starts at position 1, as for bigrams, whatever the context length."""
    steps = [
        add_k_probability(table, text[i - context_length:i], text[i], vocab_size, k)
        for i in range(1, len(text))  # BUG
    ]
    return perplexity(steps)
