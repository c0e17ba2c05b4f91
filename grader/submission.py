"""One learner's work as plain text, cut loose from the folder that it came from."""

from msgspec import Struct


class Cell(Struct, frozen=True):
    text: str
    number: int | None = None
    """Its place in a notebook, from 1. A .py file is one cell with no number."""


class Source(Struct, frozen=True):
    path: str
    cells: tuple[Cell, ...]
    unrun: dict[str, str] = {}
    """Functions that stand in a cell that is not Python, each with "cell 3 is text"."""

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.path.lower().rpartition("/")[2]


class Unusable(Struct, frozen=True):
    """Why a lesson that was handed in cannot be given a fair mark."""

    reason: str
    path: str | None = None


class Submission(Struct, kw_only=True):
    id: str
    modules: dict[str, Source] = {}
    """By the name that imports it: each lesson under its id, and the helpers that they use."""
    unusable: dict[str, Unusable] = {}
    notes: list[str] = []
    doubts: list[str] = []
    """About whose work this is, for the instructor."""

    @property
    def handed_in(self) -> bool:
        return bool(self.modules or self.unusable)
