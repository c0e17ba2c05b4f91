"""Wrong answers for lesson 3: greedy generation."""

from ex02_probabilities import most_likely
from ex03_greedy import greedy_generate


def greedy_generate__one_too_long(table, start, length):
    """Adds `length` new symbols, not counting `start` toward the length."""
    text = start
    for _ in range(length):
        if text[-1] not in table:
            break
        text += most_likely(table[text[-1]])
    return text


def greedy_generate__drops_dead_end(table, start, length):
    """Stops before writing a symbol that has no row instead of keeping it."""
    text = ""
    current = start
    while len(text) < length and current in table:
        text += current
        current = most_likely(table[current])
    return text


def greedy_generate__tie_by_key_order(table, start, length):
    """Gives a tie to the row's first key instead of the first in sorted order."""
    text = start
    while len(text) < length and text[-1] in table:
        row = table[text[-1]]
        text += max(row, key=row.get)
    return text


def greedy_cycle__keeps_lead_in(table, start):
    """Returns every symbol visited, including those that only lead into the loop."""
    visited = ""
    current = start
    while current not in visited:
        if current not in table:
            return ""
        visited += current
        current = most_likely(table[current])
    return visited


def greedy_cycle__repeats_first_symbol(table, start):
    """Includes the second visit in the turn, giving "the t" instead of "the "."""
    text = start
    while text[-1] not in text[:-1]:
        if text[-1] not in table:
            return ""
        text += most_likely(table[text[-1]])
    return text[text.index(text[-1]) :]


def greedy_cycle__start_not_recorded(table, start):
    """Does not record `start` as visited, so a loop through it begins a symbol late."""
    visited = []
    current = start
    while current in table:
        current = most_likely(table[current])
        if current in visited:
            return "".join(visited[visited.index(current) :])
        visited.append(current)
    return ""


def greedy_generate__safety_limit(table, start, length):
    """Never writes more than 200 symbols."""
    return greedy_generate(table, start, min(length, 200))
