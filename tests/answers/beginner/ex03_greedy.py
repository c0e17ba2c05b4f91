from ex02_probabilities import most_likely

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty


def greedy_generate(table: Table, start: str, length: int) -> str:
    outStr = start
    curCh = start
    for i in range(1, length):
        if curCh in table:
            curCh = most_likely(table[curCh])
            outStr = outStr + curCh
        else:
            break
    return outStr


def greedy_cycle(table: Table, start: str) -> str:
    beenThere = ""
    curCh = start
    while curCh not in beenThere:
        if curCh not in table:
            return ""  # dead end
        beenThere = beenThere + curCh
        curCh = most_likely(table[curCh])
    loopStart = beenThere.index(curCh)
    return beenThere[loopStart:]
