"""What the demos that train have in common: a progress bar, or in a browser a shorter run."""

from collections.abc import Callable
from timeit import repeat

from pictures import note, on_page
from rich.console import Console
from rich.progress import Progress

PAGE_SECONDS = 12
FEWEST_STEPS = 20
SMALLER = (
    "A browser multiplies matrices slowly, so this is a smaller run, with {}. The full run, on "
    "your computer, learns more."
)


def progress_bar(console: Console) -> Progress:
    terminal = Console(stderr=True)
    is_seen = terminal.is_terminal and not on_page(console)
    return Progress(console=terminal, transient=True, disable=not is_seen)


def affordable(
    console: Console, steps: int, step: Callable[[], object], is_smaller: bool = False
) -> int:
    """The number of steps to take. In a browser, that depends on how long `step` takes."""
    if not on_page(console):
        return steps
    seconds = max(sorted(repeat(step, number=1, repeat=5))[2], 1e-3)
    fewer = min(max(round(PAGE_SECONDS / seconds / 10) * 10, FEWEST_STEPS), steps)
    savings = ["a smaller model"] * is_smaller + [f"{fewer:,} steps of {steps:,}"] * (fewer < steps)
    if savings:
        console.print(note(SMALLER.format(" and ".join(savings))))
    return fewer
