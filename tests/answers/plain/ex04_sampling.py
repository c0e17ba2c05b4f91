"""Lesson 4, with a generator, bit shifts and bisection."""

import math
from bisect import bisect_right
from itertools import accumulate, islice

MULTIPLIER = 0x5DEECE66D
INCREMENT = 11
MASK = (1 << 48) - 1


def stream(seed):
    state = seed ^ MULTIPLIER
    while True:
        bits = 0
        for width in (26, 27):
            state = (state * MULTIPLIER + INCREMENT) & MASK
            bits = (bits << width) | (state >> (48 - width))
        yield math.ldexp(bits, -53)


def uniform_draws(seed, count):
    return tuple(islice(stream(seed), count))


def pick(row, u):
    symbols = sorted(row)
    ends = tuple(accumulate(row[symbol] for symbol in symbols))
    return symbols[bisect_right(ends, u * ends[-1])]


def sample_generate(table, start, length, seed):
    draws = stream(seed)
    text = start
    while len(text) < length and text[-1] in table:
        text += pick(table[text[-1]], next(draws))
    return text
