"""Compare lesson 12 with transformers, 14 with nltk, and 19 and 20 with PyTorch, on seeded inputs.

    pip install -e . nltk torch transformers
    python scripts/compare_libraries.py

It downloads no model, and exits with 1 on any disagreement.

Where the start of a text never comes again, nltk's Kneser-Ney can add up to more than 1 or divide
by zero. Those distributions are counted and left out. Ours has to add up to 1 there too.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
import transformers
from nltk.lm import AbsoluteDiscountingInterpolated, KneserNeyInterpolated
from nltk.util import everygrams
from numpy.typing import ArrayLike
from torch_gradients import adam_comparisons, gpt_comparisons, rule_comparisons

from grader.kit.live import KitModules

SEED = 0
LOGIT_ROWS = 2000
TEXTS = 400
TAPES = 200
TOLERANCE = 1e-12
MODULES = KitModules(Path(__file__).resolve().parents[1])
generation = MODULES.solution("ex12_generation")
smoothing = MODULES.solution("ex14_kneser_ney")
counting = MODULES.solution("ex07_context")

Comparison = tuple[str, ArrayLike, ArrayLike | None]  # a name, ours, and theirs if it is valid


def filter_comparisons(rng: Random) -> Iterator[Comparison]:
    size = rng.randint(2, 200)
    logits = np.array([rng.gauss(0, 3) for _ in range(size)])
    tokens = rng.choices(range(size), k=rng.randint(1, 20))
    temperature, penalty = rng.uniform(0.1, 3), rng.uniform(1, 3)
    k, p = rng.randint(1, size + 2), rng.uniform(0.01, 0.99)
    filters = [
        ("repetition_penalty", (tokens, penalty), transformers.RepetitionPenaltyLogitsProcessor),
        ("apply_temperature", (temperature,), transformers.TemperatureLogitsWarper),
        ("top_k", (k,), transformers.TopKLogitsWarper),
        ("top_p", (p,), transformers.TopPLogitsWarper),
    ]

    def theirs(processor: Any, row: ArrayLike) -> Any:
        return processor(torch.tensor([tokens]), torch.tensor(row)[None])[0].numpy()

    our_chain = their_chain = logits
    for name, settings, kind in filters:
        ours, processor = getattr(generation, name), kind(settings[-1])
        yield name, ours(logits, *settings), theirs(processor, logits)
        our_chain, their_chain = ours(our_chain, *settings), theirs(processor, their_chain)
    yield "all four in turn", our_chain, their_chain
    tied = logits.round()
    yield (
        "top_k with ties",
        generation.top_k(tied, k),
        theirs(transformers.TopKLogitsWarper(k), tied),
    )


def smoothing_comparisons(rng: Random) -> Iterator[Comparison]:
    letters = "abcdefg"[: rng.randint(2, 7)]
    text = "".join(rng.choices(letters, k=rng.randint(8, 150)))
    length, discount = rng.randint(1, 4), rng.uniform(0.05, 0.95)
    real_counts = [counting.count_ngrams(text, n) for n in range(length + 1)]
    models = [
        ("absolute discounting", real_counts, AbsoluteDiscountingInterpolated),
        ("Kneser-Ney", smoothing.kneser_ney_tables(text, length), KneserNeyInterpolated),
    ]
    for name, tables, kind in models:
        model = kind(length + 1, discount=discount)
        model.fit([everygrams(text, max_len=length + 1)], text)
        # nltk does not discount its shortest row. Over that row's symbols, it comes to the same.
        symbols = sorted(tables[0][""])
        held_out = text[:length] + "".join(rng.choices(symbols, k=10))
        steps = list(everygrams(held_out, length + 1, length + 1))
        all_valid = True
        for step in steps:
            context = "".join(step[:-1])
            ours = [
                smoothing.kneser_ney_probability(tables, context, symbol, len(symbols), discount)
                for symbol in symbols
            ]
            theirs = nltk_distribution(model, context, symbols)
            all_valid &= theirs is not None
            yield f"{name}: distribution", ours, theirs
            yield f"{name}: ours adds up to 1", sum(ours), 1.0
        perplexity = smoothing.held_out_perplexity(tables, held_out, len(symbols), discount)
        yield f"{name}: perplexity", perplexity, model.perplexity(steps) if all_valid else None


def nltk_distribution(model: Any, context: str, symbols: list[str]) -> list[float] | None:
    try:
        scores = [model.score(symbol, tuple(context)) for symbol in symbols]
    except ZeroDivisionError:
        return None
    return scores if math.isclose(sum(scores), 1, rel_tol=TOLERANCE / 10) else None


def difference(ours: ArrayLike, theirs: ArrayLike) -> float:
    """The largest gap, relative for values above 1. It is inf if only one removes a token."""
    first, second = np.asarray(ours), np.asarray(theirs)
    with np.errstate(invalid="ignore"):
        gaps = np.where(first == second, 0, abs(first - second) / np.maximum(abs(second), 1))
    return float(np.where(np.isnan(gaps), np.inf, gaps).max())


def main() -> int:
    rng = Random(SEED)
    results: dict[str, list[float | None]] = defaultdict(list)
    kinds: dict[Callable[[Random], Iterator[Comparison]], int] = {
        filter_comparisons: LOGIT_ROWS,
        smoothing_comparisons: TEXTS,
        rule_comparisons: TAPES,
        gpt_comparisons: TAPES,
        adam_comparisons: TAPES,
    }
    for comparisons, count in kinds.items():
        for _ in range(count):
            for name, ours, theirs in comparisons(rng):
                results[name].append(None if theirs is None else difference(ours, theirs))

    print(f"{'':40}{'compared':>9}{'left out':>9}{'disagree':>9}{'largest gap':>13}")
    failed = False
    for name, outcomes in results.items():
        gaps = [gap for gap in outcomes if gap is not None]
        wrong = sum(gap > TOLERANCE for gap in gaps)
        largest = max(gaps, default=math.nan)
        print(f"{name:40}{len(gaps):9}{outcomes.count(None):9}{wrong:9}{largest:13.1e}")
        failed |= wrong > 0 or not gaps
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
