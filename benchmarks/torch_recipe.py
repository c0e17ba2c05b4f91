"""The other side of training.py: the settings that nanoGPT gives for a CPU, in PyTorch.

    python benchmarks/torch_recipe.py CORPUS STEPS

A GPT-2 by character, without biases or dropout. AdamW warms up and then follows a cosine. Every
250 steps both losses are estimated on 20 batches. Unlike nanoGPT it saves no checkpoints, and it
ends by scoring the whole last tenth, as the demo does.
"""

import math
import sys
from pathlib import Path
from typing import Any

import torch

BLOCKS, HEADS, WIDTH, LENGTH, BATCH = 4, 4, 128, 64, 12
PEAK, FLOOR, WARMUP, STEPS = 1e-3, 1e-4, 100, 2000
ESTIMATE_EVERY, ESTIMATE_BATCHES = 250, 20
F = torch.nn.functional
Tensor = Any
Weights = dict[str, Tensor]


def random_gpt(vocab_size: int) -> Weights:
    weights = {
        "tokens": 0.02 * torch.randn(vocab_size, WIDTH),
        "positions": 0.02 * torch.randn(LENGTH, WIDTH),
        "last_norm": torch.ones(WIDTH),
    }
    residual = 0.02 / math.sqrt(2 * BLOCKS)
    for n in range(BLOCKS):
        weights |= {
            f"attention_norm{n}": torch.ones(WIDTH),
            f"qkv{n}": 0.02 * torch.randn(3 * WIDTH, WIDTH),
            f"mix{n}": residual * torch.randn(WIDTH, WIDTH),
            f"mlp_norm{n}": torch.ones(WIDTH),
            f"up{n}": 0.02 * torch.randn(4 * WIDTH, WIDTH),
            f"down{n}": residual * torch.randn(WIDTH, 4 * WIDTH),
        }
    return {name: tensor.requires_grad_() for name, tensor in weights.items()}


def loss_of(weights: Weights, windows: Tensor) -> Tensor:
    """Each row of `windows` holds the inputs, and then the last target."""

    def layer(x: Tensor, norm: str, matrix: str) -> Tensor:
        return F.linear(F.layer_norm(x, [WIDTH], weights[norm]), weights[matrix])

    inputs, targets = windows[:, :-1], windows[:, 1:]
    x = F.embedding(inputs, weights["tokens"]) + weights["positions"][: inputs.shape[1]]
    for n in range(BLOCKS):
        parts = layer(x, f"attention_norm{n}", f"qkv{n}").split(WIDTH, dim=-1)
        q, k, v = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in parts)
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + F.linear(mixed.transpose(1, 2).flatten(2), weights[f"mix{n}"])
        x = x + F.linear(F.gelu(layer(x, f"mlp_norm{n}", f"up{n}")), weights[f"down{n}"])
    return F.cross_entropy(layer(x, "last_norm", "tokens").flatten(0, 1), targets.flatten())


def random_batch(ids: Tensor) -> Tensor:
    return ids[torch.randint(len(ids) - LENGTH, (BATCH, 1)) + torch.arange(LENGTH + 1)]


def estimate(weights: Weights, ids: Tensor) -> float:
    with torch.no_grad():
        losses = [float(loss_of(weights, random_batch(ids))) for _ in range(ESTIMATE_BATCHES)]
    return sum(losses) / len(losses)


def whole_loss(weights: Weights, ids: Tensor) -> float:
    whole = (len(ids) - 1) // LENGTH * LENGTH
    batches = [*ids.unfold(0, LENGTH + 1, LENGTH).split(BATCH), ids[None, whole:]]
    with torch.no_grad():
        sums = [float(loss_of(weights, x)) * x[:, 1:].numel() for x in batches if x.shape[1] > 1]
    return float(sum(sums)) / (len(ids) - 1)


def rate_at(step: int) -> float:
    if step < WARMUP:
        return PEAK * (step + 1) / (WARMUP + 1)
    return FLOOR + (PEAK - FLOOR) * (1 + math.cos(math.pi * (step - WARMUP) / (STEPS - WARMUP))) / 2


def main(corpus: str, steps: int) -> None:
    text = Path(corpus).read_text(encoding="utf-8-sig").rstrip("\n")
    id_of = {symbol: id for id, symbol in enumerate(sorted(set(text)))}
    ids, cut = torch.tensor([id_of[symbol] for symbol in text]), len(text) * 9 // 10
    training, held_out = ids[:cut], ids[cut:]
    if len(held_out) <= LENGTH:
        sys.exit(f"The last tenth of the corpus must be longer than {LENGTH} characters.")

    torch.manual_seed(0)
    weights = random_gpt(len(id_of))
    groups = [
        {"params": [w for w in weights.values() if w.dim() == axes], "weight_decay": decay}
        for axes, decay in [(2, 0.1), (1, 0.0)]
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99))
    for step in range(steps):
        if step % ESTIMATE_EVERY == 0:
            print(step, estimate(weights, training), estimate(weights, held_out))
        for group in optimizer.param_groups:
            group["lr"] = rate_at(step)
        optimizer.zero_grad()
        loss_of(weights, random_batch(training)).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
    print(f"held-out loss {whole_loss(weights, held_out):.4f}")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
