"""Make a learner's function call the reference instead, however it is reached."""

import inspect
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import Any

Function = Callable[..., Any]


def in_place_of(
    own: object, reference: Callable[[], Function], used: Callable[[], None]
) -> Function:
    """A call that only the learner's own version can take, as with an extra option, goes to it."""

    def stand_in(*args: Any, **kwargs: Any) -> Any:
        used()
        if isinstance(own, FunctionType) and not _takes(reference(), len(args), *kwargs):
            if (plain := _without_extras(own, reference(), args, kwargs)) is None:
                return own(*args, **kwargs)
            args, kwargs = plain, {}
        return reference()(*args, **kwargs)

    return stand_in


def copy_of(function: FunctionType) -> FunctionType:
    parts = function.__code__, function.__globals__, None, function.__defaults__
    copy = FunctionType(*parts, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def redirect(function: FunctionType, target: Function) -> None:
    """Change the function itself, so that an alias, a closure or a default argument follows."""
    function.__code__ = _forwarding(len(function.__code__.co_freevars))
    function.__kwdefaults__ = {"_target": target}


@cache
def _forwarding(cells: int) -> CodeType:
    """Python lets a function's code be replaced only by code with as many closure cells."""
    names = ", ".join(f"cell{number}" for number in range(cells))
    text = (
        f"def outer({names}):\n"
        "    def forward(*args, _target, **kwargs):\n"
        "        return _target(*args, **kwargs)\n"
        f"        [{names}]\n"
        "    return forward"
    )
    namespace: dict[str, Any] = {}
    exec(text, namespace)
    code: CodeType = namespace["outer"](*range(cells)).__code__
    return code


_signature = cache(inspect.signature)


@cache
def _takes(function: Function, positional: int, *keywords: str) -> bool:
    try:
        _signature(function).bind(*range(positional), **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True


def _without_extras(
    own: Function, reference: Function, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, ...] | None:
    """Renamed parameters go by position, and extra ones may only be given their defaults."""
    if not _takes(own, len(args), *kwargs):
        return None
    bound = _signature(own).bind(*args, **kwargs)
    bound.apply_defaults()
    wanted = len(_signature(reference).parameters)
    values = list(bound.arguments.values())
    extras = list(zip(values, _signature(own).parameters.values()))[wanted:]
    same = all(type(value) is type(one.default) and value == one.default for value, one in extras)
    return tuple(values[:wanted]) if same else None
