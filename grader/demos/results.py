"""Full marks must be enough for a demo, whatever a function prints and whichever types it uses."""

from collections import deque
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from decimal import Decimal
from fractions import Fraction
from itertools import chain, repeat
from typing import Any

import numpy as np

from grader.worker.calls import Printed


def like_the_reference(function: Any, sample: Any) -> Callable[..., Any]:
    """`sample` is one of the reference's results."""
    unseen = Printed(0).stream

    def call(*args: Any, **kwargs: Any) -> Any:
        with redirect_stdout(unseen):
            return _like(function(*args, **kwargs), sample)

    return call


def _like(value: Any, sample: Any) -> Any:
    if type(value) in (int, float, str):
        return value
    if isinstance(value, np.ndarray):
        return value.tolist() if isinstance(sample, list) and value.dtype.kind in "fU" else value
    if isinstance(sample, np.ndarray):
        return np.array(value, dtype=float)
    if isinstance(value, Mapping):
        samples = sample if isinstance(sample, dict) else {}
        return {key: _like(item, samples.get(key)) for key, item in value.items()}
    if isinstance(value, list | tuple | deque):
        parts = sample if isinstance(sample, list) and sample else [None]
        return list(map(_like, value, chain(parts, repeat(parts[-1]))))
    return float(value) if isinstance(value, Fraction | Decimal) else value
