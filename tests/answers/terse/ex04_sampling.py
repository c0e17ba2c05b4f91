import numpy as np

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty

MULTIPLIER = 0x5DEECE66D  # 25214903917, written in base 16
INCREMENT = 11
MODULUS = 2**48


def uniform_draws(seed: int, count: int) -> list[float]:
    s, x = (seed ^ MULTIPLIER) % MODULUS, []
    for _ in range(2 * count):
        x.append(s := (s * MULTIPLIER + INCREMENT) % MODULUS)
    x = np.array(x, np.int64)
    return ((((x[::2] >> 22) << 27) + (x[1::2] >> 21)) / 2**53).tolist()


def pick(row: Row, u: float) -> str:
    k = sorted(row)
    c = np.cumsum([row[s] for s in k])
    return k[c.searchsorted(u * c[-1], "right")]


def sample_generate(table: Table, start: str, length: int, seed: int) -> str:
    s = start
    for u in uniform_draws(seed, length - 1):
        if s[-1] not in table:
            break
        s += pick(table[s[-1]], u)
    return s
