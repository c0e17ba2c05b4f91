"""Lesson 13, with loops, a Counter and the earlier lessons."""

from collections import Counter

from ex06_perplexity import perplexity
from ex10_softmax import softmax


def next_token_distribution(logits):
    return softmax(logits[-1])


def top_tokens(row, vocabulary, k):
    shares = softmax(row)
    best = Counter(dict(enumerate(row))).most_common(k)
    return [[vocabulary[i], shares[i]] for i, _ in best]


def token_rank(row, token_id):
    rank = 1
    for i, z in enumerate(row):
        rank += (-z, i) < (-row[token_id], token_id)
    return rank


def token_probability(probabilities, vocabulary, text):
    by_text = Counter()
    for i in reversed(range(len(vocabulary))):
        by_text[vocabulary[i]] += probabilities[i]
    return by_text[text]


def prompt_perplexity(logits, token_ids):
    return perplexity([softmax(logits[t])[token] for t, token in enumerate(token_ids[1:])])


def append_greedy(logits, token_ids):
    row = list(logits[-1])
    return (*token_ids, row.index(max(row)))


def decode(token_ids, vocabulary):
    text = ""
    for i in reversed(token_ids):
        text = vocabulary[i] + text
    return text
