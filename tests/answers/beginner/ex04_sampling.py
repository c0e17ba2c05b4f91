Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty

MULTIPLIER = 0x5DEECE66D  # 25214903917, written in base 16
INCREMENT = 11
MODULUS = 2**48


def uniform_draws(seed: int, count: int) -> list[float]:
    # hey, it's nextDouble()!
    curState = seed ^ MULTIPLIER
    curState = curState % MODULUS
    drawList = []
    for i in range(count):
        curState = (curState * MULTIPLIER + INCREMENT) % MODULUS
        hiPart = curState // 2**22
        curState = (curState * MULTIPLIER + INCREMENT) % MODULUS
        loPart = curState // 2**21
        bigNum = hiPart * 2**27 + loPart
        drawList.append(bigNum / 2**53)
    return drawList


def pick(row: Row, u: float) -> str:
    keyList = list(row.keys())
    keyList.sort()
    rowSum = 0
    for i in range(len(keyList)):
        rowSum += row[keyList[i]]
    dart = u * rowSum
    soFar = 0
    for i in range(len(keyList)):
        soFar += row[keyList[i]]
        if soFar > dart:
            return keyList[i]
    return keyList[len(keyList) - 1]  # should never get here


def sample_generate(table: Table, start: str, length: int, seed: int) -> str:
    dice = uniform_draws(seed, length - 1)
    outStr = start
    curCh = start
    for i in range(len(dice)):
        if curCh in table:
            curCh = pick(table[curCh], dice[i])
            outStr = outStr + curCh
        else:
            break
    return outStr
