import math


def count_ngrams__one_window_too_many(text, context_length):
    """Uses the usual n-gram range and reads past the end of the text."""
    table = {}
    for i in range(len(text) - context_length + 1):  # BUG
        context = text[i:i + context_length]
        symbol = text[i + context_length]
        row = table.setdefault(context, {})
        row[symbol] = row.get(symbol, 0) + 1
    return table


def count_ngrams__minus_zero_slice(text, context_length):
    """A slice from -0 takes the whole history at context length 0."""
    counts = {}
    for i in range(context_length, len(text)):
        history = text[:i]
        ctx = history[-context_length:]  # BUG
        if ctx not in counts:
            counts[ctx] = {}
        counts[ctx][text[i]] = counts[ctx].get(text[i], 0) + 1
    return counts


def unseen_steps__counts_twice(table, context_length, text):
    """Uses if instead of elif, so a missing context counts twice."""
    missing = 0
    for i in range(context_length, len(text)):
        ctx = text[i - context_length:i]
        if ctx not in table:
            missing += 1
        if text[i] not in table.get(ctx, {}):  # BUG
            missing += 1
    return missing


def unseen_steps__distinct_only(table, context_length, text):
    """Adds 1 per distinct unseen step rather than its count."""
    n = 0
    for context, row in count_ngrams(text, context_length).items():
        for symbol in row:
            if conditional_probability(table, context, symbol) == 0:
                n += 1  # BUG
    return n


def ngram_loss__conversion_inverted(table, context_length, text):
    """Converts bits to nats by dividing by ln 2 instead of multiplying."""
    n = context_length
    probs = [conditional_probability(table, text[i - n:i], text[i]) for i in range(n, len(text))]
    bits = cross_entropy(probs)
    return bits / math.log(2)  # BUG


def ngram_loss__bigram_step_count(table, context_length, text):
    """Divides by len(text) - 1 whatever the context length."""
    loss = 0.0
    for i in range(len(text) - context_length):
        j = i + context_length
        p = conditional_probability(table, text[i:j], text[j])
        if p == 0:
            return math.inf
        loss -= math.log(p)
    return loss / (len(text) - 1)  # BUG
