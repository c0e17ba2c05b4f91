"""The texts that the demos run on."""

from collections.abc import Mapping
from pathlib import Path

from rich.console import Console

from grader.errors import BadInput

CORPORA = Path(__file__).parents[1] / "corpora"
SHORTEST_TO_SPLIT = 20
MOST_COUNTED = 200_000  # where a demo counts a text many times over
MOST_SCORED = 10_000


def _read(name: str) -> str:
    return (CORPORA / name).read_text(encoding="utf-8").removesuffix("\n")


TINY = _read("cat_and_dog.txt")


def training_text() -> str:
    return _read("stories.txt")


def held_out_text() -> str:
    return _read("stories_held_out.txt")


def split(corpus: str) -> tuple[str, str]:
    """The first nine tenths to train on, and the last tenth to hold out."""
    require_length(corpus, SHORTEST_TO_SPLIT)
    cut = len(corpus) * 9 // 10
    return corpus[:cut], corpus[cut:]


def training_and_held_out(
    console: Console, corpus: str | None, most: int = MOST_COUNTED
) -> tuple[str, str]:
    """The parts of a corpus, or else the shipped texts, cut short enough to be quick."""
    training, held_out = (training_text(), held_out_text()) if corpus is None else split(corpus)
    say_if_cut(console, training, most, "last", "training text")
    say_if_cut(console, held_out, MOST_SCORED, "first", "held-out text")
    return training[-most:], held_out[:MOST_SCORED]


def say_if_cut(console: Console, text: str, most: int, end: str, what: str) -> None:
    if len(text) > most:
        console.print(f"Only the {end} {most:,} of the {what}'s {len(text):,} symbols are used.")


def commonest(counts: Mapping[str, float], limit: int) -> list[str]:
    """The symbols that a picture has room for."""
    return sorted(counts, key=lambda symbol: -counts[symbol])[:limit]


def busiest(table: Mapping[str, Mapping[str, int]], limit: int = 1) -> list[str]:
    """The contexts whose rows hold the most counts."""
    return commonest({context: sum(row.values()) for context, row in table.items()}, limit)


def require_length(corpus: str, least: int = 2) -> None:
    if len(corpus) < least:
        raise BadInput(
            f"This demo needs a corpus of at least {least} characters, and this one has "
            f"{len(corpus)}. Use a longer text."
        )
