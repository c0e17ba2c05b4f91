def table_cells(vocab_size: int, context_length: int) -> int:
    row_count = vocab_size**context_length
    return row_count * vocab_size


def compact(number: int) -> str:
    digits = str(number)
    if len(digits) <= 12:
        return digits
    # Slicing the text cuts digits off without any rounding.
    return f"{digits[0]}.{digits[1:3]} x 10^{len(digits) - 1}"


def factored_parameters(vocab_size: int, dimension: int) -> int:
    # The two matrices are the same size.
    return 2 * vocab_size * dimension
