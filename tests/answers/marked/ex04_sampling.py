def uniform_draws__low_bits(seed, count):
    """Takes the bottom bits of the state instead of the top ones."""
    state = (seed ^ MULTIPLIER) % MODULUS
    draws = []
    for _ in range(count):
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        first = state % 2**26  # BUG
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        second = state % 2**27  # BUG
        draws.append((first * 2**27 + second) / 2**53)
    return draws


def uniform_draws__state_not_carried(seed, count):
    """The next draw goes on from the first step's state, not the second's."""
    s = (seed ^ MULTIPLIER) % MODULUS
    res = []
    while len(res) < count:
        s1 = (s * MULTIPLIER + INCREMENT) % MODULUS
        s2 = (s1 * MULTIPLIER + INCREMENT) % MODULUS
        res.append(((s1 >> 22) * 2**27 + (s2 >> 21)) / 2**53)
        s = s1  # BUG
    return res


def pick__rounded_target(row, u):
    """Rounds u * total to the nearest whole number."""
    ruler = []
    for symbol in sorted(row):
        ruler.extend([symbol] * row[symbol])
    place = round(u * len(ruler))  # BUG
    return ruler[min(place, len(ruler) - 1)]


def sample_generate__skips_first_draw(table, start, length, seed):
    """Indexes the draws by position in the text, so the first is skipped."""
    us = uniform_draws(seed, length)
    text = start
    for i in range(1, length):
        if text[-1] not in table:
            break
        text += pick(table[text[-1]], us[i])  # BUG
    return text


def sample_generate__same_draw(table, start, length, seed):
    """Restarts the generator for each symbol, so every draw is the same."""
    result = [start]
    while len(result) < length:
        row = table.get(result[-1])
        if row is None:
            break
        u = uniform_draws(seed, 1)[0]  # BUG
        result.append(pick(row, u))
    return "".join(result)
