"""What a submission may use."""

from typing import NamedTuple

RECURSION_LIMIT = 6000  # room for a right answer that recurses once per step


class Limits(NamedTuple):
    seconds: float = 5
    """CPU time for one exercise, before its own time factor."""
    budget: float = 60
    """CPU time for a whole submission's public run, and as much again for its hidden run."""
    megabytes: int = 512
    output: int = 1000
    """Characters kept of what one call prints. The rest is dropped, and costs no marks."""

    @property
    def scratch_seconds(self) -> float:
        """What the top-level statements of one file share."""
        return self.seconds * 0.4
