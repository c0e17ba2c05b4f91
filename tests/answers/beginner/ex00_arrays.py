import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Integers = NDArray[np.int_]


def biggest_jumps(readings: Array) -> Array:
    return np.abs(readings[...,1:]-readings[...,:-1]).max(axis=-1)


def chance_counts(counts: Array) -> Array:
    return counts.sum(axis=-1,keepdims=True)*counts.sum(axis=-2,keepdims=True)/counts.sum(axis=(-2,-1),keepdims=True)


def padded_means(values: Array, lengths: Integers) -> Array:
    m=np.arange(values.shape[1])<lengths[:,None]
    return np.where(m,values,0).sum(axis=1)/np.maximum(lengths,1)


def winning_margins(scores: Array, picks: Integers) -> Array:
    r=np.arange(len(scores)); o=scores.copy(); o[r,picks]=-np.inf
    return scores[r,picks]-o.max(axis=1)


def waiting_times(durations: Array) -> Array:
    o=np.argsort(durations,kind="stable"); out=np.zeros_like(durations)
    out[o]=np.cumsum(durations[o])-durations[o]
    return out


def bigram_grid(texts: Integers, vocab_size: int) -> Integers:
    g=np.zeros((vocab_size,vocab_size))
    np.add.at(g,(texts[:,:-1].ravel(),texts[:,1:].ravel()),1)
    return g


def cut_tiles(picture: Array, side: int) -> Array:
    h,w=picture.shape
    return picture.reshape(h//side,side,w//side,side).swapaxes(1,2).reshape(-1,side,side)


def forecast_symbols(now: Array, tables: Array, steps: int) -> Array:
    rows=[now[:,None]]
    for _ in range(steps): rows.append(rows[-1]@tables)
    return np.concatenate(rows,axis=1)
