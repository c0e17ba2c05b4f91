from ex02_probabilities import most_likely

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty


def greedy_generate(table: Table, start: str, length: int) -> str:
    symbols = [start]
    while len(symbols) < length and symbols[-1] in table:
        symbols.append(most_likely(table[symbols[-1]]))
    return "".join(symbols)


def greedy_cycle(table: Table, start: str) -> str:
    visited: list[str] = []
    current = start
    while current not in visited:
        if current not in table:
            return ""  # a dead end, so no loop
        visited.append(current)
        current = most_likely(table[current])
    # Everything before the repeated symbol was only the lead-in.
    return "".join(visited[visited.index(current) :])
