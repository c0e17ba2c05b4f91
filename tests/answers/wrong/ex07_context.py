"""Wrong answers for lesson 7: a longer context."""

import math

from ex02_probabilities import conditional_probability
from ex06_perplexity import cross_entropy


def count_ngrams__misses_last_step(text, context_length):
    """Stops one position early and never counts the last step."""
    table = {}
    for i in range(len(text) - context_length - 1):
        row = table.setdefault(text[i : i + context_length], {})
        symbol = text[i + context_length]
        row[symbol] = row.get(symbol, 0) + 1
    return table


def count_ngrams__minus_zero_slice(text, context_length):
    """Slices with [-context_length:], which at length 0 is the whole text so far."""
    table = {}
    for i in range(context_length, len(text)):
        before = text[:i]
        row = table.setdefault(before[-context_length:], {})
        row[text[i]] = row.get(text[i], 0) + 1
    return table


def count_ngrams__resets_row(text, context_length):
    """Replaces a context's whole row whenever a new symbol follows it."""
    table = {}
    for i in range(context_length, len(text)):
        context = text[i - context_length : i]
        symbol = text[i]
        if context in table and symbol in table[context]:
            table[context][symbol] += 1
        else:
            table[context] = {symbol: 1}
    return table


def unseen_steps__only_contexts(table, context_length, text):
    """Counts missing contexts but not symbols missing from a row that exists."""
    unseen = 0
    for i in range(context_length, len(text)):
        if text[i - context_length : i] not in table:
            unseen += 1
    return unseen


def unseen_steps__only_symbols(table, context_length, text):
    """Counts symbols missing from a row but not steps whose context has no row."""
    unseen = 0
    for i in range(context_length, len(text)):
        context = text[i - context_length : i]
        if context in table and text[i] not in table[context]:
            unseen += 1
    return unseen


def unseen_steps__distinct_only(table, context_length, text):
    """Counts an unseen step once, however often it occurs."""
    unseen = set()
    for i in range(context_length, len(text)):
        context = text[i - context_length : i]
        if text[i] not in table.get(context, {}):
            unseen.add((context, text[i]))
    return len(unseen)


def ngram_loss__in_bits(table, context_length, text):
    """Leaves `cross_entropy` at its default base, giving bits instead of nats."""
    steps = []
    for i in range(context_length, len(text)):
        context = text[i - context_length : i]
        steps.append(conditional_probability(table, context, text[i]))
    return cross_entropy(steps)


def ngram_loss__bigram_step_count(table, context_length, text):
    """Divides by len(text) - 1 whatever the context length is."""
    total = 0.0
    for i in range(context_length, len(text)):
        p = conditional_probability(table, text[i - context_length : i], text[i])
        if p == 0:
            return math.inf
        total -= math.log(p)
    return total / (len(text) - 1)


def ngram_loss__returns_perplexity(table, context_length, text):
    """Returns the perplexity, exp of the loss, instead of the loss."""
    steps = []
    for i in range(context_length, len(text)):
        context = text[i - context_length : i]
        steps.append(conditional_probability(table, context, text[i]))
    return math.exp(cross_entropy(steps, math.e))
