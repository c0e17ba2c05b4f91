def interpolate__higher_only(higher, lower, weight):
    """Goes through the symbols of higher, losing those only in lower."""
    return {s: weight * higher[s] + (1 - weight) * lower[s] for s in higher}  # BUG


def discounted_probability__unseen_returns_lower(row, symbol, lower, discount=0.75):
    """Gives an unseen symbol the lower probability without its weight."""
    if symbol not in row:
        return lower  # BUG
    total = sum(row.values())
    return (row[symbol] - discount + discount * len(row) * lower) / total


def discounted_probability__no_floor(row, symbol, lower, discount=0.75):
    """Takes the discount off a count of 0 too."""
    kept = row.get(symbol, 0) - discount  # BUG
    shared = discount * len(row) * lower
    return (kept + shared) / sum(row.values())


def continuation_counts__row_reset(table):
    """Empties the short context's row whenever it meets that context again."""
    result = {}
    for context, row in table.items():
        short = context[1:]
        result[short] = {}  # BUG
        for symbol in row:
            result[short][symbol] = result[short].get(symbol, 0) + 1
    return result


def continuation_counts__drops_newest(table):
    """Drops the last symbol of the context instead of the first."""
    out = {}
    for ctx in table:
        r = out.setdefault(ctx[:-1], {})  # BUG
        for s in table[ctx]:
            r[s] = r.get(s, 0) + 1
    return out


def kneser_ney_tables__one_length_short(text, context_length):
    """Loops from 1 and counts at length n + 1, so the table for length 0 is missing."""
    tables = []
    for n in range(1, context_length):  # BUG
        tables.append(continuation_counts(count_ngrams(text, n + 1)))
    tables.append(count_ngrams(text, context_length))
    return tables


def kneser_ney_probability__minus_zero(tables, context, symbol, vocab_size, discount=0.75):
    """At n = 0 the slice is the whole context, so the first table is skipped."""
    p = 1 / vocab_size
    for n, table in enumerate(tables):
        suffix = context[-n:]  # BUG
        if suffix in table:
            p = discounted_probability(table[suffix], symbol, p, discount)
    return p


def kneser_ney_probability__lower_stays_uniform(tables, context, symbol, vocab_size, discount=0.75):
    """Uses 1 / V as the lower probability at every level."""
    lower = 1.0 / vocab_size
    prob = lower
    for n in range(len(tables)):
        row = tables[n].get(context[len(context) - n:])
        if row:
            prob = discounted_probability(row, symbol, lower, discount)  # BUG
    return prob


def held_out_perplexity__discount_dropped(tables, text, vocab_size, discount=0.75):
    """Does not pass the discount on."""
    n = len(tables) - 1
    return perplexity([
        kneser_ney_probability(tables, text[i - n:i], text[i], vocab_size)  # BUG
        for i in range(n, len(text))
    ])


def held_out_perplexity__context_too_long(tables, text, vocab_size, discount=0.75):
    """Takes the number of tables for the context length."""
    size = len(tables)  # BUG
    steps = []
    for start in range(len(text) - size):
        context = text[start:start + size]
        steps.append(kneser_ney_probability(tables, context, text[start + size], vocab_size, discount))
    return perplexity(steps)
