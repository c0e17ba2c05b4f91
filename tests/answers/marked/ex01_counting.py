from collections import Counter


def count_symbols__split_words(text):
    """Joins the words of the text first, so whitespace is never counted."""
    letters = "".join(text.split())  # BUG
    return dict(Counter(letters))


def count_symbols__starts_at_zero(text):
    """A symbol's first occurrence is recorded as 0 instead of 1."""
    d = {}
    for c in text:
        if c in d:
            d[c] += 1
        else:
            d[c] = 0  # BUG
    return d


def vocabulary__sort_returns_none(text):
    """Returns the result of list.sort, which is None."""
    symbols = list(set(text))
    return symbols.sort()  # BUG


def count_bigrams__row_replaced(text):
    """A new follower replaces the whole row instead of joining it."""
    table = {}
    for i in range(len(text) - 1):
        a = text[i]
        b = text[i + 1]
        if a in table and b in table[a]:
            table[a][b] += 1
        else:
            table[a] = {b: 1}  # BUG
    return table


def count_bigrams__str_count(text):
    """Uses str.count, which misses overlapping pairs."""
    result = {}
    for first, second in zip(text, text[1:]):
        row = result.setdefault(first, {})
        row[second] = text.count(first + second)  # BUG
    return result
