"""Pack a case's arguments for the worker. Pickle is safe this way round: the judge is trusted."""

import pickle
from typing import Any

from grader.values.show import python
from grader.values.wire import NotPlain, encode


class Built:
    """An argument that is not plain data, made in the worker by one of a lesson's provided
    functions. That function may use only `np`, builtins and its own arguments."""

    def __init__(self, function: str, *args: Any) -> None:
        self.function = function
        self.args = args
        self.source = ""

    def __repr__(self) -> str:
        return f"{self.function}({', '.join(map(python, self.args))})"

    def build(self) -> Any:
        if self.source not in _BUILDERS:
            namespace: dict[str, Any] = {}
            exec(
                f"from __future__ import annotations\nimport numpy as np\n{self.source}", namespace
            )
            _BUILDERS[self.source] = namespace[self.function]
        return _BUILDERS[self.source](*self.args)


_BUILDERS: dict[str, Any] = {}


def pack(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
    # After one round trip, pickling unchanged arguments gives the same bytes again.
    return pickle.dumps(pickle.loads(pickle.dumps((args, kwargs))))


class Arguments:
    """A fresh copy of a case's arguments."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        self._given = args, kwargs = pickle.loads(packed)
        self.args = [_built(value) for value in args]
        self.kwargs = {name: _built(value) for name, value in kwargs.items()}

    def first_changed(self) -> int | None:
        try:
            if pickle.dumps(self._given) == self._packed:
                return None
        except Exception:
            pass  # the call put something in them that cannot be pickled
        before = _in_order(*pickle.loads(self._packed))
        pairs = enumerate(zip(before, _in_order(*self._given)))
        return next((position for position, pair in pairs if _differ(*pair)), None)


def _built(value: Any) -> Any:
    return value.build() if isinstance(value, Built) else value


def _in_order(args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    return [*args, *kwargs.values()]


def _differ(before: Any, after: Any) -> bool:
    try:
        return encode(before) != encode(after)
    except NotPlain:  # too large to encode
        return pickle.dumps(before) != pickle.dumps(after)
