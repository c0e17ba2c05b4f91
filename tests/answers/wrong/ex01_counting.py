"""Wrong answers for lesson 1: counting."""


def count_symbols__lowercases(text):
    """Lowercases the text, so "A" is counted as "a"."""
    counts = {}
    for ch in text.lower():
        counts[ch] = counts.get(ch, 0) + 1
    return counts


def count_symbols__skips_whitespace(text):
    """Does not count spaces, line breaks or other whitespace."""
    counts = {}
    for word in text.split():
        for ch in word:
            counts[ch] = counts.get(ch, 0) + 1
    return counts


def count_symbols__starts_at_zero(text):
    """Records a symbol's first occurrence as 0, so every count is one too low."""
    counts = {}
    for ch in text:
        if ch in counts:
            counts[ch] += 1
        else:
            counts[ch] = 0
    return counts


def vocabulary__unsorted(text):
    """Lists the symbols in order of first appearance instead of sorting them."""
    seen = []
    for ch in text:
        if ch not in seen:
            seen.append(ch)
    return seen


def vocabulary__keeps_duplicates(text):
    """Sorts the symbols without removing repeats."""
    return sorted(text)


def vocabulary__sorts_ignoring_case(text):
    """Sorts alphabetically regardless of case, so "a" comes before "Z"."""
    symbols = list(dict.fromkeys(text))
    symbols.sort(key=str.lower)
    return symbols


def count_bigrams__misses_last_pair(text):
    """Stops one position early and never counts the last pair."""
    table = {}
    for i in range(1, len(text) - 1):
        a, b = text[i - 1], text[i]
        if a not in table:
            table[a] = {}
        table[a][b] = table[a].get(b, 0) + 1
    return table


def count_bigrams__empty_row(text):
    """Makes a row for every symbol, leaving an empty one where nothing follows."""
    table = {ch: {} for ch in text}
    for i in range(len(text) - 1):
        a, b = text[i], text[i + 1]
        table[a][b] = table[a].get(b, 0) + 1
    return table


def count_bigrams__no_overlaps(text):
    """Counts with str.count, which misses overlapping pairs as in "aaa"."""
    table = {}
    for i in range(len(text) - 1):
        a, b = text[i], text[i + 1]
        if a not in table:
            table[a] = {}
        table[a][b] = text.count(a + b)
    return table
