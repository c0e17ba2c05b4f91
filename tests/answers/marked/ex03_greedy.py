def greedy_generate__never_moves(table, start, length):
    """Never moves on to the symbol that it has just written."""
    out = start
    current = start
    while len(out) < length and current in table:
        nxt = most_likely(table[current])  # BUG
        out += nxt  # BUG
    return out


def greedy_generate__drops_dead_end(table, start, length):
    """Stops before writing the symbol that has no row."""
    chars = []
    symbol = start
    for _ in range(length):
        if symbol not in table:  # BUG
            break  # BUG
        chars.append(symbol)
        symbol = most_likely(table[symbol])
    return "".join(chars)


def greedy_cycle__keeps_lead_in(table, start):
    """Returns everything visited, including the lead-in."""
    visited = ""
    s = start
    while s not in visited:
        if s not in table:
            return ""
        visited += s
        s = most_likely(table[s])
    return visited  # BUG
