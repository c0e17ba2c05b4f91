"""Make a learner's function call the reference instead, however it is reached."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from grader.runtime.wire import encode

Function = Callable[..., Any]


def in_place_of(
    own: object, reference: Callable[[], Function], used: Callable[[], None]
) -> Function:
    """A learner's version may take more than the spec asks for, and their later code rely on it.

    Such a call is put in the reference's terms where that is possible, and else goes to their own.
    """

    def stand_in(*args: Any, **kwargs: Any) -> Any:
        used()
        args = tuple(list(one) if isinstance(one, Iterator) else one for one in args)
        try:
            return _in_its_terms(reference(), own, args, kwargs)
        except Exception:
            if not isinstance(own, FunctionType):
                raise
        return own(*args, **kwargs)

    return stand_in


def _in_its_terms(
    reference: Function, own: object, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    if isinstance(own, FunctionType) and not _takes(reference, len(args), *kwargs):
        args, kwargs = _without_extras(own, reference, args, kwargs), {}
    if args and _takes_a_number(reference) and np.ndim(args[0]):
        return np.vectorize(reference, otypes=[float])(*args, **kwargs)
    return reference(*args, **kwargs)


@cache
def _takes_a_number(function: Function) -> bool:
    first = next(iter(_signature(function).parameters.values()), None)
    return first is not None and first.annotation == "float"


def copy_of(function: FunctionType) -> FunctionType:
    parts = function.__code__, function.__globals__, None, function.__defaults__
    copy = FunctionType(*parts, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def redirect(function: FunctionType, target: Function) -> None:
    """Change the function itself, so that an alias, a closure or a default argument follows."""
    function.__code__ = _forwarding(len(function.__code__.co_freevars))
    function.__kwdefaults__ = {"_target": target}


@contextmanager
def redirected(function: FunctionType, target: Function) -> Iterator[None]:
    before = function.__code__, function.__kwdefaults__
    redirect(function, target)
    try:
        yield
    finally:
        function.__code__, function.__kwdefaults__ = before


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


@cache
def _signature(function: Function) -> inspect.Signature:
    return inspect.signature(function, annotation_format=Format.STRING)  # they may name nothing


@cache
def _takes(function: Function, positional: int, *keywords: str) -> bool:
    try:
        _signature(function).bind(*range(positional), **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True


def _without_extras(
    own: Function, reference: Function, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, ...]:
    """Renamed parameters go by position, and extra ones must make no difference to the result."""
    given = _bound(own, args, kwargs)
    plain = given.args[: len(_signature(reference).parameters)]
    pairs = zip(given.arguments.values(), _bound(own, plain, {}).arguments.values())
    as_usual = all(
        one is usual or (type(one) is type(usual) and one == usual) for one, usual in pairs
    )
    if not as_usual and _result(own, args, kwargs) != _result(own, plain, {}):
        raise TypeError("the reference cannot take this call")
    return plain


def _bound(
    function: Function, args: Iterable[Any], kwargs: dict[str, Any]
) -> inspect.BoundArguments:
    bound = _signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    return bound


def _result(function: Function, args: Iterable[Any], kwargs: dict[str, Any]) -> bytes:
    return encode(function(*deepcopy(args), **deepcopy(kwargs)))
