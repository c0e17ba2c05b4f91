def uniform_draws__reseeds_each_draw(seed, count):
    """Resets the state for each draw, so all draws are the same."""
    def step(s):
        return (s * MULTIPLIER + INCREMENT) % MODULUS

    draws = []
    for _ in range(count):
        state = (seed ^ MULTIPLIER) % MODULUS  # BUG
        state = step(state)
        first = state // 2**22
        state = step(state)
        second = state // 2**21
        draws.append((first * 2**27 + second) / 2**53)
    return draws


def uniform_draws__second_same_shift(seed, count):
    """Copies the first shift, taking 26 bits for second as well."""
    state = (seed ^ MULTIPLIER) % MODULUS
    result = []
    while len(result) < count:
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        hi = state >> 22
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        lo = state >> 22  # BUG
        result.append((hi * 2**27 + lo) / 2**53)
    return result


def uniform_draws__carries_first_state(seed, count):
    """Goes on from the state after the first step instead of the second."""
    state = (seed ^ MULTIPLIER) % MODULUS
    us = []
    for i in range(count):
        s1 = (state * MULTIPLIER + INCREMENT) % MODULUS
        s2 = (s1 * MULTIPLIER + INCREMENT) % MODULUS
        us.append((s1 // 2**22 * 2**27 + s2 // 2**21) / 2**53)
        state = s1  # BUG
    return us


def pick__sorted_by_count(row, u):
    """Lays the symbols out by count instead of by code point."""
    target = u * sum(row.values())
    running = 0
    for symbol, n in sorted(row.items(), key=lambda kv: kv[1]):  # BUG
        running += n
        if running > target:
            return symbol


def pick__rounds_target(row, u):
    """Rounds the position on the ruler to a whole number."""
    position = round(u * sum(row.values()))  # BUG
    so_far = 0
    for s in sorted(row):
        so_far += row[s]
        if so_far > position:
            break
    return s


def pick__equal_is_enough(row, u):
    """Stops when the remainder reaches exactly zero, so a boundary goes to the earlier symbol."""
    left = u * sum(row.values())
    for key in sorted(row.keys()):
        left -= row[key]
        if left <= 0:  # BUG
            return key


def sample_generate__skips_first_draw(table, start, length, seed):
    """Indexes the draws by text position, so the first one is never used."""
    draws = uniform_draws(seed, length)
    text = start
    for i in range(1, length):
        if text[i - 1] not in table:
            break
        text += pick(table[text[i - 1]], draws[i])  # BUG
    return text


def sample_generate__no_dead_end_check(table, start, length, seed):
    """Raises KeyError on reaching a symbol with no row."""
    symbols = [start]
    for u in uniform_draws(seed, length - 1):
        row = table[symbols[-1]]  # BUG
        if not row:
            break
        symbols.append(pick(row, u))
    return "".join(symbols)
