"""Get plainer cases out of a generator, which alone knows what its exercise allows."""

from collections.abc import Iterator
from random import Random

from grader.kit.declare import Case, Generator

LARGEST_SIMPLE = 1500  # bytes, packed. Nobody works through a larger call by hand.
LEANINGS = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2)
LEANING_DRAWS = 100  # then they are fair, so a generator that draws until it is content ends


class Leaning(Random):
    """Often makes the first choice: the lowest number, the shortest length, the first letter."""

    def lean(self, share: float) -> None:
        self._share, self._left = share, LEANING_DRAWS

    def getrandbits(self, k: int, /) -> int:
        self._left -= 1
        return 0 if self._left >= 0 and self.random() < self._share else super().getrandbits(k)


def simple_cases(fresh: Generator, seed: str, size: int) -> Iterator[Case]:
    rng = Leaning(seed)
    for share in LEANINGS:
        rng.lean(share)
        yield fresh(rng, size)
