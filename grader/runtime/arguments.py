"""Pack a case's arguments for the worker. Pickle is safe this way round: the judge is trusted."""

import gc
import io
import pickle
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec import msgpack

LARGE = 1000
DEEP = 50
IN_A_BROWSER = sys.platform == "emscripten"


class Built:
    """An argument that is not plain data, made in the worker by one of a lesson's provided
    functions. That function may use only `np`, builtins and its own arguments."""

    def __init__(self, function: str, *args: Any) -> None:
        self.function = function
        self.args = args
        self.source = ""

    def build(self) -> Any:
        if self.source not in _BUILDERS:
            namespace: dict[str, Any] = {}
            exec(f"import numpy as np\n{self.source}", namespace)
            _BUILDERS[self.source] = namespace[self.function]
        return _BUILDERS[self.source](*self.args)


_BUILDERS: dict[str, Any] = {}


def pack(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
    pickler = pickle.Pickler(packed := io.BytesIO(), protocol=5)
    pickler.dispatch_table = {np.ndarray: _as_buffer}
    pickler.dump((tuple(map(_quick_to_load, args)), kwargs))
    return packed.getvalue()


def _as_buffer(array: np.ndarray) -> Any:
    """numpy's own way takes longer to load than most calls take to run."""
    if array.dtype.kind in "bif" and array.flags.c_contiguous:
        return np.ndarray, (array.shape, array.dtype.str, pickle.PickleBuffer(array.data))
    return array.__reduce_ex__(5)


def _quick_to_load(value: Any) -> Any:
    """Pickle is slow on a real model's vocabulary, and its logits need only half their bytes."""
    if type(value) is list and len(value) > LARGE and set(map(type, value)) == {str}:
        return _OnLoad(list, _OnLoad(_words, msgpack.encode(value)))
    if type(value) is np.ndarray and value.dtype == float and value.size > LARGE:
        with np.errstate(over="ignore"):
            if np.array_equal(narrow := value.astype(np.float32), value):
                return _OnLoad(np.asarray, narrow, float)
    return value


@lru_cache(maxsize=1)
def _words(encoded: bytes) -> tuple[str, ...]:
    return tuple(msgpack.decode(encoded))


class _OnLoad:
    """Unpickles as the result of a call."""

    def __init__(self, function: Callable[..., Any], *args: Any) -> None:
        self._call = function, args

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


class Arguments:
    """A fresh copy of a case's arguments."""

    def __init__(self, packed: bytes) -> None:
        args, kwargs = pickle.loads(packed)
        self.args, self.kwargs, self._mutable = [*args], kwargs, []
        for position, value in enumerate((*args, *kwargs.values())):
            if type(value) is Built:  # rare, so the others are not searched for one beforehand
                self.args = [*map(_built, self.args)]
                self.kwargs = {name: _built(one) for name, one in self.kwargs.items()}
            elif type(value) not in IMMUTABLE:
                self._mutable.append((position, value, _snapshot(value), _parts(value)))

    def first_changed(self) -> int | None:
        for position, value, before, parts in self._mutable:
            if _has_changed(value, before, parts):
                return position
        return None

    def only_inner_changed(self) -> bool:
        """Whether the first changed argument still holds the very same objects."""
        for _, value, before, parts in self._mutable:
            if _has_changed(value, before, parts):
                return bool(parts) and [*map(id, parts)] == [*map(id, _parts(value))]
        return False


def arrays_in(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(item)


def _parts(value: Any) -> list[Any]:
    if type(value) is dict:
        return [*value, *value.values()]
    return [*value] if type(value) in (list, tuple) else []


def _built(value: Any) -> Any:
    return value.build() if type(value) is Built else value


def _has_changed(value: Any, before: object, parts: list[Any]) -> bool:
    """Encoding what holds itself can end Python: if it is a long list, or in a browser."""
    has_grown = type(value) is list and len(value) > len(parts)
    return has_grown or (IN_A_BROWSER and _is_deep(value)) or _snapshot(value) != before


def _snapshot(value: Any) -> object:
    if type(value) is np.ndarray:
        return value.shape, value.tobytes()
    try:
        return _SNAPSHOTS.encode(value)
    except Exception:  # a huge integer, or something odd that the call put there
        return repr(value)


def _is_deep(value: Any) -> bool:
    """True of whatever holds itself."""
    level = [value]
    for _ in range(DEEP):
        inside = filter(gc.is_tracked, gc.get_referents(*level))
        level = [*{id(x): x for x in inside if isinstance(x, list | tuple | dict)}.values()]
        if not level:
            return False
    return True


IMMUTABLE = {str, int, float, bool, type(None)}
_SNAPSHOTS = msgpack.Encoder(enc_hook=lambda array: (array.shape, array.tobytes()))
