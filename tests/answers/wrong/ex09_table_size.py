"""Wrong answers for lesson 9: how big the table gets."""

import math


def table_cells__counts_rows(vocab_size, context_length):
    """Returns the number of rows, V**n, instead of the number of cells."""
    return vocab_size**context_length


def table_cells__float_power(vocab_size, context_length):
    """Goes through a float with math.pow, so large results are inexact or overflow."""
    return int(math.pow(vocab_size, context_length + 1))


def table_cells__missing_brackets(vocab_size, context_length):
    """Adds the 1 to the power instead of to the exponent."""
    return vocab_size**context_length + 1


def compact__rounds(number):
    """Rounds to three digits instead of cutting the rest off."""
    digits = str(number)
    if len(digits) <= 12:
        return digits
    digits = str(round(number, 3 - len(digits)))
    return f"{digits[0]}.{digits[1:3]} x 10^{len(digits) - 1}"


def compact__exponent_is_length(number):
    """Writes the number of digits as the power of ten, which is one too high."""
    digits = str(number)
    if len(digits) <= 12:
        return digits
    return f"{digits[0]}.{digits[1:3]} x 10^{len(digits)}"


def compact__threshold_included(number):
    """Writes 10**12 itself out in full, though it has 13 digits."""
    if number <= 10**12:
        return str(number)
    digits = str(number)
    return f"{digits[0]}.{digits[1:3]} x 10^{len(digits) - 1}"


def factored_parameters__one_matrix(vocab_size, dimension):
    """Counts only one of the two matrices."""
    return vocab_size * dimension


def factored_parameters__multiplies_sizes(vocab_size, dimension):
    """Multiplies the sizes of the two matrices instead of adding them."""
    embedding = vocab_size * dimension
    output = dimension * vocab_size
    return embedding * output


def factored_parameters__adds_bias(vocab_size, dimension):
    """Also counts a bias for each output symbol."""
    embedding = vocab_size * dimension
    output = dimension * vocab_size + vocab_size
    return embedding + output
