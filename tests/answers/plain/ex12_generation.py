"""Lesson 12, on lists of logits."""

import heapq
import math

import numpy as np
from ex10_softmax import log_softmax, softmax


def toy_model(weights):
    def model(tokens):
        row = [0.0] * len(weights)
        rows = []
        for token in tokens:
            row = [weight + row[place - 1] for place, weight in enumerate(weights[token])]
            rows.append(row)
        return np.array(rows)

    return model


def apply_temperature(logits, temperature):
    if temperature > 0:
        return [z / temperature for z in logits]
    best = list(logits).index(max(logits))
    return [z if i == best else -math.inf for i, z in enumerate(logits)]


def top_k(logits, k):
    floor = heapq.nlargest(k, logits)[-1]
    return tuple(z if z >= floor else -math.inf for z in logits)


def top_p(logits, p):
    shares = softmax(logits)
    kept = [-math.inf] * len(logits)
    for i in sorted(range(len(logits)), key=lambda i: -logits[i]):
        kept[i] = logits[i]
        p -= shares[i]
        if p <= 0:
            break
    return np.array(kept)


def repetition_penalty(logits, tokens, penalty):
    result = list(logits)
    for i in tokens:
        result[i] = min(logits[i] / penalty, logits[i] * penalty)
    return result


def choose(shares, u):
    for i, share in enumerate(shares):
        u -= share
        if u < 0:
            return i
    return max(i for i, share in enumerate(shares) if share > 0)


def generate(
    model,
    prompt,
    draws,
    max_new_tokens,
    end_token=None,
    penalty=1.0,
    temperature=1.0,
    k=None,
    p=None,
):
    tokens = tuple(prompt)
    for u in draws[:max_new_tokens]:
        row = repetition_penalty(model(list(tokens))[-1], tokens, penalty)
        row = apply_temperature(row, temperature)
        if k is not None:
            row = top_k(row, k)
        if p is not None:
            row = top_p(row, p)
        tokens += (choose(softmax(row), u),)
        if tokens[-1] == end_token:
            break
    return tokens


def teacher_forced_loss(logits, tokens):
    total = 0.0
    for t in range(len(tokens) - 1, 0, -1):
        total -= log_softmax(logits[t - 1])[tokens[t]]
    return total / (len(tokens) - 1)
