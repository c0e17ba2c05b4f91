def table_cells(vocab_size: int, context_length: int) -> int:
    # no BigInteger needed, nice
    numCells = 1
    for i in range(context_length + 1):
        numCells = numCells * vocab_size
    return numCells


def compact(number: int) -> str:
    numStr = str(number)
    if len(numStr) <= 12:
        return numStr
    else:
        expo = len(numStr) - 1
        outStr = numStr[0] + "." + numStr[1] + numStr[2]
        outStr = outStr + " x 10^" + str(expo)
        return outStr


def factored_parameters(vocab_size: int, dimension: int) -> int:
    sizeOne = vocab_size * dimension
    sizeTwo = dimension * vocab_size
    return sizeOne + sizeTwo
