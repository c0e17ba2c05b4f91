"""Lesson 15, with loops, nested lists and a little einsum."""

import math

import numpy as np
from ex10_softmax import log_softmax, softmax


def random_network(vocab_size, context_length, dimension, hidden_size, seed):
    rng = np.random.default_rng(seed)
    width = context_length * dimension
    return {
        "embeddings": rng.normal(size=(vocab_size, dimension)),
        "hidden_weights": rng.normal(scale=0.5 / width**0.5, size=(width, hidden_size)),
        "hidden_bias": np.zeros(hidden_size),
        "output_weights": rng.normal(scale=0.01, size=(hidden_size, vocab_size)),
        "output_bias": np.zeros(vocab_size),
    }


def tiny_network():
    return {
        "embeddings": np.array([[1.0], [2.0]]),
        "hidden_weights": np.array([[0.5], [0.25]]),
        "hidden_bias": np.array([-0.5]),
        "output_weights": np.array([[1.0, -1.0]]),
        "output_bias": np.array([0.0, 0.0]),
    }


def embed_contexts(embeddings, contexts):
    return [[z for token in context for z in embeddings[token]] for context in contexts]


def layer(row, weights, bias):
    return [
        math.fsum([start, *(z * weights[i][j] for i, z in enumerate(row))])
        for j, start in enumerate(bias)
    ]


def hidden_and_logits(network, inputs):
    hidden, logits = [], []
    for row in inputs:
        sums = layer(row, network["hidden_weights"], network["hidden_bias"])
        hidden.append([math.tanh(z) for z in sums])
        logits.append(layer(hidden[-1], network["output_weights"], network["output_bias"]))
    return [hidden, logits]


def batch_loss(logits, targets):
    mean = 0.0
    for b in reversed(range(len(targets))):
        mean -= log_softmax(logits[b])[targets[b]] / len(targets)
    return mean


def loss_backward(logits, targets):
    share = 1 / len(targets)
    slopes = [[p * share for p in row] for row in softmax(logits)]
    for b, target in enumerate(targets):
        slopes[b][target] -= share
    return slopes


def linear_backward(x, weights, d_y):
    d_bias = tuple(math.fsum(column) for column in zip(*d_y, strict=True))
    return np.einsum("bj,ij->bi", d_y, weights), np.einsum("bj,bi->ij", d_y, x), d_bias


def tanh_backward(hidden, d_hidden):
    return tuple(
        tuple((1 - h) * (1 + h) * slope for h, slope in zip(row, slopes, strict=True))
        for row, slopes in zip(hidden, d_hidden, strict=True)
    )


def embedding_backward(embeddings, contexts, d_inputs):
    slopes = [[0.0] * len(row) for row in embeddings]
    for b in reversed(range(len(contexts))):
        for column, slope in enumerate(d_inputs[b]):
            place, i = divmod(column, len(embeddings[0]))
            slopes[contexts[b][place]][i] += slope
    return slopes


def backpropagate(network, contexts, targets):
    inputs = embed_contexts(network["embeddings"], contexts)
    hidden, logits = hidden_and_logits(network, inputs)
    slopes = {}
    d_hidden, slopes["output_weights"], slopes["output_bias"] = linear_backward(
        hidden, network["output_weights"], loss_backward(logits, targets)
    )
    d_inputs, slopes["hidden_weights"], slopes["hidden_bias"] = linear_backward(
        inputs, network["hidden_weights"], tanh_backward(hidden, d_hidden)
    )
    slopes["embeddings"] = embedding_backward(network["embeddings"], contexts, d_inputs)
    return slopes


def descend(values, slopes, rate):
    if hasattr(values, "__len__"):
        return [descend(v, s, rate) for v, s in zip(values, slopes, strict=True)]
    return values - rate * slopes


def training_step(network, gradients, learning_rate):
    return {
        name: descend(network[name], gradients[name], learning_rate) for name in sorted(network)
    }
