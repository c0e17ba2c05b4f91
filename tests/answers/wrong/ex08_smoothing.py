"""Wrong answers for lesson 8: smoothing."""

from ex02_probabilities import conditional_probability
from ex06_perplexity import perplexity
from ex08_smoothing import add_k_probability, smoothed_perplexity


def add_k_probability__total_without_k(table, context, symbol, vocab_size, k=1.0):
    """Adds vocab_size to the total instead of k * vocab_size."""
    row = table.get(context, {})
    return (row.get(symbol, 0) + k) / (sum(row.values()) + vocab_size)


def add_k_probability__unseen_context_zero(table, context, symbol, vocab_size, k=1.0):
    """Returns 0.0 for a context without a row instead of 1 / vocab_size."""
    if context not in table:
        return 0.0
    row = table[context]
    return (row.get(symbol, 0) + k) / (sum(row.values()) + k * vocab_size)


def add_k_probability__unseen_symbol_loses_total(table, context, symbol, vocab_size, k=1.0):
    """Takes the total as 0 when the row exists but does not hold the symbol."""
    count = 0
    total = 0
    if context in table and symbol in table[context]:
        count = table[context][symbol]
        total = sum(table[context].values())
    return (count + k) / (total + k * vocab_size)


def smoothed_perplexity__ignores_k(table, context_length, text, vocab_size, k=1.0):
    """Does not pass `k` on, so the smoothing is always add-one."""
    steps = []
    for i in range(context_length, len(text)):
        context = text[i - context_length : i]
        steps.append(add_k_probability(table, context, text[i], vocab_size))
    return perplexity(steps)


def smoothed_perplexity__smooths_only_unseen(table, context_length, text, vocab_size, k=1.0):
    """Smooths only unseen steps, and gives seen ones their counted probability."""
    steps = []
    for i in range(context_length, len(text)):
        context = text[i - context_length : i]
        p = conditional_probability(table, context, text[i])
        if p == 0:
            p = add_k_probability(table, context, text[i], vocab_size, k)
        steps.append(p)
    return perplexity(steps)


def smoothed_perplexity__one_symbol_context(table, context_length, text, vocab_size, k=1.0):
    """Uses the one symbol before as the context, whatever the context length is."""
    steps = []
    for i in range(context_length, len(text)):
        steps.append(add_k_probability(table, text[i - 1], text[i], vocab_size, k))
    return perplexity(steps)


def smoothed_perplexity__least_k(table, context_length, text, vocab_size, k=1.0):
    """Raises a tiny k to 1e-8."""
    return smoothed_perplexity(table, context_length, text, vocab_size, max(k, 1e-8))
