"""Check the gradients, train the network, set it against the tables, and let it write."""

import math
from collections.abc import Callable
from functools import cache
from random import Random

import numpy as np
from numpy.typing import NDArray
from pictures import bars, curves, escaped, heading, on_page, passage, table
from rich.console import Console
from texts import commonest, require_length, training_and_held_out
from training import affordable, progress_bar

Array = NDArray[np.float64]
Windows = NDArray[np.int64]  # in each row, the ids of a context and then that of its target
Network = dict[str, Array]
Contexts = list[list[int]]
Table = dict[str, dict[str, int]]

CONTEXT_LENGTH = 4
DIMENSION = 16
HIDDEN_SIZE = 128
# With a larger batch or vocabulary numpy turns to threads, which crawl on a busy machine.
BATCH_SIZE = 32
MOST_SYMBOLS = 100
FIRST_RATE = 0.4
PASSES = 8
FEWEST_STEPS, MOST_STEPS = 500, 24_000
CURVE_POINTS = 12
CURVE_WINDOWS, PAGE_CURVE_WINDOWS = 3000, 1000
SHORTEST_CORPUS = 100
MOST_TRAINED = 1_100_000
SAMPLE_LENGTH = 300
NUDGE = 1e-5
WIDEST_GAP = 1e-6  # rounding alone leaves gaps thousands of times smaller
UNKNOWN = "\N{REPLACEMENT CHARACTER}"


def demo(
    console: Console,
    kneser_ney_tables: Callable[..., object],
    held_out_perplexity: Callable[..., float],
    count_symbols: Callable[[str], dict[str, int]],
    vocabulary: Callable[[str], list[str]],
    count_ngrams: Callable[[str, int], Table],
    ngram_loss: Callable[[Table, int, str], float],
    smoothed_perplexity: Callable[[Table, int, str, int, float], float],
    generate: Callable[..., list[int]],
    random_network: Callable[[int, int, int, int, int], Network],
    embed_contexts: Callable[[Array, Contexts], Array],
    hidden_and_logits: Callable[[Network, Array], tuple[Array, Array]],
    batch_loss: Callable[[Array, list[int]], float],
    backpropagate: Callable[[Network, Contexts, list[int]], Network],
    training_step: Callable[[Network, Network, float], Network],
    corpus: str | None = None,
    temperature: float = 1.0,
    top_p: float = 1.0,
    seed: int = 0,
) -> None:
    training, held_out = texts_of(console, corpus, count_symbols)
    symbols = vocabulary(training + held_out)
    seen, unseen = windows_of(training, symbols), windows_of(held_out, symbols)

    def logits_of(network: Network, contexts: Contexts) -> Array:
        inputs = np.asarray(embed_contexts(network["embeddings"], contexts))
        return np.asarray(hidden_and_logits(network, inputs)[1])

    def loss_on(network: Network, windows: Windows) -> float:
        return batch_loss(logits_of(network, windows[:, :-1].tolist()), windows[:, -1].tolist())

    def gradients_on(network: Network, batch: Windows) -> Network:
        return as_arrays(backpropagate(network, batch[:, :-1].tolist(), batch[:, -1].tolist()))

    def learn(network: Network, batch: Windows, rate: float) -> Network:
        return as_arrays(training_step(network, gradients_on(network, batch), rate))

    check_gradients(console, random_network(5, 3, 2, 4, 0), loss_on, gradients_on)

    untrained = random_network(len(symbols), CONTEXT_LENGTH, DIMENSION, HIDDEN_SIZE, 0)
    history = train(console, untrained, seen, learn)
    network = history[max(history)]
    draw_losses(console, history, {"training": seen, "held out": unseen}, loss_on)

    tables = {length: count_ngrams(training, length) for length in range(1, CONTEXT_LENGTH + 1)}
    longest = tables[CONTEXT_LENGTH]
    counted_loss = ngram_loss(longest, CONTEXT_LENGTH, held_out)
    scores = {f"counted, context {CONTEXT_LENGTH}": math.exp(counted_loss)}
    for length, counts in tables.items():
        same_steps = held_out[CONTEXT_LENGTH - length :]
        scores[f"add-one, context {length}"] = smoothed_perplexity(
            counts, length, same_steps, len(symbols), 1.0
        )
    scores[f"Kneser-Ney, context {CONTEXT_LENGTH}"] = held_out_perplexity(
        kneser_ney_tables(training, CONTEXT_LENGTH), held_out, len(symbols)
    )
    scores[f"neural, context {CONTEXT_LENGTH}"] = math.exp(loss_on(network, unseen))
    caption = (
        f"Each model learned from the same {len(training):,} symbols and predicts the same "
        f"{len(unseen):,} others. Lower is better, and the lowest here is "
        f'"{min(scores, key=lambda name: scores[name])}". The network holds '
        f"{sum(array.size for array in network.values()):,} numbers, and the table of the same "
        f"context length {sum(map(len, longest.values())):,} counts."
    )
    console.print(heading("Held-out perplexity", caption))
    console.print(bars(scores, scores.values(), digits=2))

    @cache
    def logits_after(*context: int) -> Array:
        row: Array = logits_of(network, [list(context)])[0]
        return row

    def model(ids: list[int]) -> Array:
        padded = [0] * (CONTEXT_LENGTH - 1) + ids  # only for the first rows, which go unused
        return np.array([logits_after(*padded[t : t + CONTEXT_LENGTH]) for t in range(len(ids))])

    random = Random(seed)
    draws = [random.random() for _ in range(SAMPLE_LENGTH)]
    prompt, p = unseen[0, :-1].tolist(), top_p if top_p < 1 else None
    ids = generate(model, prompt, draws, SAMPLE_LENGTH, temperature=temperature, p=p)
    settings = f"--temperature {temperature:g} --top-p {top_p:g} --seed {seed}"
    if on_page(console):
        settings = f"temperature {temperature:g} and seed {seed}"
    draw_sample(console, "".join(symbols[id] for id in ids), settings)


