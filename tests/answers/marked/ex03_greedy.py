def greedy_generate__start_not_counted(table, start, length):
    """Adds length new symbols on top of start."""
    out = [start]
    for _ in range(length):  # BUG
        row = table.get(out[-1])
        if row is None:
            break
        out.append(most_likely(row))
    return "".join(out)


def greedy_generate__drops_dead_end(table, start, length):
    """Checks for a row before writing the symbol, so the dead end is lost."""
    text = ""
    current = start
    while len(text) < length and current in table:  # BUG
        text += current
        current = most_likely(table[current])
    return text


def greedy_generate__max_get(table, start, length):
    """Breaks ties by key order instead of sorted order."""
    text = start
    while len(text) < length and text[-1] in table:
        options = table[text[-1]]
        text += max(options, key=options.get)  # BUG
    return text


def greedy_cycle__start_not_recorded(table, start):
    """Does not record start as visited, so a loop through it comes out rotated."""
    visited = []  # BUG
    current = start
    while current in table:
        current = most_likely(table[current])
        if current in visited:
            return "".join(visited[visited.index(current):])
        visited.append(current)
    return ""


def greedy_cycle__walk_too_short(table, start):
    """Generates one symbol too few to see a repeat when the walk uses every row."""
    walk = greedy_generate(table, start, len(table))  # BUG
    for i, ch in enumerate(walk):
        if ch in walk[:i]:
            return walk[walk.index(ch):i]
    return ""


def greedy_cycle__lead_in_one_symbol(table, start):
    """Assumes a lead-in is always just the start symbol."""
    path = ""
    ch = start
    while ch not in path:
        if ch not in table:
            return ""
        path += ch
        ch = most_likely(table[ch])
    if ch == start:
        return path
    return path[1:]  # BUG
