def normalize__running_total(row):
    """Divides by the total so far instead of the full total."""
    total = 0
    shares = {}
    for symbol, n in row.items():
        total += n
        shares[symbol] = n / total  # BUG
    return shares


def normalize__in_place(row):
    """Aliases the row instead of copying it, so the input is changed."""
    probs = row  # BUG
    total = sum(row.values())
    for key in probs:
        probs[key] /= total
    return probs


def conditional_probability__whole_table_total(table, context, symbol):
    """Divides by the total of the whole table, giving a joint probability."""
    if context not in table or symbol not in table[context]:
        return 0.0
    total = sum(sum(r.values()) for r in table.values())  # BUG
    return table[context][symbol] / total


def conditional_probability__missing_row_divides(table, context, symbol):
    """Divides by zero when the context has no row."""
    row = table.get(context, {})
    count = row.get(symbol, 0)
    return count / sum(row.values())  # BUG


def conditional_probability__symbol_needs_row(table, context, symbol):
    """Checks that the symbol is a key of the table rather than of the row."""
    if context in table and symbol in table:  # BUG
        return normalize(table[context]).get(symbol, 0.0)
    return 0.0


def most_likely__reverse_sort_pairs(row):
    """Reverse sorting also reverses the ties, so the last symbol wins."""
    pairs = [(n, s) for s, n in row.items()]
    pairs.sort(reverse=True)  # BUG
    return pairs[0][1]


def most_likely__best_not_updated(row):
    """Never updates the best count, so the last sorted symbol wins."""
    best = ""
    best_count = 0
    for s in sorted(row):
        if row[s] > best_count:
            best = s  # BUG
    return best
