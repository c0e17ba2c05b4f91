"""Lesson 16, a row at a time, with math and statistics."""

import math
import statistics

import numpy as np
from ex10_softmax import by_row, softmax

BERT_EPSILON = 1e-12


def erf(x):
    return np.vectorize(math.erf, otypes=[np.result_type(x, 1.0)])(x)


def split_heads(x, heads):
    return np.reshape(x, (len(x), heads, -1)).swapaxes(0, 1)


def dot(a, b):
    return math.fsum(p * q for p, q in zip(a, b, strict=True))


def add(x, y):
    return [[p + q for p, q in zip(a, b, strict=True)] for a, b in zip(x, y, strict=True)]


def embed_tokens(token_ids, model, start=0):
    return add(
        [model["token_embeddings"][token] for token in token_ids],
        [model["position_embeddings"][start + t] for t in range(len(token_ids))],
    )


def linear(x, layer):
    columns = list(zip(*layer["weight"], strict=True))
    return [[bias + dot(row, columns[j]) for j, bias in enumerate(layer["bias"])] for row in x]


def layer_norm(x, norm, epsilon):
    rows = []
    for row in x:
        row = [float(z) for z in row]
        mean = statistics.fmean(row)
        scale = (statistics.pvariance(row) + epsilon) ** -0.5
        rows.append(
            tuple(norm["bias"][i] + norm["gain"][i] * scale * (z - mean) for i, z in enumerate(row))
        )
    return tuple(rows)


def gelu(x):
    return by_row(lambda row: [z * math.erfc(-z * math.sqrt(0.5)) / 2 for z in row], x)


def attention_weights(queries, keys, heads, mask=None):
    width = len(queries[0]) // heads
    weights = []
    for h in range(heads):
        run = slice(h * width, (h + 1) * width)
        scores = [[-math.inf] * len(keys) for _ in queries]
        for t, query in enumerate(queries):
            for s, key in enumerate(keys):
                if mask is None or mask[t][s]:
                    scores[t][s] = dot(query[run], key[run]) * width**-0.5
        weights.append(softmax(scores))
    return weights


def mix_values(weights, values):
    mixed = np.einsum("hts,hsc->thc", weights, split_heads(values, len(weights)))
    return mixed.reshape(len(mixed), -1)


def self_attention(x, attention, heads, mask=None):
    queries, keys, values = (linear(x, attention[name]) for name in ("query", "key", "value"))
    weights = attention_weights(queries, keys, heads, mask)
    return linear(mix_values(weights, values), attention["output"])


def encoder_block(x, block, heads):
    gathered = self_attention(x, block["attention"], heads)
    x = layer_norm(add(gathered, x), block["attention_norm"], BERT_EPSILON)
    change = linear(gelu(linear(x, block["expand"])), block["contract"])
    return layer_norm(add(change, x), block["feed_forward_norm"], BERT_EPSILON)


def masked_word_head(x, head, token_embeddings):
    rows = layer_norm(gelu(linear(x, head["transform"])), head["norm"], BERT_EPSILON)
    return [
        [dot(row, token_embeddings[v]) + bias for v, bias in enumerate(head["bias"])]
        for row in rows
    ]


def bert_logits(token_ids, model):
    x = add(embed_tokens(token_ids, model), [model["segment_embedding"]] * len(token_ids))
    x = layer_norm(x, model["embedding_norm"], BERT_EPSILON)
    for block in model["blocks"]:
        x = encoder_block(x, block, model["heads"])
    return masked_word_head(x, model["word_head"], model["token_embeddings"])
