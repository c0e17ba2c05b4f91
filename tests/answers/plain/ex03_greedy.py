"""Lesson 3, with one loop and one recursion."""

from ex02_probabilities import most_likely


def greedy_generate(table, start, length):
    text = start
    while len(text) < length and text[-1] in table:
        text += most_likely(table[text[-1]])
    return text


def greedy_cycle(table, start):
    def walk(path, symbol):
        if symbol in path:
            return path[path.index(symbol) :]
        if symbol not in table:
            return ""
        return walk(path + symbol, most_likely(table[symbol]))

    return walk("", start)
