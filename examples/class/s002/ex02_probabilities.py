def normalize(row):
    total = sum(row.values())
    return {key: value / total for key, value in row.items()}


def conditional_probability(table, context, symbol):
    return normalize(table[context])[symbol]


def most_likely(row):
    return max(row, key=row.get)
