import math
from bisect import bisect_right
from itertools import accumulate, repeat, takewhile

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty

MULTIPLIER = 0x5DEECE66D  # 25214903917, written in base 16
INCREMENT = 11
MODULUS = 2**48


def uniform_draws(seed: int, count: int) -> list[float]:
    states = accumulate(repeat(MULTIPLIER, 2 * count), lambda s, m: (s * m + INCREMENT) % MODULUS, initial=(seed ^ MULTIPLIER) % MODULUS)
    next(states)
    return [math.ldexp((a >> 22 << 27) | (b >> 21), -53) for a, b in zip(states, states)]


def pick(row: Row, u: float) -> str:
    symbols, counts = zip(*sorted(row.items()))
    running = [*accumulate(counts)]
    return symbols[bisect_right(running, u * running[-1])]


def sample_generate(table: Table, start: str, length: int, seed: int) -> str:
    def step(symbol, u):
        return pick(row, u) if (row := table.get(symbol)) else None

    return "".join(takewhile(bool, accumulate(uniform_draws(seed, length - 1), step, initial=start)))
