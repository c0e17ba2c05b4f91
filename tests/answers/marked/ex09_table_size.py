import math


def table_cells__math_pow(vocab_size, context_length):
    """Goes through a float, so large results are not exact."""
    rows = int(math.pow(vocab_size, context_length))  # BUG
    return rows * vocab_size


def table_cells__missing_brackets(vocab_size, context_length):
    """Leaves out the brackets round the exponent."""
    cells = vocab_size ** context_length + 1  # BUG
    return cells


def compact__drops_leading_zero(number):
    """Does not pad the two decimals, so 1.05 is written 1.5."""
    if number < 10**12:
        return str(number)
    power = len(str(number)) - 1
    whole, decimals = divmod(number // 10 ** (power - 2), 100)
    return f"{whole}.{decimals} x 10^{power}"  # BUG


def compact__rounds(number):
    """Formats with .2f, which rounds instead of cutting off."""
    digits = len(str(number))
    if digits <= 12:
        return str(number)
    mantissa = number / 10 ** (digits - 1)
    return f"{mantissa:.2f} x 10^{digits - 1}"  # BUG


def compact__int_for_short(number):
    """Returns a short number as an int rather than as text."""
    s = str(number)
    if len(s) > 12:
        return s[0] + "." + s[1:3] + " x 10^" + str(len(s) - 1)
    return number  # BUG


def factored_parameters__multiplies_matrices(vocab_size, dimension):
    """Multiplies the two matrix sizes instead of adding them."""
    embedding = vocab_size * dimension
    output = dimension * vocab_size
    return embedding * output  # BUG
