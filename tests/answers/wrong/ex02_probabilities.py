"""Wrong answers for lesson 2: from counts to probabilities."""

from ex02_probabilities import normalize


def normalize__in_place(row):
    """Overwrites the counts in the caller's row instead of making a new dict."""
    total = sum(row.values())
    for symbol in row:
        row[symbol] = row[symbol] / total
    return row


def normalize__divides_by_length(row):
    """Divides by the number of symbols instead of by the total count."""
    total = len(row)
    return {symbol: count / total for symbol, count in row.items()}


def normalize__rounds(row):
    """Rounds each share to three decimals."""
    total = sum(row.values())
    return {symbol: round(count / total, 3) for symbol, count in row.items()}


def conditional_probability__whole_table_total(table, context, symbol):
    """Divides by the total of the whole table instead of that of the context's row."""
    if context not in table or symbol not in table[context]:
        return 0.0
    total = 0
    for row in table.values():
        total += sum(row.values())
    return table[context][symbol] / total


def conditional_probability__unseen_symbol_crashes(table, context, symbol):
    """Raises KeyError when the context has a row that does not hold the symbol."""
    if context not in table:
        return 0.0
    return normalize(table[context])[symbol]


def conditional_probability__unseen_context_crashes(table, context, symbol):
    """Divides by a total of zero when the context has no row."""
    row = table.get(context, {})
    return row.get(symbol, 0) / sum(row.values())


def most_likely__tie_by_key_order(row):
    """Gives a tie to the first key of the dict instead of the first in sorted order."""
    return max(row, key=row.get)


def most_likely__tie_to_last(row):
    """Gives a tie to the last symbol in sorted order instead of the first."""
    best = None
    best_count = 0
    for symbol in sorted(row):
        if row[symbol] >= best_count:
            best = symbol
            best_count = row[symbol]
    return best


def most_likely__lowest_count(row):
    """Sorts by rising count and takes the first, which is the least likely symbol."""
    ordered = sorted(row, key=lambda symbol: (row[symbol], symbol))
    return ordered[0]
