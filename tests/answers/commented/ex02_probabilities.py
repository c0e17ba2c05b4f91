Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def normalize(row: Row) -> dict[str, float]:
    total = sum(row.values())
    return {symbol: count / total for symbol, count in row.items()}


def conditional_probability(table: Table, context: str, symbol: str) -> float:
    row = table.get(context, {})
    if symbol not in row:  # also covers a context with no row
        return 0.0
    return normalize(row)[symbol]


def most_likely(row: Row) -> str:
    # max keeps the first of equals, so sorting first settles ties.
    return max(sorted(row), key=lambda symbol: row[symbol])
