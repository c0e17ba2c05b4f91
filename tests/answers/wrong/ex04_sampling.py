"""Wrong answers for lesson 4: sampling."""

from ex04_sampling import INCREMENT, MODULUS, MULTIPLIER, pick, sample_generate, uniform_draws


def uniform_draws__seed_not_scrambled(seed, count):
    """Starts from the seed itself, leaving out the exclusive or with MULTIPLIER."""
    state = seed % MODULUS
    draws = []
    for _ in range(count):
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        first = state // 2 ** (48 - 26)
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        second = state // 2 ** (48 - 27)
        draws.append((first * 2**27 + second) / 2**53)
    return draws


def uniform_draws__second_has_26_bits(seed, count):
    """Takes the top 26 bits for `second` too, instead of the top 27."""
    state = (seed ^ MULTIPLIER) % MODULUS
    draws = []
    for _ in range(count):
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        first = state // 2 ** (48 - 26)
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        second = state // 2 ** (48 - 26)
        draws.append((first * 2**27 + second) / 2**53)
    return draws


def uniform_draws__true_division(seed, count):
    """Takes the top bits with / instead of //, so the lower bits stay as a fraction."""
    state = (seed ^ MULTIPLIER) % MODULUS
    draws = []
    for _ in range(count):
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        first = state / 2 ** (48 - 26)
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        second = state / 2 ** (48 - 27)
        draws.append((first * 2**27 + second) / 2**53)
    return draws


def pick__equal_is_enough(row, u):
    """Accepts a running count that only equals u * total."""
    target = u * sum(row.values())
    running = 0
    for symbol in sorted(row):
        running += row[symbol]
        if running >= target:
            break
    return symbol


def pick__key_order(row, u):
    """Goes through the symbols in the order of the keys instead of sorted order."""
    target = u * sum(row.values())
    running = 0
    for symbol in row:
        running += row[symbol]
        if running > target:
            break
    return symbol


def pick__u_not_scaled(row, u):
    """Compares the running count with u itself instead of with u * total."""
    running = 0
    for symbol in sorted(row):
        running += row[symbol]
        if running > u:
            break
    return symbol


def sample_generate__same_draw(table, start, length, seed):
    """Restarts the generator at each step, so every symbol uses the first draw."""
    text = start
    while len(text) < length and text[-1] in table:
        u = uniform_draws(seed, 1)[0]
        text += pick(table[text[-1]], u)
    return text


def sample_generate__skips_first_draw(table, start, length, seed):
    """Indexes the draws by position in the text, so `start` uses up the first one."""
    draws = uniform_draws(seed, length)
    text = start
    for i in range(1, length):
        if text[-1] not in table:
            break
        text += pick(table[text[-1]], draws[i])
    return text


def sample_generate__one_too_long(table, start, length, seed):
    """Adds `length` new symbols, not counting `start` toward the length."""
    text = start
    for u in uniform_draws(seed, length):
        if text[-1] not in table:
            break
        text += pick(table[text[-1]], u)
    return text


def pick__draw_to_six_places(row, u):
    """Rounds the draw, which can carry it over a boundary."""
    return pick(row, round(u, 6))


def sample_generate__safety_limit(table, start, length, seed):
    """Never writes more than 256 symbols."""
    return sample_generate(table, start, min(length, 256), seed)
