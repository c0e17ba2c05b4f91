import math
from typing import Any

import numpy as np
from ex10_softmax import softmax
from numpy.typing import NDArray

Array = NDArray[Any]  # of float64 or float32
Mask = NDArray[np.bool_]
Weights = dict[str, Any]

BERT_EPSILON = 1e-12


def erf(x: Array) -> Array:
    return np.vectorize(math.erf, otypes=[np.result_type(x, 1.0)])(x)


def split_heads(x: Array, heads: int) -> Array:
    return np.reshape(x, (len(x), heads, -1)).swapaxes(0, 1)


def embed_tokens(token_ids: list[int], model: Weights, start: int = 0) -> Array:
    allRows = []
    for i in range(len(token_ids)):
        tokVec = model["token_embeddings"][token_ids[i]]
        posVec = model["position_embeddings"][start + i]
        allRows.append(tokVec + posVec)
    return np.array(allRows)


def linear(x: Array, layer: Weights) -> Array:
    tmp = x @ layer["weight"]
    return tmp + layer["bias"]


def layer_norm(x: Array, norm: Weights, epsilon: float) -> Array:
    allRows = []
    dim = len(x[0])
    for t in range(len(x)):
        avg = x[t].sum() / dim
        diffs = x[t] - avg
        squares = diffs * diffs
        spread = squares.sum() / dim
        scaled = diffs / math.sqrt(spread + epsilon)
        allRows.append(scaled * norm["gain"] + norm["bias"])
    return np.array(allRows)


def gelu(x: Array) -> Array:
    erfPart = erf(x / math.sqrt(2))
    return x * (1 + erfPart) / 2


def attention_weights(queries: Array, keys: Array, heads: int, mask: Mask | None = None) -> Array:
    qParts = split_heads(queries, heads)
    kParts = split_heads(keys, heads)
    headSize = len(queries[0]) // heads
    perHead = []
    for h in range(heads):
        scoreGrid = qParts[h] @ kParts[h].T
        scoreGrid = scoreGrid / math.sqrt(headSize)
        if mask is not None:
            for t in range(len(queries)):
                for s in range(len(keys)):
                    if mask[t][s] == False:
                        scoreGrid[t][s] = -math.inf
        # print(scoreGrid.shape)
        perHead.append(softmax(scoreGrid))
    return np.array(perHead)


def mix_values(weights: Array, values: Array) -> Array:
    numHeads = len(weights)
    vParts = split_heads(values, numHeads)
    pieces = []
    for h in range(numHeads):
        pieces.append(weights[h] @ vParts[h])
    return np.concatenate(pieces, axis=1)


def self_attention(x: Array, attention: Weights, heads: int, mask: Mask | None = None) -> Array:
    myQ = linear(x, attention["query"])
    myK = linear(x, attention["key"])
    myV = linear(x, attention["value"])
    myW = attention_weights(myQ, myK, heads, mask)
    blend = mix_values(myW, myV)
    return linear(blend, attention["output"])


def encoder_block(x: Array, block: Weights, heads: int) -> Array:
    attOut = self_attention(x, block["attention"], heads)
    halfWay = layer_norm(x + attOut, block["attention_norm"], BERT_EPSILON)
    tmp = linear(halfWay, block["expand"])
    tmp = gelu(tmp)
    tmp = linear(tmp, block["contract"])
    return layer_norm(halfWay + tmp, block["feed_forward_norm"], BERT_EPSILON)


def masked_word_head(x: Array, head: Weights, token_embeddings: Array) -> Array:
    tmp = linear(x, head["transform"])
    tmp = gelu(tmp)
    tmp = layer_norm(tmp, head["norm"], BERT_EPSILON)
    tmp = tmp @ token_embeddings.T
    return tmp + head["bias"]


def bert_logits(token_ids: list[int], model: Weights) -> Array:
    cur = embed_tokens(token_ids, model)
    cur = cur + model["segment_embedding"]
    cur = layer_norm(cur, model["embedding_norm"], BERT_EPSILON)
    for i in range(len(model["blocks"])):
        cur = encoder_block(cur, model["blocks"][i], model["heads"])
    return masked_word_head(cur, model["word_head"], model["token_embeddings"])
