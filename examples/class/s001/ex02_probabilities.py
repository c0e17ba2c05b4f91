def normalize(row):
    return {symbol: row[symbol] / sum(row.values()) for symbol in row}


def conditional_probability(table, context, symbol):
    return normalize(table.get(context, {})).get(symbol, 0.0)


def most_likely(row):
    return min(row, key=lambda symbol: (-row[symbol], symbol))
