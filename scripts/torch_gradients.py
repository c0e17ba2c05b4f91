"""Lessons 19 and 20 beside PyTorch, for compare_libraries.py: each rule, the GPT, and Adam."""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from grader.kit.live import KitModules

MODULES = KitModules(Path(__file__).resolve().parents[1])
autograd = MODULES.solution("ex19_autograd")
training = MODULES.solution("ex20_train_gpt")
F = torch.nn.functional

Comparison = tuple[str, ArrayLike, ArrayLike]


def norm(x: Any) -> Any:
    return F.rms_norm(x, x.shape[-1:], eps=1e-5)


def rule_comparisons(rng: Random) -> Iterator[Comparison]:
    draws = np.random.default_rng(rng.getrandbits(32))
    i, j, k = (rng.randint(1, 5) for _ in range(3))
    stack = [rng.randint(1, 3) for _ in range(rng.randint(0, 3))]
    bias = np.where(np.tri(i, j), draws.normal(size=(i, j)), -np.inf)
    targets = rng.choices(range(j), k=i)

    def shrunk(shape: list[int]) -> list[int]:
        """A shape that broadcasts to this one."""
        return [rng.choice([1, n, n]) for n in shape[rng.randint(0, len(shape)) :]]

    def attention(*inputs: Any) -> Any:
        return F.scaled_dot_product_attention(*inputs, attn_mask=torch.tensor(bias))

    full = [*stack, i, j]
    rules: list[tuple[str, list[list[int]], Any, Callable[..., Any]]] = [
        ("add", [shrunk(full), shrunk(full)], None, torch.add),
        ("multiply", [shrunk(full), shrunk(full)], None, torch.mul),
        ("matmul", [[*shrunk(stack), i, j], [*shrunk(stack), j, k]], None, torch.matmul),
        ("reshape", [full], (j, -1), lambda x: x.reshape(j, -1)),
        ("swapaxes", [full], (0, -1), lambda x: x.swapaxes(0, -1)),
        ("squared_relu", [full], None, lambda x: x.relu() ** 2),
        ("norm", [full], None, norm),
        ("softmax", [full], None, lambda x: x.softmax(-1)),
        ("attention", [[*stack, i, k], [*stack, j, k], [*stack, j, 2]], bias, attention),
        ("cross_entropy", [[i, j]], targets, lambda x: F.cross_entropy(x, torch.tensor(targets))),
    ]
    for name, shapes, setting, theirs in rules:
        tape: list[Any] = []
        places = [autograd.leaf(tape, draws.normal(size=shape)) for shape in shapes]
        tensors = [torch.tensor(tape[place]["value"], requires_grad=True) for place in places]
        out = autograd.record(tape, name, *places, setting=setting)
        mix = draws.normal(size=tape[out]["value"].shape)
        autograd.record(tape, "multiply", out, autograd.leaf(tape, mix))
        (theirs(*tensors) * torch.tensor(mix)).sum().backward()
        gradients = autograd.backward_pass(tape)
        for place, tensor in zip(places, tensors):
            assert gradients[place].shape == tensor.shape, name
            yield f"rule: {name}", gradients[place], np.asarray(tensor.grad)


def torch_loss(weights: dict[str, Any], blocks: int, inputs: Any, targets: Any) -> Any:
    """Lesson 20's GPT, from PyTorch's own layers."""
    inputs, targets = torch.tensor(inputs), torch.tensor(targets)
    length = inputs.shape[1]
    x = sum(
        F.pad(table[inputs], (0, 0, back, 0))[:, :length]
        for back, table in enumerate(weights["embedding"].chunk(3))
    )
    ahead = (torch.arange(length) - torch.arange(length)[:, None]).double()
    bias = torch.stack([ahead, ahead / 4]).masked_fill(ahead > 0, -torch.inf)
    for n in range(blocks):
        q, k, v = (
            (norm(x) @ weights[f"{name}{n}"]).unflatten(-1, (2, -1)).transpose(1, 2)
            for name in ("query", "key", "value")
        )
        mixed = F.scaled_dot_product_attention(q, k, v, attn_mask=bias)
        x = x + mixed.transpose(1, 2).flatten(2) @ weights[f"mix{n}"]
        x = x + (norm(x) @ weights[f"up{n}"]).relu() ** 2 @ weights[f"down{n}"]
    return F.cross_entropy((norm(x) @ weights["logits"]).flatten(0, 1), targets.flatten())


def gpt_comparisons(rng: Random) -> Iterator[Comparison]:
    draws = np.random.default_rng(rng.getrandbits(32))
    vocab_size, blocks, length = rng.randint(2, 9), rng.randint(1, 3), rng.randint(1, 8)
    shaped = training.random_gpt(vocab_size, 2 * rng.randint(2, 6), blocks, 0)
    weights = {name: draws.normal(scale=0.4, size=w.shape) for name, w in shaped.items()}
    tensors = {name: torch.tensor(w, requires_grad=True) for name, w in weights.items()}
    ids = draws.integers(vocab_size, size=40)
    batch = training.cut_batch(ids, rng.choices(range(30), k=rng.randint(1, 4)), length)

    loss, gradients = training.gpt_gradients(weights, *batch)
    their_loss = torch_loss(tensors, blocks, *batch)
    their_loss.backward()
    yield "GPT: loss", loss, their_loss.item()
    for name, tensor in tensors.items():
        yield "GPT: gradients", gradients[name], np.asarray(tensor.grad)


def adam_comparisons(rng: Random) -> Iterator[Comparison]:
    draws = np.random.default_rng(rng.getrandbits(32))
    w, m, v, rate = draws.normal(size=6), np.zeros(6), np.zeros(6), rng.uniform(0.001, 0.1)
    tensor = torch.tensor(w, requires_grad=True)
    optimizer = torch.optim.Adam([tensor], rate, betas=(0.9, 0.99))
    for step in range(1, 11):
        g = draws.normal(size=6) * np.logspace(-9, 1, 6)
        w, m, v = training.adam_step(w, g, m, v, step, rate)
        tensor.grad = torch.tensor(g)
        optimizer.step()
    yield "Adam: ten steps", w, tensor.detach().numpy()
