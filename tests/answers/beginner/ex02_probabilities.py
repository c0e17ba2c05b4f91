Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # context -> what followed it; no row is empty


def normalize(row: Row) -> dict[str, float]:
    rowSum = 0
    for key in row:
        rowSum = rowSum + row[key]
    shareMap = {}
    for key in row:
        shareMap[key] = row[key] / rowSum
    return shareMap


def conditional_probability(table: Table, context: str, symbol: str) -> float:
    if context not in table:
        return 0.0
    theRow = table[context]
    if symbol in theRow:
        shareMap = normalize(theRow)
        return shareMap[symbol]
    else:
        return 0.0


def most_likely(row: Row) -> str:
    keyList = list(row.keys())
    keyList.sort()
    champ = keyList[0]
    for i in range(1, len(keyList)):
        if row[keyList[i]] > row[champ]:
            champ = keyList[i]
    return champ
