from collections import Counter, defaultdict


def count_symbols(text):
    return Counter(text)


def vocabulary(text):
    return sorted(count_symbols(text))


def count_bigrams(text):
    table = defaultdict(Counter)
    for i in range(1, len(text)):
        table[text[i - 1]][text[i]] += 1
    return table
