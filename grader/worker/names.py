"""Which global names compiled code uses, and how."""

from __future__ import annotations

import builtins
import dis
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import Any

BUILTINS = frozenset(name for name in vars(builtins) if not name.startswith("_"))


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from instructions(constant)


def assigned(code: CodeType) -> set[str]:
    return {one.argval for one in dis.get_instructions(code) if one.opname == "STORE_NAME"}


def called_and_read(definitions: Iterable[object]) -> tuple[set[str], set[str]]:
    """The globals that these functions call, and those that they use in any other way."""
    called: set[str] = set()
    read: set[str] = set()
    for code in definitions:
        for one in instructions(code) if isinstance(code, CodeType) else ():
            if one.opname == "LOAD_GLOBAL" and one.arg is not None:
                (called if one.arg & 1 else read).add(one.argval)  # that bit prepares a call
    return called, read


def uncover_builtins(namespace: dict[str, Any], definitions: Iterable[object]) -> None:
    """A scratch line such as `sum = 0` must not break the functions that call sum()."""
    if hidden := {
        name for name in BUILTINS.intersection(namespace) if not callable(namespace[name])
    }:
        called, read = called_and_read(definitions)
        for name in hidden & called - read:
            del namespace[name]
