"""Kneser-Ney against add-k on held-out text, and what continuation counts change."""

from collections.abc import Callable

from pictures import curves, distributions, heading, table, visible
from rich.console import Console, RenderableType
from texts import commonest, training_and_held_out

Table = dict[str, dict[str, int]]
LONGEST_CONTEXT = 6
KS = (0.001, 0.01, 0.1, 1.0)
SHOWN = 4


def demo(
    console: Console,
    vocabulary: Callable[[str], list[str]],
    normalize: Callable[[dict[str, int]], dict[str, float]],
    count_ngrams: Callable[[str, int], Table],
    smoothed_perplexity: Callable[[Table, int, str, int, float], float],
    kneser_ney_tables: Callable[[str, int], list[Table]],
    held_out_perplexity: Callable[[list[Table], str, int], float],
    corpus: str | None = None,
) -> None:
    training, held_out = training_and_held_out(console, corpus)
    size = len(vocabulary(training + held_out))
    longest = min(LONGEST_CONTEXT, len(held_out) - 1)
    lengths = range(longest + 1)
    counted = [count_ngrams(training, n) for n in lengths]
    continued = kneser_ney_tables(training, longest)

    scores: dict[str, list[float]] = {"add-k": [], "discounting": [], "Kneser-Ney": []}
    for n in lengths:
        text = held_out[longest - n :]  # so that every length is scored on the same steps
        scores["add-k"].append(min(smoothed_perplexity(counted[n], n, text, size, k) for k in KS))
        scores["discounting"].append(held_out_perplexity(counted[: n + 1], text, size))
        scores["Kneser-Ney"].append(held_out_perplexity([*continued[:n], counted[n]], text, size))
    caption = (
        f"{len(training):,} symbols counted, {len(held_out):,} held out. Lower is better. Add-k "
        f"gets the best of {len(KS)} values of k at each length. Discounting is Kneser-Ney with "
        "real counts in place of continuation counts."
    )
    console.print(heading("Held-out perplexity by context length", caption))
    lines = {name: (lengths, scores[name]) for name in ("add-k", "Kneser-Ney")}
    console.print(curves(lines, "context length", "perplexity"))
    console.print(score_table(scores))

    real, varied = counted[0][""], continued[0][""]
    before, after = normalize(real), normalize(varied)
    change = {symbol: after.get(symbol, 0.0) - before[symbol] for symbol in before}
    ranked = commonest(change, len(change))
    shown = list(dict.fromkeys(ranked[::-1][:SHOWN] + ranked[:SHOWN][::-1]))
    caption = (
        "Each symbol's share with no context, from those that lose most to those that gain most. "
        f'"{visible(shown[0])}" has a count of {real[shown[0]]:,}, but a continuation count of '
        f"{varied.get(shown[0], 0):,}: the number of different symbols that it follows."
    )
    columns = {
        "by count": [before[symbol] for symbol in shown],
        "by continuation count": [after.get(symbol, 0.0) for symbol in shown],
    }
    console.print(heading("What continuation counts change", caption))
    console.print(distributions(shown, columns))


def score_table(scores: dict[str, list[float]]) -> RenderableType:
    lengths = map(str, range(len(scores["add-k"])))
    rows = [
        [name, *(f"{score:.2f}" for score in row), str(row.index(min(row)))]
        for name, row in scores.items()
    ]
    return table(["context length", *lengths, "best at"], rows)