def check_gradients(
    console: Console,
    shaped_like: Network,
    loss_on: Callable[[Network, Windows], float],
    gradients_on: Callable[[Network, Windows], Network],
) -> None:
    """Set backpropagation against finite differences, for every number of a small network."""
    rng = np.random.default_rng(0)
    # An untrained network's zero biases and small weights would hide a wrong slope.
    network: Network = {
        name: rng.normal(scale=0.7, size=array.shape) for name, array in shaped_like.items()
    }
    vocab_size, dimension = network["embeddings"].shape
    batch = rng.integers(vocab_size, size=(6, len(network["hidden_weights"]) // dimension + 1))
    gradients = gradients_on(network, batch)

    rows, wrong = [], []
    for name, array in network.items():
        nudges = NUDGE * np.eye(array.size).reshape(-1, *array.shape)
        above = np.array([loss_on(network | {name: array + nudge}, batch) for nudge in nudges])
        below = np.array([loss_on(network | {name: array - nudge}, batch) for nudge in nudges])
        computed, measured = gradients[name].ravel(), (above - below) / (2 * NUDGE)
        gaps = abs(computed - measured)
        worst = gaps.argmax()
        rows.append((name, f"{computed[worst]:z.6f}", f"{measured[worst]:z.6f}"))
        if not gaps[worst] < WIDEST_GAP:
            wrong.append(name)
    verdict = (
        f"They disagree for {', '.join(wrong)}, so training will suffer. A check can say why."
        if wrong
        else f"They all agree to within {WIDEST_GAP:f}."
    )
    caption = (
        f"Each of the {sum(array.size for array in network.values())} numbers of a small network "
        f"is nudged up and down by {NUDGE:.5f} to measure its slope. For each array, this is the "
        f"slope on which the two methods differ most. {verdict}"
    )
    console.print(heading("A gradient check", caption))
    console.print(table(["array", "backpropagation", "finite differences"], rows))


def texts_of(
    console: Console, corpus: str | None, count_symbols: Callable[[str], dict[str, int]]
) -> tuple[str, str]:
    """The training and held-out texts, with one unknown symbol in place of all the rarest."""
    if corpus is not None:
        require_length(corpus, SHORTEST_CORPUS)
    training, held_out = training_and_held_out(console, corpus, MOST_TRAINED)
    known = set(commonest(count_symbols(training), MOST_SYMBOLS - 1))
    strangers = {ord(symbol): UNKNOWN for symbol in set(training + held_out) - known}
    return training.translate(strangers), held_out.translate(strangers)


def windows_of(text: str, symbols: list[str]) -> Windows:
    id_of = {symbol: place for place, symbol in enumerate(symbols)}
    ids = np.array([id_of[symbol] for symbol in text], dtype=np.int64)
    return np.lib.stride_tricks.sliding_window_view(ids, CONTEXT_LENGTH + 1)


def as_arrays(network: Network) -> Network:
    """A right answer may hold lists where ours holds arrays."""
    return {name: np.asarray(array) for name, array in network.items()}


def train(
    console: Console,
    network: Network,
    windows: Windows,
    learn: Callable[[Network, Windows, float], Network],
) -> dict[int, Network]:
    """Learn from random batches, and return the network as it was at some of the steps."""
    steps = min(max(PASSES * len(windows) // BATCH_SIZE, FEWEST_STEPS), MOST_STEPS)
    steps = affordable(console, steps, lambda: learn(network, windows[:BATCH_SIZE], FIRST_RATE))
    kept = {steps * point // CURVE_POINTS for point in range(1, CURVE_POINTS + 1)}
    rng = np.random.default_rng(0)
    history = {0: network}
    with progress_bar(console) as progress:
        task = progress.add_task("Training", total=steps)
        for done in range(steps):
            batch = windows[rng.integers(len(windows), size=BATCH_SIZE)]
            network = learn(network, batch, FIRST_RATE * (1 - done / steps))
            progress.update(task, completed=done + 1)
            if done + 1 in kept:
                history[done + 1] = network
    return history


def draw_losses(
    console: Console,
    history: dict[int, Network],
    texts: dict[str, Windows],
    loss_on: Callable[[Network, Windows], float],
) -> None:
    losses, most = {}, PAGE_CURVE_WINDOWS if on_page(console) else CURVE_WINDOWS
    for name, windows in texts.items():
        sample = windows[:: math.ceil(len(windows) / most)]
        losses[name] = [loss_on(network, sample) for network in history.values()]
    caption = (
        f"{max(history):,} steps of {BATCH_SIZE} contexts each, at a rate that falls from "
        f"{FIRST_RATE} to 0. On a sample of the training text the loss goes from "
        f"{losses['training'][0]:z.2f}, a blind guess, to {losses['training'][-1]:z.2f}. "
        "On a sample of the held-out text, which no step used, it ends at "
        f"{losses['held out'][-1]:z.2f}."
    )
    console.print(heading("The network learns", caption))
    series = {name: (list(history), values) for name, values in losses.items()}
    console.print(curves(series, "steps", "loss in nats"))


def draw_sample(console: Console, text: str, settings: str) -> None:
    caption = (
        f"It starts from {CONTEXT_LENGTH} held-out symbols, and only ever sees the last "
        f"{CONTEXT_LENGTH}. The loop of lesson 12 chooses each symbol, with {settings}."
    )
    if UNKNOWN in text:
        caption += f" {escaped(UNKNOWN)} stands for any symbol that is rare or new."
    console.print(heading("What the network writes", caption))
    console.print(passage(text))
