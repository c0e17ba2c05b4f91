"""The two ways a command can fail, each with its exit code."""

from collections.abc import Iterable


class BadInput(Exception):
    """A wrong call or unusable input: exit code 2. The message names the cause and the way out."""


class GraderFault(Exception):
    """A fault of the grader or the kit, which must never cost a learner marks: exit code 3."""


def as_fault(error: Exception) -> str:
    """An unforeseen error is named by its kind alone: its text could hold a hidden input."""
    if isinstance(error, GraderFault):
        return str(error)
    return f"The grader failed on this with {type(error).__name__}. Please report that."


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """Return a sentence that suggests the closest name, or "" if none is close."""
    from difflib import get_close_matches

    closest = get_close_matches(typed, list(names), n=1)
    return f" Did you mean {closest[0]}?" if closest else ""
