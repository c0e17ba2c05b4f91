"""What a submission may use."""

from typing import NamedTuple


class Limits(NamedTuple):
    seconds: float = 5
    """CPU time for one exercise, before its own time factor."""
    budget: float = 120
    """CPU time for all of a submission's workers together."""
    megabytes: int = 512
    output: int = 1000
    """Characters kept of what one call prints. The rest is dropped, and costs no marks."""

    @property
    def scratch_seconds(self) -> float:
        """What the top-level statements of one file share."""
        return self.seconds * 0.4
