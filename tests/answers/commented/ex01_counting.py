Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty


def count_symbols(text: str) -> Row:
    counts: Row = {}
    for symbol in text:
        counts[symbol] = counts.get(symbol, 0) + 1
    return counts


def vocabulary(text: str) -> list[str]:
    # Sorting a dict sorts its keys, and each symbol is a key just once.
    return sorted(count_symbols(text))


def count_bigrams(text: str) -> Table:
    table: Table = {}
    # Pair the text with itself, shifted by one.
    for previous, following in zip(text, text[1:]):
        row = table.setdefault(previous, {})
        row[following] = row.get(following, 0) + 1
    return table
