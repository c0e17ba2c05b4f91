import math
from itertools import repeat


def table_cells(vocab_size: int, context_length: int) -> int:
    return math.prod(repeat(vocab_size, context_length + 1))


def compact(number: int) -> str:
    return d if len(d := str(number)) <= 12 else f"{d[0]}.{d[1:3]} x 10^{len(d) - 1}"


def factored_parameters(vocab_size: int, dimension: int) -> int:
    return 2 * vocab_size * dimension
