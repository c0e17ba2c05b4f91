import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Integers = NDArray[np.int_]


def biggest_jumps(readings: Array) -> Array:
    return np.ptp(np.lib.stride_tricks.sliding_window_view(readings, 2, axis=-1), axis=-1).max(-1)


def chance_counts(counts: Array) -> Array:
    c = np.asarray(counts, np.float64)
    return np.einsum("...i,...j,...->...ij", c.sum(-1), c.sum(-2), 1 / c.sum((-2, -1)))


def padded_means(values: Array, lengths: Integers) -> Array:
    r, c = np.nonzero(np.greater.outer(lengths, np.arange(values.shape[1])))
    return np.bincount(r, values[r, c], len(values)) / np.clip(lengths, 1, None)


def winning_margins(scores: Array, picks: Integers) -> Array:
    second, first = np.partition(scores, -2, axis=1)[:, -2:].T
    s = np.take_along_axis(scores, picks[:, None], 1)[:, 0]
    return s - np.where(s == first, second, first)


def waiting_times(durations: Array) -> Array:
    o = np.lexsort((np.arange(len(durations)), durations))
    return np.bincount(o, np.r_[0.0, np.add.accumulate(durations[o])[:-1]])


def bigram_grid(texts: Integers, vocab_size: int) -> Integers:
    t, v = np.asarray(texts, np.intp), vocab_size
    return np.bincount((t[:, :-1] * v + t[:, 1:]).ravel(), minlength=v * v).reshape(v, v).astype(np.float64)


def cut_tiles(picture: Array, side: int) -> Array:
    return np.lib.stride_tricks.sliding_window_view(picture, (side, side))[::side, ::side].reshape(-1, side, side)


def forecast_symbols(now: Array, tables: Array, steps: int) -> Array:
    if not steps:
        return np.array(now, np.float64)[:, None]
    h = forecast_symbols(now, tables, steps // 2)
    far = np.einsum("bsi,bij->bsj", h, np.linalg.matrix_power(tables, h.shape[1]))
    return np.hstack((h, far))[:, : steps + 1]
