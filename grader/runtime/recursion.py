"""Let a recursion go as deep in a browser as it does at home.

A call from Python to Python takes none of the browser's small stack, but one through C does. Once
that stack has overflowed, the usual ways through C are given up for the same in Python.
"""

import functools
import importlib
import sys
from collections.abc import Callable, Iterable, Iterator
from types import GeneratorType
from typing import Any

FRAMES = 3  # at most so many for each one at home, as in sum(map(f, ...))
BUILTINS: dict[str, Callable[..., Any]] = {}
"""What a learner's code gets in place of Python's own."""


def spare_the_stack() -> None:
    if BUILTINS:
        return
    BUILTINS.update({one.__name__: _given_a_list(one) for one in (sum, max, min, sorted)})
    BUILTINS.update(map=_map, any=_until(any, True), all=_until(all, False))
    in_c = sys.modules["_functools"]
    del in_c._lru_cache_wrapper, in_c.reduce
    importlib.reload(functools)  # which now keeps its own, in Python
    get, set = sys.getrecursionlimit, sys.setrecursionlimit
    set(get() * FRAMES)
    vars(sys).update(
        getrecursionlimit=lambda: get() // FRAMES,
        setrecursionlimit=lambda limit: set(min(limit * FRAMES, 2**31 - 1)),
    )


def _given_a_list(builtin: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(builtin)
    def call(*args: Any, **kwargs: Any) -> Any:
        if args and isinstance(args[0], GeneratorType):
            args = [item for item in args[0]], *args[1:]  # noqa: C416 (list() runs it from C)
        return builtin(*args, **kwargs)

    return call


def _until(builtin: Callable[[Iterable[Any]], bool], truth: bool) -> Callable[..., bool]:
    @functools.wraps(builtin)
    def call(items: Iterable[Any]) -> bool:
        if not isinstance(items, GeneratorType):
            return builtin(items)
        for item in items:
            if bool(item) is truth:
                return truth
        return not truth

    return call


def _map(function: Callable[..., Any], *iterables: Any, strict: bool = False) -> Iterator[Any]:
    return (function(*items) for items in zip(*iterables, strict=strict))
