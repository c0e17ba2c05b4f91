def count_symbols(text):
    return {symbol: text.count(symbol) for symbol in text}


def vocabulary(text):
    symbols = list(set(text))
    symbols.sort()
    return symbols


def count_bigrams(text):
    return {a: {b: text.count(a + b) for b in text if a + b in text} for a in text[:-1]}
