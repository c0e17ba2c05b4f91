import math


def interpolate__missing_symbol_unweighted(higher, lower, weight):
    """Gives a symbol missing from higher its full lower probability."""
    mixed = {}
    for s in lower:
        if s in higher:
            mixed[s] = weight * higher[s] + (1 - weight) * lower[s]
        else:
            mixed[s] = lower[s]  # BUG
    return mixed


def discounted_probability__unseen_key_error(row, symbol, lower, discount=0.75):
    """Looks up a symbol that may not be in the row."""
    count = row[symbol]  # BUG
    kept = max(count - discount, 0)
    return (kept + discount * len(row) * lower) / sum(row.values())


def discounted_probability__distinct_counts(row, symbol, lower, discount=0.75):
    """Counts the distinct counts rather than the distinct symbols."""
    total = sum(row.values())
    distinct = len(set(row.values()))  # BUG
    return (max(row.get(symbol, 0) - discount, 0) + discount * distinct * lower) / total


def continuation_counts__resets_row(table):
    """Starts the short context's row afresh for every long context."""
    result = {}
    for context, row in table.items():
        short = context[1:]
        result[short] = {}  # BUG
        for symbol in row:
            result[short][symbol] = result[short].get(symbol, 0) + 1
    return result


def kneser_ney_tables__chained(text, context_length):
    """Takes each table from the next in the list, not from the real counts."""
    tables = [count_ngrams(text, context_length)]
    while len(tables) <= context_length:
        tables.insert(0, continuation_counts(tables[0]))  # BUG
    return tables


def kneser_ney_probability__minus_zero_slice(tables, context, symbol, vocab_size, discount=0.75):
    """context[-0:] is the whole context, so the first table is skipped."""
    prob = 1 / vocab_size
    for n, table in enumerate(tables):
        row = table.get(context[-n:])  # BUG
        if row:
            prob = discounted_probability(row, symbol, prob, discount)
    return prob


def kneser_ney_probability__skips_unseen_symbol(tables, context, symbol, vocab_size, discount=0.75):
    """Leaves the probability alone when the row lacks the symbol."""
    p = 1.0 / vocab_size
    for n in range(len(tables)):
        key = context[len(context) - n:]
        if key in tables[n] and symbol in tables[n][key]:  # BUG
            p = discounted_probability(tables[n][key], symbol, p, discount)
    return p


def held_out_perplexity__discount_not_passed(tables, text, vocab_size, discount=0.75):
    """Does not pass the discount on."""
    n = len(tables) - 1
    probs = []
    for i in range(n, len(text)):
        probs.append(kneser_ney_probability(tables, text[i - n:i], text[i], vocab_size))  # BUG
    return perplexity(probs)


def held_out_perplexity__misses_last_step(tables, text, vocab_size, discount=0.75):
    """Stops one window early."""
    size = len(tables)
    grams = [text[i:i + size] for i in range(len(text) - size)]  # BUG
    return perplexity([kneser_ney_probability(tables, g[:-1], g[-1], vocab_size, discount) for g in grams])
