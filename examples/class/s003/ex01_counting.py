def count_symbols(text):
    counts = dict.fromkeys(text, 0)
    for character in text:
        counts[character] += 1
    return counts


def vocabulary(text):
    print(sorted(set(text)))


def count_bigrams(text):
    raise NotImplementedError
