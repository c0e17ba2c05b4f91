"""GPT-2's merges in the form that lesson 18 takes, and the way from its ids to GPT-2's."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

Merges = dict[tuple[int, int], int]

RECORDING = Path(__file__).parents[1] / "corpora" / "gpt2_merges.npy"
END_OF_TEXT, END_ID = "<|endoftext|>", 50256
# GPT-2 numbers first the bytes that Latin-1 prints as a visible mark, and then the others.
VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
BYTE_ORDER = VISIBLE + [byte for byte in range(256) if byte not in VISIBLE]
BYTE_IDS = {byte: id for id, byte in enumerate(BYTE_ORDER)}


def load_merges() -> Merges:
    return {(a, b): id for id, (a, b) in enumerate(np.load(RECORDING).tolist(), 256)}


def tokenize(
    text: str, encode_text: Callable[[str, Merges], list[int]], merges: Merges
) -> list[int]:
    """The lesson's ids for a text, in which the special token may stand."""
    parts = text.split(END_OF_TEXT)
    return [int(id) for part in parts for id in (END_ID, *encode_text(part, merges))][1:]


def renumbered(ids: list[int]) -> list[int]:
    """GPT-2's own ids. They differ from the lesson's only for single bytes."""
    return [BYTE_IDS.get(id, id) for id in ids]
