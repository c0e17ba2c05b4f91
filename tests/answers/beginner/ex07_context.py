import math

from ex02_probabilities import conditional_probability
from ex06_perplexity import cross_entropy

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def count_ngrams(text: str, context_length: int) -> Table:
    bigMap = {}
    for i in range(context_length, len(text)):
        ctx = text[i - context_length:i]  # like substring
        ch = text[i]
        if ctx not in bigMap:
            bigMap[ctx] = {}
        if ch in bigMap[ctx]:
            bigMap[ctx][ch] += 1
        else:
            bigMap[ctx][ch] = 1
    return bigMap


def unseen_steps(table: Table, context_length: int, text: str) -> int:
    numMisses = 0
    for i in range(context_length, len(text)):
        ctx = text[i - context_length:i]
        if ctx not in table:
            numMisses += 1
        elif text[i] not in table[ctx]:
            numMisses += 1
    return numMisses


def ngram_loss(table: Table, context_length: int, text: str) -> float:
    probList = []
    for i in range(context_length, len(text)):
        ctx = text[i - context_length:i]
        prob = conditional_probability(table, ctx, text[i])
        probList.append(prob)
    return cross_entropy(probList, math.e)
