def normalize__total_changes(row):
    """Recomputes the total while the counts are being replaced by shares."""
    shares = dict(row)
    for key in shares:
        shares[key] = shares[key] / sum(shares.values())  # BUG
    return shares


def conditional_probability__and_for_or(table, context, symbol):
    """The guard uses and where it needs or, so an unseen symbol raises KeyError."""
    row = table.get(context, {})
    if context not in table and symbol not in row:  # BUG
        return 0.0
    return row[symbol] / sum(row.values())


def conditional_probability__whole_table(table, context, symbol):
    """Divides by the total of the whole table instead of the row."""
    if context not in table:
        return 0.0
    total = 0
    for r in table.values():  # BUG
        total += sum(r.values())  # BUG
    return table[context].get(symbol, 0) / total


def most_likely__best_not_updated(row):
    """Never updates the best count, so the last sorted symbol wins."""
    best = None
    bestCount = 0
    for s in sorted(row):
        if row[s] > bestCount:  # BUG
            best = s  # BUG
    return best


def most_likely__tuple_max(row):
    """The maximum of (count, symbol) gives a tie to the last symbol."""
    count, symbol = max((n, s) for s, n in row.items())  # BUG
    return symbol
