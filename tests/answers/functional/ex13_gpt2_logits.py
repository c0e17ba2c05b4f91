import math
from heapq import nlargest
from itertools import compress
from operator import getitem, itemgetter
from statistics import fmean

import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]  # in this lesson, every value is finite


def next_token_distribution(logits: Array) -> Array:
    return softmax(logits[-1])


def top_tokens(row: Array, vocabulary: list[str], k: int) -> list[tuple[str, float]]:
    p = softmax(row)
    return [(vocabulary[i], p[i]) for i in nlargest(k, range(len(row)), key=row.__getitem__)]


def token_rank(row: Array, token_id: int) -> int:
    mine = (-row[token_id], token_id)
    return sum((-z, i) <= mine for i, z in enumerate(row))


def token_probability(probabilities: Array, vocabulary: list[str], text: str) -> float:
    return math.fsum(compress(probabilities, map(text.__eq__, vocabulary)))


def prompt_perplexity(logits: Array, token_ids: list[int]) -> float:
    return math.exp(-fmean(map(getitem, log_softmax(logits), token_ids[1:])))


def append_greedy(logits: Array, token_ids: list[int]) -> list[int]:
    return [*token_ids, max(enumerate(logits[-1]), key=itemgetter(1))[0]]


def decode(token_ids: list[int], vocabulary: list[str]) -> str:
    return "".join(map(vocabulary.__getitem__, token_ids))
