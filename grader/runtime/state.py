"""Tell whether calls have left something behind in a learner's module, such as a memo."""

import gc
import sys
from collections.abc import Iterable
from functools import cache
from itertools import chain
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

MOST_HELD = 10_000
SIZED = (dict, list, set, tuple)


class State:
    """All that a module's functions can reach of the learner's own, as it is now."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self._held: list[object] = [*filter(callable, _variables(module))]
        """Keeping them alive keeps their ids from being used again."""
        seen: set[int] = set()
        for value in self._held:
            if id(value) not in seen and len(self._held) < MOST_HELD:
                seen.add(id(value))
                self._held += self._parts(value)
        self._marks = [_content(x) if type(x) is np.ndarray else id(x) for x in self._held]

    def may_have_changed(self) -> bool:
        return len(self._held) >= MOST_HELD or State(self._module)._marks != self._marks

    def _parts(self, value: Any) -> Iterable[object]:
        kind = type(value)
        if kind is FunctionType and self._is_own(value.__globals__):
            scope = value.__globals__
            read = [scope[name] for name in names_in(value.__code__) if name in scope]
            return [*read, value.__defaults__, value.__kwdefaults__, value.__closure__, vars(value)]
        if kind is ModuleType:
            return _variables(value) if self._is_own(vars(value)) else ()
        if issubclass(kind, type):
            home = getattr(sys.modules.get(value.__module__), "__dict__", {})
            return _variables(value) if self._is_own(home) else ()
        if kind in SIZED and len(value) > MOST_HELD:
            return [None] * MOST_HELD  # too much to follow, so it counts as changed
        return () if kind is FunctionType else gc.get_referents(value)

    def _is_own(self, namespace: dict[str, Any]) -> bool:
        return namespace.get("__builtins__") is vars(self._module).get("__builtins__")


@cache
def names_in(code: CodeType) -> tuple[str, ...]:
    inner = (names_in(one) for one in code.co_consts if isinstance(one, CodeType))
    return tuple(dict.fromkeys(chain(code.co_names, *inner)))


def _variables(owner: object) -> list[object]:
    """Without those that Python itself keeps there, such as a record of warnings."""
    named = vars(owner).items()
    return [x for name, x in named if str(name)[:2] != "__" or type(x) is FunctionType]


def _content(array: np.ndarray) -> bytes:
    return array.flat[:MOST_HELD].tobytes()
