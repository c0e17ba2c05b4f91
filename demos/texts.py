"""The texts that the demos run on."""

from pathlib import Path

from grader.errors import BadInput

CORPORA = Path(__file__).parents[1] / "corpora"
SHORTEST_TO_SPLIT = 20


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


def require_length(corpus: str, least: int = 2) -> None:
    if len(corpus) < least:
        raise BadInput(
            f"This demo needs a corpus of at least {least} characters, and this one has "
            f"{len(corpus)}. Use a longer text."
        )
