"""Tell from a file's name which lesson it holds."""

import re
from collections.abc import Sequence
from functools import lru_cache

from grader.kit.base import aliases

SUFFIXES = re.compile(r"(\.(py|txt|ipynb|json|zip|7z|rar|tar|gz|tgz))+$", re.IGNORECASE)
# What browsers, file managers and course platforms add to a name that is taken.
COPY_MARKS = re.compile(r"^copy_of_|(_copy\d*|_\d+|_[0-9a-f]{8}(_[0-9a-f]{4,12}){4})+$")


def stem(path: str) -> str:
    return SUFFIXES.sub("", path.rpartition("/")[2])


def module_name(path: str) -> str:
    """The name by which Python would import this file."""
    name = stem(path.removesuffix("/__init__.py"))
    return re.sub(r"(-[\da-f-]+| \(\d+\))$", "", name)  # as renamed by an upload or a download


def lesson_named(path: str, ids: Sequence[str]) -> str | None:
    return _lesson_named(stem(path)[:255], tuple(ids))


@lru_cache(maxsize=1000)
def _lesson_named(name: str, ids: tuple[str, ...]) -> str | None:
    words = re.sub(r"[\W_]+", "_", name.lower()).strip("_")
    meant = [id for id in ids if f"_{id.lower()}_" in f"_{words}_"]
    meant = meant or [id for id in ids if {words, COPY_MARKS.sub("", words)} & set(aliases(id))]
    return meant[0] if len(meant) == 1 else None
