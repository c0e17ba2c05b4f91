import math


def table_cells__precedence(vocab_size, context_length):
    """Adds 1 to the power instead of to the exponent."""
    return vocab_size ** context_length + 1  # BUG


def table_cells__float_pow(vocab_size, context_length):
    """Goes through a float with math.pow, which is inexact and overflows."""
    rows = int(math.pow(vocab_size, context_length))  # BUG
    return rows * vocab_size


def compact__lost_zero(number):
    """Writes the two decimals as an int, which drops a leading zero."""
    if number < 10**12:
        return str(number)
    power = len(str(number)) - 1
    lead = number // 10 ** (power - 2)
    return f"{lead // 100}.{lead % 100} x 10^{power}"  # BUG


def compact__power_too_high(number):
    """Uses the number of digits as the power of ten."""
    s = str(number)
    if len(s) <= 12:
        return s
    else:
        return s[0] + "." + s[1:3] + " x 10^" + str(len(s))  # BUG


def factored_parameters__multiplied(vocab_size, dimension):
    """Multiplies the sizes of the two matrices instead of adding them."""
    embedding = vocab_size * dimension
    output = dimension * vocab_size
    return embedding * output  # BUG
