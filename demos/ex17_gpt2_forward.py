"""The real GPT-2 writes, a token at a time, through the key-value cache."""

import time
from pathlib import Path

import numpy as np
from model_text import Stream, show_tokens
from model_weights import Array
from models import check_prompt, load_gpt2
from pictures import heading, heat_map
from rich.console import Console
from sampling import Sampling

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
    generate: Function,
    prompt: str = EXAMPLE,
    tokens: int = 40,
    temperature: float | None = None,
    top_p: float | None = None,
    seed: int | None = None,
    model: Path | None = None,
) -> None:
    check_prompt(prompt, EXAMPLE)
    gpt2 = load_gpt2(model, many_passes=True)
    ids = gpt2.encode(prompt)
    prompt_length = len(ids)
    gpt2.require_room(prompt_length, tokens)
    show_tokens(console, ids, gpt2.vocabulary)

    sampling = Sampling(temperature, top_p, seed)
    console.print(heading("GPT-2 writes", sampling.described(console)))
    stream = Stream(console, gpt2.decode, prompt)
    cache, unseen = empty_cache(gpt2.weights), ids
    started = time.perf_counter()

    def last_row(_: list[int]) -> Array:
        return np.array(logits[-1:], np.float64)

    for u in sampling.draws(tokens):
        logits, cache = gpt2_step(unseen, gpt2.weights, cache)
        unseen = [int(generate(last_row, ids[-1:], [u], 1, **sampling.settings)[-1])]
        ids = ids + unseen
        stream.show(ids[prompt_length:])
        if gpt2.vocabulary[ids[-1]] == END:
            break
    stream.finish()
    written = len(ids) - prompt_length
    console.print(
        f"\nNew tokens: {written:,}, at {written / (time.perf_counter() - started):.1f} a "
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
