from ex06_perplexity import perplexity

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def add_k_probability(
    table: Table, context: str, symbol: str, vocab_size: int, k: float = 1.0
) -> float:
    cnt = 0
    rowSum = 0
    if context in table:
        theRow = table[context]
        for key in theRow:
            rowSum += theRow[key]
        if symbol in theRow:
            cnt = theRow[symbol]
    upstairs = cnt + k
    downstairs = rowSum + k * vocab_size
    return upstairs / downstairs


def smoothed_perplexity(
    table: Table, context_length: int, text: str, vocab_size: int, k: float = 1.0
) -> float:
    probList = []
    for i in range(context_length, len(text)):
        ctx = text[i - context_length:i]
        prob = add_k_probability(table, ctx, text[i], vocab_size, k)
        probList.append(prob)
    return perplexity(probList)
