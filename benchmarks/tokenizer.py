"""Time lesson 18's reference beside the plain algorithm, which recounts the text for each merge.

    python benchmarks/tokenizer.py CORPUS [--merges N]

Each side trains on the corpus and encodes it, once, and is timed by the processor time that it
uses. The target is for 500 merges on 1 MB, where the plain algorithm takes minutes. The exit code
is 1 if the two disagree on a merge or an id, or if the target is missed.
"""

import argparse
import time
from collections import Counter
from itertools import chain, pairwise
from pathlib import Path

from grader.errors import BadInput
from grader.kit.live import KitModules
from grader.learner.demos import read_corpus

LESSON = KitModules(Path(__file__).resolve().parents[1]).solution("ex18_tokens")
FASTER = 10

Merges = dict[tuple[int, int], int]


def reference(text: str, limit: int) -> tuple[Merges, list[int]]:
    merges = LESSON.train_merges(text, limit)
    return merges, LESSON.encode_text(text, merges)


def plain(text: str, limit: int) -> tuple[Merges, list[int]]:
    """Its training leaves the text encoded, so it is charged nothing for encoding."""
    pieces = [list(piece.encode()) for piece in LESSON.split_pieces(text)]
    merges: Merges = {}
    for new_id in range(256, 256 + limit):
        if not (counts := Counter(chain.from_iterable(map(pairwise, pieces)))):
            break
        pair = min(counts, key=lambda pair: (-counts[pair], pair))
        merges[pair] = new_id
        pieces = [LESSON.merge_pair(ids, pair, new_id) for ids in pieces]
    return merges, list(chain.from_iterable(pieces))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a UTF-8 text file")
    parser.add_argument("--merges", type=int, default=500, metavar="N")
    options = parser.parse_args()
    try:
        text = read_corpus(options.corpus)
    except BadInput as error:
        parser.error(str(error))

    results, seconds = [], []
    for side in (reference, plain):
        start = time.process_time()
        merges, ids = side(text, options.merges)
        seconds.append(time.process_time() - start)
        results.append((merges, ids))
        figures = f"{len(merges):,} merges, {len(ids):,} tokens, {seconds[-1]:.2f} s"
        print(f"{side.__name__}: {figures}", flush=True)
    if results[0] != results[1]:
        raise SystemExit("The two disagree on the merges or the ids.")
    if not seconds[0]:
        raise SystemExit("The corpus is too short to be timed.")
    ratio = seconds[1] / seconds[0]
    print(f"Same merges and ids. The reference is {ratio:.1f} times as fast (target: {FASTER}).")
    raise SystemExit(int(ratio < FASTER))


if __name__ == "__main__":
    main()
