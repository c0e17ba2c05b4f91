"""A course's choice of lessons and points, read from a TOML file."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from grader.errors import BadInput
from grader.kit.base import Kit


class Settings(Struct, forbid_unknown_fields=True):
    lessons: Annotated[list[int | str], Meta(min_length=1)] | None = None
    points: dict[str, Annotated[int, Meta(ge=1, le=10**6)]] = {}


def read_settings(path: Path | None) -> str:
    """As text, which can be sent to other judges and be part of a fingerprint."""
    try:
        return path.read_text(encoding="utf-8-sig") if path else ""
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from error


def apply_settings(kit: Kit, text: str) -> None:
    try:
        settings = msgspec.toml.decode(text, type=Settings)
    except msgspec.DecodeError as error:
        raise BadInput(
            f"The settings cannot be used: {error}. They may hold `lessons = [1, 2]`, and "
            "whole numbers under [points]."
        ) from error
    if settings.lessons:
        kit.course = kit.select([str(name) for name in settings.lessons])
    if "default" in settings.points:
        for exercise in (one for id in kit.ids for one in kit.lesson(id).exercises):
            exercise.points = settings.points["default"]
    for name in sorted(settings.points.keys() - {"default"}):
        kit.exercise(name).points = settings.points[name]
    kit.settings = text
