"""Lesson 9, by repeated multiplying and dividing."""


def table_cells(vocab_size, context_length):
    cells = vocab_size
    for _ in range(context_length):
        cells *= vocab_size
    return cells


def compact(number):
    if number < 10**12:
        return str(number)
    power = 2
    while number >= 1000:
        number //= 10
        power += 1
    return f"{number // 100}.{number % 100:02d} x 10^{power}"


def factored_parameters(vocab_size, dimension):
    return vocab_size * dimension + dimension * vocab_size
