"""In a browser numpy's default integer has 32 bits. Give learners the 64 that they have at home."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

MAKING = ("array", "asarray", "arange", "empty", "fromiter", "full", "ones", "zeros")
REDUCING = ("cumprod", "cumsum", "dot", "prod", "sum")


def widen_integers() -> None:
    """Arithmetic keeps the width of its operands, so only the ways in need to change."""
    if np.dtype(int).itemsize < 8:
        for name in MAKING:
            setattr(np, name, _making(getattr(np, name)))
        for name in (*REDUCING, "power"):
            setattr(np, name, _taking(getattr(np, name)))


def _making(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def make(*args: Any, **kwargs: Any) -> Any:
        made = function(*args, **kwargs)
        if made.dtype != np.int32 or any(map(_is_narrow, (*args, *kwargs.values()))):
            return made
        return made.astype(np.int64)

    return make


def _is_narrow(value: Any) -> bool:
    """Whether 32 bits were asked for, or were there already."""
    if isinstance(value, str):
        return value in ("int32", "i4", "<i4")
    return value is np.int32 or isinstance(value, np.dtype | np.ndarray)


def _taking(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def take(values: Any, *args: Any, **kwargs: Any) -> Any:
        is_plain = isinstance(values, int | list | tuple | range)
        return function(np.array(values) if is_plain else values, *args, **kwargs)

    return take
