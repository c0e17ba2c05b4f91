Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty


def count_symbols(text: str) -> Row:
    myMap = {}
    for i in range(len(text)):
        ch = text[i]
        if ch in myMap:
            myMap[ch] = myMap[ch] + 1
        else:
            myMap[ch] = 1
    return myMap


def vocabulary(text: str) -> list[str]:
    letterList = []
    for i in range(len(text)):
        if text[i] not in letterList:
            letterList.append(text[i])
    letterList.sort()
    return letterList


def count_bigrams(text: str) -> Table:
    # basically a HashMap of HashMaps
    bigMap = {}
    for i in range(len(text) - 1):
        leftCh = text[i]
        rightCh = text[i + 1]
        if leftCh not in bigMap:
            bigMap[leftCh] = {}
        if rightCh in bigMap[leftCh]:
            bigMap[leftCh][rightCh] += 1
        else:
            bigMap[leftCh][rightCh] = 1
    # print(bigMap)
    return bigMap
