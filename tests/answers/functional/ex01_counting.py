from collections import Counter
from itertools import groupby, pairwise
from operator import itemgetter

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty


def count_symbols(text: str) -> Row:
    return Counter(text)


def vocabulary(text: str) -> list[str]:
    return sorted({*text})


def count_bigrams(text: str) -> Table:
    return {a: Counter(map(itemgetter(1), pairs)) for a, pairs in groupby(sorted(pairwise(text)), itemgetter(0))}
