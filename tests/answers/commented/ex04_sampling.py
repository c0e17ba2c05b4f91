Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty

MULTIPLIER = 0x5DEECE66D  # 25214903917, written in base 16
INCREMENT = 11
MODULUS = 2**48


def uniform_draws(seed: int, count: int) -> list[float]:
    state = (seed ^ MULTIPLIER) % MODULUS

    def next_bits(bit_count: int) -> int:
        """Step the state and return its top bits."""
        nonlocal state
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        return state >> (48 - bit_count)

    draws = []
    for _ in range(count):
        first = next_bits(26)
        second = next_bits(27)
        draws.append((first * 2**27 + second) / 2**53)
    return draws


def pick(row: Row, u: float) -> str:
    landing_point = u * sum(row.values())
    *earlier_symbols, last_symbol = sorted(row)
    running_count = 0
    for symbol in earlier_symbols:
        running_count += row[symbol]
        if running_count > landing_point:
            return symbol
    return last_symbol  # the rest of the ruler is its stretch


def sample_generate(table: Table, start: str, length: int, seed: int) -> str:
    symbols = [start]
    for draw in uniform_draws(seed, length - 1):  # start needs no draw
        row = table.get(symbols[-1])
        if row is None:
            break
        symbols.append(pick(row, draw))
    return "".join(symbols)
