"""What graded code may import. The list is the same however the worker is confined."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from grader.runtime.failures import Lost
from grader.runtime.messages import Raised

STAND_INS = {"matplotlib", "tqdm", "grader", "IPython"}
# These open windows, act on being imported, or only serve to install and test Python itself.
LEFT_OUT = {
    *("antigravity", "this", "__hello__", "__phello__"),
    *("tkinter", "_tkinter", "turtle", "turtledemo", "idlelib"),
    *("distutils", "ensurepip", "lib2to3", "pydoc_data", "test", "venv"),
}
LIBRARIES = (sys.stdlib_module_names - LEFT_OUT) | {"numpy"}


def refusal(name: str) -> str:
    return (
        f"{name} cannot be imported here. Graded code may import the standard library, numpy "
        "and your own files, and it is none of these."
    )


class Anything:
    """Accepts every use and does nothing. Iterating over it gives the items it was made with."""

    def __init__(self, items: Iterable[Any] | None = None) -> None:
        self._items = items

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return WORKING.get(name) or (self if name in SAME_ITEMS else Anything())

    def __call__(self, *args: Any, **kwargs: Any) -> Anything:
        return self

    def __getitem__(self, key: Any) -> Anything:
        return Anything()

    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        return iter([Anything()] if self._items is None else self._items)

    def __enter__(self) -> Anything:
        return self

    def __exit__(self, *exception: object) -> None:
        pass


class tqdm(Anything):
    def __init__(self, iterable: Iterable[Any] | None = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(iterable)
        self.n = 0

    write = staticmethod(print)


def trange(*args: int, **kwargs: Any) -> tqdm:
    return tqdm(range(*args))


def subplots(nrows: int = 1, ncols: int = 1, **kwargs: Any) -> tuple[Anything, Anything]:
    rows = [Anything([Anything()] * ncols)] * nrows
    return Anything(), rows[0] if nrows == 1 else Anything(rows)


PASTED = Raised("unusable", message="A call that was pasted from a report was passed over.")
WORKING = {"tqdm": tqdm, "tqdm_notebook": tqdm, "trange": trange, "subplots": subplots}
SAME_ITEMS = {"flat", "flatten", "ravel"}


def module() -> Anything:
    stand_in = Anything()
    vars(stand_in)["__all__"] = [*WORKING, "check"]
    vars(stand_in)["arguments"] = Lost(PASTED)
    return stand_in
