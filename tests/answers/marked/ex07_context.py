def count_ngrams__last_step_lost(text, context_length):
    """Stops one step early."""
    n = context_length
    table = {}
    for i in range(len(text) - n - 1):  # BUG
        ctx, sym = text[i:i + n], text[i + n]
        if ctx not in table:
            table[ctx] = {}
        table[ctx][sym] = table[ctx].get(sym, 0) + 1
    return table


def count_ngrams__minus_zero(text, context_length):
    """A slice from -0 takes the whole history at context length 0."""
    counts = {}
    history = text[:context_length]
    for ch in text[context_length:]:
        row = counts.setdefault(history[-context_length:], {})  # BUG
        row[ch] = row.get(ch, 0) + 1
        history += ch
    return counts


def unseen_steps__known_contexts_only(table, context_length, text):
    """Does not count a step whose context has no row."""
    missing = 0
    for i in range(context_length, len(text)):
        context = text[i - context_length:i]
        if context in table:  # BUG
            if text[i] not in table[context]:
                missing += 1
    return missing


def ngram_loss__in_bits(table, context_length, text):
    """Leaves the base at its default, so the loss is in bits."""
    ps = [
        conditional_probability(table, text[i:i + context_length], text[i + context_length])
        for i in range(len(text) - context_length)
    ]
    return cross_entropy(ps)  # BUG


def ngram_loss__sign(table, context_length, text):
    """Averages the log probabilities without negating them."""
    total = 0.0
    n = 0
    for end in range(context_length, len(text)):
        p = conditional_probability(table, text[end - context_length:end], text[end])
        if p == 0.0:
            return math.inf
        total += math.log(p)  # BUG
        n += 1
    return total / n
