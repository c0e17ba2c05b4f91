Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def normalize(row: Row) -> dict[str, float]:
    total = sum(row.values())
    return {symbol: count / total for symbol, count in row.items()}


def conditional_probability(table: Table, context: str, symbol: str) -> float:
    return row.get(symbol, 0) / sum(row.values()) if (row := table.get(context)) else 0.0


def most_likely(row: Row) -> str:
    return max(sorted(row), key=row.get)
