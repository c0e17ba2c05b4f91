"""Makers of the arrays that the checks of lessons 10 to 12 pass in."""

import math

import numpy as np

from grader.kit import Case, Edge

INF = math.inf

# An edge and a mistake of the lessons that compute slopes.
STEEP = "slopes so steep that clipping would change them"
CLIPPED = (
    "You clip the slopes, so steep ones come out too small. Some training loops do that as a "
    "step of its own, but here every slope is used as the formula gives it."
)


def floats(*entries):
    """A float array of these numbers, or of these rows."""
    return np.array(entries, dtype=np.float64)


def random_array(rng, *shape):
    """Tenths between -3 and 3, none of them 0, with no two alike along the last axis."""
    tenths = [*range(-30, 0), *range(1, 31)]
    rows = [rng.sample(tenths, shape[-1]) for _ in range(math.prod(shape[:-1]))]
    return np.reshape(rows, shape) / 10


def huge_rows(rng, rows, width):
    """Rows that exp cannot take, above and below in turn, each with one logit far under the rest.

    That logit is so far under that its probability is 0.0, not a float of reduced precision.
    """
    logits = random_array(rng, rows, width)
    for place, row in enumerate(logits):
        row += (-1) ** place * 1000 * rng.randint(2, 9)
        row[rng.randrange(width)] -= 1000
    return logits.round(1)


def ruled_out(rng, logits):
    """A copy in which some logits of every row, but never all, are -inf."""
    logits = logits.copy()
    width = logits.shape[-1]
    for row in logits.reshape(-1, width):
        row[rng.sample(range(width), rng.randint(1, width // 2))] = -INF
    return logits


def unshifted_softmax(logits):
    """Softmax straight from its definition, which holds only for modest logits."""
    weights = np.exp(logits)
    return weights / weights.sum(axis=-1, keepdims=True)


def shortened(slopes):
    """Slopes clipped by their norm, to a length of at most 1."""
    return slopes / max(1, np.linalg.norm(slopes))


def check_many_decimals(exercise, position):
    """Add an edge for an exercise whose inputs are such round numbers that rounding would pass."""

    def shifted(value):
        if isinstance(value, dict):
            return {key: shifted(item) for key, item in value.items()}
        return value + 1 / 7

    def fresh(rng, size):
        args = list(exercise.fresh(rng, size).args)
        args[position] = shifted(args[position])
        return Case(*args)

    exercise.edges = [*exercise.edges, Edge("numbers with many decimals", [], fresh)]
