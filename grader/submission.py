"""One learner's work as plain text, cut loose from the folder that it came from."""

from msgspec import Struct

from grader.runtime.source import Source


class Unusable(Struct, frozen=True):
    """Why a lesson that was handed in cannot be given a fair mark."""

    reason: str
    path: str | None = None


class Submission(Struct, kw_only=True):
    id: str
    modules: dict[str, Source] = {}
    """By the name that imports it: each lesson under its id, and the helpers that they use."""
    unusable: dict[str, Unusable] = {}
    answers: dict[str, dict[int, str]] = {}
    """The written answers, by lesson and number. A place that was left empty has a blank."""
    answer_files: list[str] = []
    notes: list[str] = []
    doubts: list[str] = []
    """About whose work this is, for the instructor."""

    @property
    def handed_in(self) -> bool:
        return bool(self.modules or self.unusable or self.answer_files)
