"""Calls that differ from a case in one argument, so that a careless memo takes them for it.

They need not be valid, since their results are never marked.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.kit.declare import Case
from grader.runtime.arguments import pack


def lookalikes(case: Case, other: Case) -> Iterator[Case]:
    """Each argument in turn gets other contents, and then the value that it has in `other`."""
    given, others = by_place(case), by_place(other)
    for place, own in given.items():
        for value in (_altered(own), others.get(place, own)):
            if pack((value,), {}) != pack((own,), {}):
                changed = given | {place: value}
                args = [changed[position] for position in range(len(case.args))]
                alike = Case(*args, **{name: changed[name] for name in case.kwargs})
                alike.packed = pack(alike.args, alike.kwargs)
                yield alike


def by_place(case: Case) -> dict[int | str, Any]:
    """Its arguments, each under its position or its keyword."""
    return dict([*enumerate(case.args), *case.kwargs.items()])


def _altered(value: Any) -> Any:
    """It keeps its type, its length or shape, and its keys."""
    match value:
        case bool():
            return not value
        case int():
            return value + 1
        case float():
            return value / 2
        case np.ndarray():
            return np.roll(value, 1)
        case dict():
            return dict(zip(value, _altered([*value.values()])))
        case list() | tuple() if any(isinstance(x, dict | list | np.ndarray) for x in value):
            return type(value)(map(_altered, value))
        case list() | tuple() | str() | bytes():
            return value[1:] + value[:1]  # type: ignore[operator]
    return value
