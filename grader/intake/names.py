"""What a file's name says: the module that it is, and the lesson that it is meant for."""

import re
from collections.abc import Sequence
from functools import lru_cache

from grader.intake.entries import MAX_NAME
from grader.intake.files import OTHER_ARCHIVES
from grader.kit.base import aliases

SUFFIXES = (".py", ".txt", ".ipynb", ".json", ".zip", *OTHER_ARCHIVES)
# What browsers, file managers and course platforms add to a name that is taken.
COPY_MARKS = re.compile(r"^copy_of_|(?>_[0-9a-f]{8}(_[0-9a-f]{4,12}){4}|_copy\d*|_\d+)+$")
RENAMED = re.compile(r"(-[\da-f-]++| \(\d++\))$")


def stem(path: str) -> str:
    name = path.rpartition("/")[2][-MAX_NAME:]
    while name.lower().endswith(SUFFIXES):
        name = name.rpartition(".")[0]
    return name


def module_name(path: str) -> str:
    """The name by which Python would import this file, before an upload renamed it."""
    return RENAMED.sub("", stem(path.removesuffix("/__init__.py")))


def lesson_named(path: str, ids: Sequence[str]) -> str | None:
    return _lesson_named(_words(path), tuple(ids))


def is_named_only(path: str, lesson: str) -> bool:
    """Whether the name is the lesson's with nothing more, as ex10_softmax_notes.py is not."""
    words = _words(path)
    return lesson.lower() in (words, COPY_MARKS.sub("", words))


@lru_cache(maxsize=1000)
def _words(path: str) -> str:
    return re.sub(r"[\W_]+", "_", stem(path).lower()).strip("_")


@lru_cache(maxsize=1000)
def _lesson_named(words: str, ids: tuple[str, ...]) -> str | None:
    meant = [id for id in ids if f"_{id.lower()}_" in f"_{words}_"]
    meant = meant or [id for id in ids if {words, COPY_MARKS.sub("", words)} & set(aliases(id))]
    return meant[0] if len(meant) == 1 else None
