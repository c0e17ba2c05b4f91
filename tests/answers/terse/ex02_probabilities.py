Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def normalize(row: Row) -> dict[str, float]:
    z = sum(row.values())
    return {s: n / z for s, n in row.items()}


def conditional_probability(table: Table, context: str, symbol: str) -> float:
    r = table.get(context, {})
    return r.get(symbol, 0) / (sum(r.values()) or 1)


def most_likely(row: Row) -> str:
    return max(sorted(row), key=row.get)
