"""The real GPT-2 writes, a token at a time, through the key-value cache."""

import re
import time
from pathlib import Path

from models import check_prompt, load_gpt2
from pictures import escaped, heading, heat_map
from rich.cells import cell_len, chop_cells
from rich.console import Console

from grader.errors import BadInput
from grader.learner.demos import Function

EXAMPLE = "The capital of France is"
END = "<|endoftext|>"
SHOWN = 7  # tokens in the attention picture


def demo(
    console: Console,
    gpt2_step: Function,
    empty_cache: Function,
    causal_mask: Function,
    embed_tokens: Function,
    layer_norm: Function,
    linear: Function,
    attention_weights: Function,
    append_greedy: Function,
    prompt: str = EXAMPLE,
    tokens: int = 40,
    model: Path | None = None,
) -> None:
    check_prompt(prompt, EXAMPLE)
    gpt2 = load_gpt2(model, many_passes=True)
    ids = gpt2.encode(prompt)
    prompt_length = len(ids)
    if prompt_length + tokens > gpt2.positions:
        raise BadInput(
            f"GPT-2 has {gpt2.positions:,} positions, too few for a prompt of {prompt_length:,} "
            f"and {tokens:,} new tokens. Shorten the prompt, or ask for fewer with --tokens."
        )

    console.print(heading("GPT-2 writes", "After the prompt, it takes its first choice each time."))
    column = write(console, prompt, 0, "bold")
    printed = len(ids)
    cache, unseen = empty_cache(gpt2.weights), ids
    started = time.perf_counter()
    for _ in range(tokens):
        logits, cache = gpt2_step(unseen, gpt2.weights, cache)
        unseen = append_greedy(logits, unseen)[-1:]
        ids = ids + unseen
        text = gpt2.tokenizer.decode(ids[printed:], skip_special_tokens=False)
        if not text.endswith("\N{REPLACEMENT CHARACTER}"):  # else a character lacks some bytes yet
            column, printed = write(console, text, column, "cyan"), len(ids)
        if gpt2.vocabulary[ids[-1]] == END:
            break
    written = len(ids) - prompt_length
    console.print(
        f"\n\nNew tokens: {written:,}, at {written / (time.perf_counter() - started):.1f} a "
        f"second. Rows through each block: {len(ids) - 1:,} with the cache, where it would be "
        f"{sum(range(prompt_length, len(ids))):,} without."
    )

    first, block = ids[:SHOWN], gpt2.weights["blocks"][0]
    x = layer_norm(embed_tokens(first, gpt2.weights), block["attention_norm"], 1e-5)
    queries, keys = (linear(x, block["attention"][part]) for part in ("query", "key"))
    weights = attention_weights(queries, keys, gpt2.weights["heads"], causal_mask(len(first)))
    labels = [gpt2.vocabulary[id] for id in first]
    caption = (
        f"Each row shows where one of the first {len(first)} tokens looks. None looks ahead, so a "
        "new token changes no earlier row: that is why the cache works."
    )
    console.print(heading("Attention in the first block, averaged over its heads", caption))
    console.print(heat_map(weights.mean(axis=0), labels, labels))


def write(console: Console, text: str, column: int, style: str) -> int:
    """Go on writing at a column, starting a new line where a word would not fit."""
    for word in re.findall(r"\n| ?[^ \n]+| ", text):
        if word == "\n":
            console.print()
            column = 0
            continue
        for piece in chop_cells(escaped(word), console.width):
            if column + cell_len(piece) > console.width:
                console.print()
                piece, column = piece.lstrip(" "), 0
            console.print(piece, style=style, end="", soft_wrap=True)
            column += cell_len(piece)
    return column
