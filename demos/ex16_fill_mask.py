"""What the real BERT puts in a gap, and where its attention goes."""

from pathlib import Path

import numpy as np
from models import MASK, check_prompt, load_bert
from pictures import bars, escaped, heading, heat_map, visible
from rich.console import Console

from grader.errors import BadInput
from grader.learner.demos import Function

EXAMPLE = f"the cat sat on the {MASK} ."
SHOWN = 12  # tokens in the attention picture


def demo(
    console: Console,
    bert_logits: Function,
    embed_tokens: Function,
    layer_norm: Function,
    linear: Function,
    attention_weights: Function,
    top_tokens: Function,
    prompt: str = EXAMPLE,
    model: Path | None = None,
) -> None:
    check_prompt(prompt, EXAMPLE)
    if prompt.count(MASK) != 1:
        raise BadInput(f'The prompt needs exactly one {MASK}, as in --prompt "{EXAMPLE}"')
    bert = load_bert(model)
    ids = bert.encode(f"[CLS] {prompt} [SEP]")
    tokens = [bert.vocabulary[id] for id in ids]
    gap = tokens.index(MASK)

    row = bert_logits(ids, bert.weights)[gap].astype(np.float64)
    best, probabilities = zip(*top_tokens(row, bert.vocabulary, 5))
    console.print(heading("What BERT puts in the gap", f"Prompt: {escaped(prompt)}"))
    console.print(bars(best, probabilities))
    console.print(f"\nThese five hold {sum(probabilities):.1%} of the probability.")

    embedded = embed_tokens(ids, bert.weights) + bert.weights["segment_embedding"]
    x = layer_norm(embedded, bert.weights["embedding_norm"], 1e-12)
    attention = bert.weights["blocks"][0]["attention"]
    queries, keys = (linear(x, attention[part]) for part in ("query", "key"))
    weights = attention_weights(queries, keys, bert.weights["heads"])

    start = max(min(gap - SHOWN // 2, len(ids) - SHOWN), 0)
    near = slice(start, start + SHOWN)
    cropped = f" Only the {SHOWN} tokens around the gap are drawn." if len(ids) > SHOWN else ""
    for number, head in enumerate(weights[:2], 1):
        caption = (
            f"Each row shows where that token looks. The gap gives {head[gap, :gap].sum():.0%} to "
            f"the tokens before it and {head[gap, gap + 1 :].sum():.0%} to those after it, and "
            f'looks most at "{visible(tokens[head[gap].argmax()])}".{cropped}'
        )
        console.print(heading(f"Attention in the first block, head {number}", caption))
        console.print(heat_map(head[near, near], tokens[near], tokens[near]))
