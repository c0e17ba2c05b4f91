from itertools import islice

from ex02_probabilities import most_likely

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty


def greedy_generate(table: Table, start: str, length: int) -> str:
    def walk(symbol):
        yield symbol
        while row := table.get(symbol):
            yield (symbol := most_likely(row))

    return "".join(islice(walk(start), length))


def greedy_cycle(table: Table, start: str) -> str:
    def walk(path, symbol):
        if (at := path.find(symbol)) >= 0:
            return path[at:]
        return walk(path + symbol, most_likely(row)) if (row := table.get(symbol)) else ""

    return walk("", start)
