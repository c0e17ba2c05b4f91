"""What every runner offers, and its limits. This module is light, so that one can start early."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, Self

from grader.errors import BadInput

if TYPE_CHECKING:
    from grader.runtime.messages import Outcome, Probe, StandIn, Start

Why = Literal["slow", "asleep", "memory", "crash", "garbled", "budget", "stack"]


class Stopped(Exception):
    """A call gave no outcomes."""

    def __init__(self, why: Why) -> None:
        self.why: Why = why


class Allowance:
    """CPU seconds left."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Worker(Protocol):
    """Runs one submission's code. It holds no answers, and nothing that it says is trusted."""

    stand_ins: Sequence[StandIn]
    """What takes the place of the learner's functions in the calls that follow."""
    used: set[str]
    """The names of the stand-ins that have been called."""
    notes: dict[str, list[str]]
    """What was skipped in loading, by file."""

    def call(
        self,
        lesson: str,
        name: str,
        cases: list[bytes],
        allowance: Allowance,
        probe: Probe | None = None,
    ) -> list[Outcome]:
        """Give an outcome for each case, or raise Stopped."""

    def take_over(self, other: Self) -> None:
        """Go on where the other has left off, if that saves a start. The other is closed."""

    def close(self) -> None:
        """Forget everything. A later call starts afresh."""


class Runner(Protocol):
    """Makes workers."""

    limits: Limits

    def worker(self, start: Start, budget: Allowance, private: bool = False) -> Worker:
        """Top-level statements that had to be stopped are added to `start`, for other workers to
        skip. A private worker adds none, so that nothing that it has seen can reach another."""

    def unconfined(self) -> str:
        """Why its workers are not confined, or "" if they are."""

    def close(self) -> None: ...


def require_confinement(runner: Runner) -> None:
    if reason := runner.unconfined():
        raise BadInput(
            f"Submissions cannot be confined here: {reason}. If you trust their code, or this "
            "machine has nothing to lose, add --no-sandbox."
        )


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
