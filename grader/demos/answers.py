"""Recorded answers, which stand in for a function that a handout does not have."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import msgpack

from grader.errors import BadInput
from grader.kit.recorded import FOLDER
from grader.values.wire import decode, encode
from grader.writing import replace_file

DIGITS = 8  # right answers to earlier exercises differ only beyond these


def call_key(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
    return hashlib.sha256(repr([name, _canonical([args, kwargs])]).encode()).digest()[:12]


def save_answers(root: Path, lesson: str, answers: dict[bytes, bytes]) -> None:
    replace_file(root / FOLDER / f"{lesson}.demo", zlib.compress(msgpack.encode(answers)))


def recorder(
    name: str, function: Callable[..., Any], answers: dict[bytes, bytes]
) -> Callable[..., Any]:
    def record(*args: Any, **kwargs: Any) -> Any:
        answers[call_key(name, args, kwargs)] = encode(result := function(*args, **kwargs))
        return result

    return record


def replayer(root: Path, lesson: str, name: str) -> Callable[..., Any]:
    def replay(*args: Any, **kwargs: Any) -> Any:
        answer = _answers(root / FOLDER / f"{lesson}.demo").get(call_key(name, args, kwargs))
        if answer is None:
            raise BadInput(
                f"On this input the demo needs {name}, whose reference is not in this copy."
            )
        return decode(answer)

    return replay


@cache
def _answers(path: Path) -> dict[bytes, bytes]:
    if not path.is_file():
        return {}
    return msgpack.decode(zlib.decompress(path.read_bytes()), type=dict[bytes, bytes])


def _canonical(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return sorted((str(key), _canonical(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return [*map(_canonical, value)]
    return (
        f"{value + 0.0:.{DIGITS}g}"
        if isinstance(value, int | float) and abs(value) < 1e300
        else value
    )
