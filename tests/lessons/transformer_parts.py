"""Makers of the tiny weights that the checks of lessons 16 and 17 pass in."""

import math

import numpy as np

from grader.kit import Case, Rounded, Tolerance

LAYERED = Tolerance(
    relative=1e-8,
    absolute=1e-8,
    reason="rounding grows from layer to layer, yet stays far below the gap between the two GELUs",
)
TENTHS = [tenth / 10 for tenth in range(-9, 10) if tenth]
PROJECTIONS = ("query", "key", "value", "output")
FAR_BELOW = "a visible key that scores far below a hidden one"


def figures(*rows):
    """A table of printed figures, a string for each row."""
    return [[Rounded(figure) for figure in row.split()] for row in rows]


def matrix(*rows):
    return np.array(rows, dtype=np.float64)


# Weights plain enough to work with by hand.


def layer_of(weight, bias):
    return {"weight": matrix(*weight), "bias": matrix(*bias)}


def norm_of(gain, bias):
    return {"gain": matrix(*gain), "bias": matrix(*bias)}


def identity_layer(width=2):
    return {"weight": np.eye(width), "bias": np.zeros(width)}


def plain_norm():
    return norm_of([1, 1], [0, 0])


def plain_attention(width=2):
    return {name: identity_layer(width) for name in PROJECTIONS}


def self_avoiding_attention(width=2):
    """A row of ones scores its own key so low that a mask of -1e4 or -1e5 would outscore it."""
    key = {"weight": -5e5 * np.eye(width), "bias": np.zeros(width)}
    return plain_attention(width) | {"key": key}


def plain_feed_forward():
    return {
        "expand": identity_layer(),
        "contract": identity_layer(),
        "feed_forward_norm": plain_norm(),
    }


def plain_block():
    return {"attention": plain_attention(), "attention_norm": plain_norm(), **plain_feed_forward()}


def self_avoiding_block():
    return plain_block() | {"attention": self_avoiding_attention()}


def plain_model(**other_parts):
    return {
        "token_embeddings": np.eye(2),
        "position_embeddings": np.zeros((4, 2)),
        "blocks": [plain_block()],
        "heads": 1,
        **other_parts,
    }


# Random weights.


def small(rng, *shape):
    """Tenths between -1 and 1: small enough that neither softmax nor GELU goes flat."""
    return np.array(rng.choices(TENTHS, k=math.prod(shape))).reshape(shape)


def dimensions(size):
    """Rows, width and heads. The width is at least 3, as a norm turns any pair into -1 and 1."""
    width, heads = [(3, 1), (4, 2), (6, 2), (6, 3)][0 if size == 1 else 1 + size % 3]
    return 2 + size // 4, width, heads


def random_layer(rng, inputs, outputs):
    return {"weight": small(rng, inputs, outputs), "bias": small(rng, outputs)}


def random_norm(rng, width):
    return {"gain": (1 + small(rng, width)).round(1), "bias": small(rng, width)}


def random_attention(rng, width):
    return {name: random_layer(rng, width, width) for name in PROJECTIONS}


def random_feed_forward(rng, width):
    return {
        "expand": random_layer(rng, width, width + 1),
        "contract": random_layer(rng, width + 1, width),
        "feed_forward_norm": random_norm(rng, width),
    }


def random_block(rng, width):
    return {
        "attention": random_attention(rng, width),
        "attention_norm": random_norm(rng, width),
        **random_feed_forward(rng, width),
    }


def random_embeddings(rng, positions, width):
    return {
        "token_embeddings": small(rng, width + 1, width),
        "position_embeddings": small(rng, positions, width),
    }


def random_model(rng, size, positions):
    """What BERT and GPT-2 have in common."""
    _, width, heads = dimensions(size)
    blocks = [random_block(rng, width) for _ in range(2 if size in (3, 7, 10) else 1)]
    return {**random_embeddings(rng, positions, width), "blocks": blocks, "heads": heads}


def distinct_ids(rng, model, length):
    return rng.sample(range(len(model["token_embeddings"])), length)


def block_case(rng, size):
    length, width, heads = dimensions(size)
    return Case(small(rng, length, width), random_block(rng, width), heads)


def gelu_case(rng, size):
    shape = (2 + size,) if size % 2 else (2, 1 + size // 2)
    return Case((4 * small(rng, *shape)).round(1))


def with_transposed(attention, *names):
    """A copy in which these layers are read as (out, in)."""
    return attention | {
        name: attention[name] | {"weight": attention[name]["weight"].T} for name in names
    }
