from collections import Counter

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty


def count_symbols(text: str) -> Row:
    return dict(Counter(text))


def vocabulary(text: str) -> list[str]:
    return sorted(set(text))


def count_bigrams(text: str) -> Table:
    t = {}
    for (a, b), n in Counter(zip(text, text[1:])).items():
        t.setdefault(a, {})[b] = n
    return t
