def table_cells(vocab_size: int, context_length: int) -> int:
    return vocab_size ** (context_length + 1)


def compact(number: int) -> str:
    s = str(number)
    return s if len(s) < 13 else f"{s[0]}.{s[1:3]} x 10^{len(s) - 1}"


def factored_parameters(vocab_size: int, dimension: int) -> int:
    return 2 * vocab_size * dimension
