def count_symbols__first_sight_zero(text):
    """Starts a new symbol at 0, so every count is one too low."""
    seen = {}
    for ch in text:
        if ch in seen:
            seen[ch] += 1
        else:
            seen[ch] = 0  # BUG
    return seen


def count_symbols__strips_text(text):
    """Strips the text first, losing whitespace at both ends."""
    cleaned = text.strip()  # BUG
    return {ch: cleaned.count(ch) for ch in set(cleaned)}


def vocabulary__alphabetical(text):
    """Sorts alphabetically, ignoring case, instead of by code point."""
    letters = list(count_symbols(text))
    letters.sort(key=str.lower)  # BUG
    return letters


def count_bigrams__str_count(text):
    """Uses str.count, which misses overlapping pairs."""
    table = {}
    for a, b in zip(text, text[1:]):
        table.setdefault(a, {})[b] = text.count(a + b)  # BUG
    return table


def count_bigrams__new_follower_replaces_row(text):
    """A new follower replaces the whole row instead of joining it."""
    table = {}
    for i in range(len(text) - 1):
        cur, nxt = text[i], text[i + 1]
        if cur in table and nxt in table[cur]:
            table[cur][nxt] += 1
        else:
            table[cur] = {nxt: 1}  # BUG
    return table


def count_bigrams__wraps_round(text):
    """Starts at index 0, so text[-1] is counted as coming before the first symbol."""
    result = {}
    for i, ch in enumerate(text):  # BUG
        before = text[i - 1]
        if before not in result:
            result[before] = {}
        result[before][ch] = result[before].get(ch, 0) + 1
    return result
