from ex06_perplexity import perplexity
from ex07_context import count_ngrams

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def interpolate(
    higher: dict[str, float], lower: dict[str, float], weight: float
) -> dict[str, float]:
    mixMap = {}
    for key in lower:
        if key in higher:
            hiProb = higher[key]
        else:
            hiProb = 0.0
        mixMap[key] = weight * hiProb + (1 - weight) * lower[key]
    return mixMap


def discounted_probability(row: Row, symbol: str, lower: float, discount: float = 0.75) -> float:
    rowSum = 0
    for key in row:
        rowSum += row[key]
    if symbol in row:
        leftOver = row[symbol] - discount
    else:
        leftOver = 0
    refund = discount * len(row) * lower
    return (leftOver + refund) / rowSum


def continuation_counts(table: Table) -> Table:
    contMap = {}
    for ctx in table:
        shortCtx = ctx[1:]
        if shortCtx not in contMap:
            contMap[shortCtx] = {}
        for ch in table[ctx]:
            if ch in contMap[shortCtx]:
                contMap[shortCtx][ch] += 1
            else:
                contMap[shortCtx][ch] = 1
    return contMap


def kneser_ney_tables(text: str, context_length: int) -> list[Table]:
    tableList = []
    for n in range(context_length):
        realOnes = count_ngrams(text, n + 1)
        tableList.append(continuation_counts(realOnes))
    tableList.append(count_ngrams(text, context_length))
    return tableList


def kneser_ney_probability(
    tables: list[Table], context: str, symbol: str, vocab_size: int, discount: float = 0.75
) -> float:
    prob = 1 / vocab_size
    for n in range(len(tables)):
        fromIdx = len(context) - n
        tailStr = context[fromIdx:]
        if tailStr in tables[n]:
            theRow = tables[n][tailStr]
            prob = discounted_probability(theRow, symbol, prob, discount)
    return prob


def held_out_perplexity(
    tables: list[Table], text: str, vocab_size: int, discount: float = 0.75
) -> float:
    ctxLen = len(tables) - 1
    probList = []
    for i in range(ctxLen, len(text)):
        ctx = text[i - ctxLen:i]
        prob = kneser_ney_probability(tables, ctx, text[i], vocab_size, discount)
        probList.append(prob)
    return perplexity(probList)
