"""What graded code may import. The list is the same however the worker is confined."""

import sys
from collections.abc import Iterable, Iterator, Sized
from typing import Any

from grader.runtime.failures import Lost
from grader.runtime.messages import Raised

# Plots, progress bars, debuggers and the checker import as dummies, so that they cost no marks.
DUMMIES = {"matplotlib", "tqdm", "pdb", "ipdb", "grader", "IPython"}
# These open windows, act on being imported, or only serve to install and test Python itself.
LEFT_OUT = {
    *("antigravity", "this", "__hello__", "__phello__"),
    *("tkinter", "_tkinter", "turtle", "turtledemo", "idlelib"),
    *("distutils", "ensurepip", "lib2to3", "pydoc_data", "test", "venv"),
}
LIBRARIES = (sys.stdlib_module_names - LEFT_OUT - DUMMIES) | {"numpy"}
PASTED = Raised("unusable", message="A call that was pasted from a report was passed over.")
SAME_ITEMS = {"flat", "flatten", "ravel"}


def refusal(name: str) -> str:
    return (
        f"{name} cannot be imported here. Graded code may import the standard library, numpy "
        "and your own files, and it is none of these."
    )


class Dummy:
    """Accepts every use and does nothing. Iterating over it gives the items it was made with."""

    def __init__(self, items: Iterable[Any] | None = None) -> None:
        self._items = items

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return WORKING.get(name) or (self if name in SAME_ITEMS else Dummy())

    def __call__(self, *args: Any, **kwargs: Any) -> Dummy:
        return self

    def __getitem__(self, key: Any) -> Dummy:
        return Dummy()

    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        return iter([Dummy()] if self._items is None else self._items)

    def __enter__(self) -> Dummy:
        return self

    def __exit__(self, *exception: object) -> None:
        pass


class tqdm(Dummy):
    def __init__(
        self,
        iterable: Iterable[Any] | None = None,
        desc: str = "",
        total: Any = None,
        *rest: Any,
        **more: Any,
    ) -> None:
        super().__init__(iterable)
        self.iterable = iterable
        self.n: float = 0
        self.total = len(iterable) if total is None and isinstance(iterable, Sized) else total

    def __len__(self) -> int:
        return int(self.total)

    def __bool__(self) -> bool:
        return bool(self.total != 0)

    def update(self, n: float = 1) -> None:
        self.n += n

    write = staticmethod(print)


def trange(*args: int, **kwargs: Any) -> tqdm:
    return tqdm(range(*args))


def subplots(nrows: int = 1, ncols: int = 1, **kwargs: Any) -> tuple[Dummy, Dummy]:
    rows = [Dummy([Dummy()] * ncols)] * nrows
    return Dummy(), rows[0] if nrows == 1 else Dummy(rows)


WORKING: dict[str, Any]
WORKING = {"tqdm": tqdm, "tqdm_notebook": tqdm, "trange": trange, "subplots": subplots}
WORKING |= {
    "tenumerate": lambda items, start=0, **options: enumerate(items, start),
    "tzip": lambda *items, **options: zip(*items),
    "tmap": lambda function, *items, **options: map(function, *items, strict=False),
}


def dummy_module() -> Dummy:
    module = Dummy()
    vars(module)["__all__"] = [*WORKING, "check", "demo", "hint", "set_trace"]
    vars(module)["arguments"] = Lost(PASTED)
    return module
