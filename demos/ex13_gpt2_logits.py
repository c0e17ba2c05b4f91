"""What the real GPT-2 expects after a prompt."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from model_text import show_tokens
from model_weights import Array
from models import check_prompt, load_gpt2
from pictures import bars, escaped, heading, note, on_page
from rich.console import Console

from grader.learner.demos import Function

CORPORA = Path(__file__).parents[1] / "corpora"
EXAMPLE = "The capital of France is"
ON_PAGE = (
    "GPT-2 is too large for a browser, so your code ran on recorded logits. To run the model "
    'itself on any prompt, download your work, and use "grade demo 13" on your computer.'
)

Reading = tuple[list[int], Array, list[str]]  # the ids, the last row of logits, the vocabulary


def demo(
    console: Console,
    borrow: Callable[[str], Function],
    next_token_distribution: Function,
    top_tokens: Function,
    prompt: str = EXAMPLE,
    model: Path | None = None,
) -> None:
    check_prompt(prompt, EXAMPLE)
    recorded = None if model else recording(prompt)
    ids, row, vocabulary = recorded or computed(prompt, borrow("gpt2_forward"), model)
    row = row.astype(np.float64)
    tokens, probabilities = zip(*top_tokens(row, vocabulary, 5))
    likely = np.count_nonzero(next_token_distribution(row[np.newaxis]) >= 0.001)

    show_tokens(console, ids, vocabulary)
    console.print(heading("What GPT-2 expects next", f"Prompt: {escaped(prompt)}"))
    console.print(bars(tokens, probabilities))
    console.print(
        f"\nThese five hold {sum(probabilities):.1%} of the probability, and the other "
        f"{len(vocabulary) - 5:,} tokens share the rest. Tokens with at least one chance in a "
        f"thousand: {likely}."
    )
    if on_page(console):
        console.print(note(ON_PAGE))
    elif recorded:
        console.print("These logits were recorded. A --prompt of your own runs the model itself.")
    if prompt.endswith(" "):
        console.print("A space belongs to the token after it: try without the one at the end.")


def recording(prompt: str) -> Reading | None:
    """None, unless this is a prompt that ships with the kit."""
    with np.load(CORPORA / "gpt2_logits.npz") as recordings:
        prompts = recordings["prompts"].tolist()
        if prompt not in prompts:
            return None
        row = recordings["last_rows"][prompts.index(prompt)]
        ids = json.loads(str(recordings["prompt_ids"][prompts.index(prompt)]))
    return ids, row, json.loads((CORPORA / "gpt2_tokens.json").read_bytes())


def computed(prompt: str, gpt2_forward: Function, folder: Path | None) -> Reading:
    gpt2 = load_gpt2(folder)
    ids = gpt2.encode(prompt)
    return ids, gpt2_forward(ids, gpt2.weights)[-1], gpt2.vocabulary
