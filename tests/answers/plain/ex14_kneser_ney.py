"""Lesson 14, with Counters and a recursion from the longest context down."""

from collections import Counter, defaultdict

from ex06_perplexity import perplexity
from ex07_context import count_ngrams, steps


def interpolate(higher, lower, weight):
    return {s: lower[s] + weight * (higher.get(s, 0) - lower[s]) for s in sorted(lower)[::-1]}


def discounted_probability(row, symbol, lower, discount=0.75):
    total = sum(row.values())
    kept = {s: (count - discount) / total for s, count in row.items()}
    return kept.get(symbol, 0) + discount / total * len(row) * lower


def continuation_counts(table):
    shorter = defaultdict(Counter)
    for context in sorted(table, reverse=True):
        shorter[context[1:]].update(list(table[context]))
    return shorter


def kneser_ney_tables(text, context_length):
    real = [count_ngrams(text, n) for n in range(context_length + 1)]
    return (*map(continuation_counts, real[1:]), real[-1])


def kneser_ney_probability(tables, context, symbol, vocab_size, discount=0.75):
    if not tables:
        return 1 / vocab_size
    lower = kneser_ney_probability(tables[:-1], context[1:], symbol, vocab_size, discount)
    row = tables[-1].get(context)
    return discounted_probability(row, symbol, lower, discount) if row else lower


def held_out_perplexity(tables, text, vocab_size, discount=0.75):
    probabilities = []
    for (context, symbol), times in steps(text, len(tables) - 1).items():
        p = kneser_ney_probability(tables, context, symbol, vocab_size, discount)
        probabilities += [p] * times
    return perplexity(probabilities)
