from ex02_probabilities import most_likely

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty


def greedy_generate(table: Table, start: str, length: int) -> str:
    s = start
    while len(s) < length and s[-1] in table:
        s += most_likely(table[s[-1]])
    return s


def greedy_cycle(table: Table, start: str) -> str:
    s, c = "", start
    while c in table and c not in s:
        s, c = s + c, most_likely(table[c])
    return s[s.index(c):] if c in s else ""
