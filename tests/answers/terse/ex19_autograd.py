import math
from collections.abc import Callable
from typing import Any

import numpy as np
from ex10_softmax import softmax
from ex15_neural_lm import batch_loss, loss_backward
from numpy.typing import NDArray

Array = NDArray[np.float64]  # finite floats, with no empty axis; shape () is one number
Record = dict[str, Any]  # "operation", "inputs", "saved" and "value"
Tape = list[Record]


def cubic(weights: Array) -> Callable[[Array], float]:
    return lambda x: float(np.sum(weights * x) ** 3)


def leaf(tape: Tape, value: Array) -> int:
    tape.append({"operation": "leaf", "inputs": [], "saved": [], "value": value})
    return len(tape) - 1


def record(tape: Tape, operation: str, *inputs: int, setting: Any = None) -> int:
    saved = [tape[place]["value"] for place in inputs]
    call: list[Any] = [operation, *saved]
    match call:
        case "add", a, b:
            value = a + b
        case "multiply", a, b:
            value = a * b
        case "matmul", a, b:
            value = a @ b
        case "reshape", x:
            value = x.reshape(setting)
        case "swapaxes", x:
            value, saved = x.swapaxes(*setting), [setting]
        case "squared_relu", x:
            positive = x * (x > 0)
            value, saved = positive * positive, [positive]
        case "norm", x:
            r = np.sqrt(np.vecdot(x, x)[..., None] / x.shape[-1] + 1e-5)
            value = x / r
            saved = [value, r]
        case "softmax", z:
            value = np.asarray(softmax(z))
            saved = [value]
        case "attention", q, k, v:
            p = np.asarray(softmax(q @ k.swapaxes(-1, -2) / math.sqrt(q.shape[-1]) + setting))
            value, saved = p @ v, [q, k, v, p]
        case "cross_entropy", logits:
            value, saved = np.array(batch_loss(logits, setting), logits.dtype), [logits, setting]
        case _:
            raise ValueError(f"There is no operation {operation!r} with {len(inputs)} inputs.")
    tape.append({"operation": operation, "inputs": [*inputs], "saved": saved, "value": value})
    return len(tape) - 1


def apply_rule(entry: Record, d_out: Array) -> list[Array]:
    d_out = np.asarray(d_out, entry["value"].dtype)
    gradients: Any
    match entry["operation"], *entry["saved"]:
        case ("leaf",):
            gradients = []
        case "add", a, b:
            gradients = [unbroadcast(d_out, a.shape), unbroadcast(d_out, b.shape)]
        case "multiply", a, b:
            gradients = multiply_backward(a, b, d_out)
        case "matmul", a, b:
            gradients = matmul_backward(a, b, d_out)
        case "reshape", x:
            gradients = [d_out.reshape(x.shape)]
        case "swapaxes", axes:
            gradients = [d_out.swapaxes(*axes)]
        case "squared_relu", positive:
            gradients = [2 * positive * d_out]
        case "norm", y, r:
            gradients = [norm_backward(y, r, d_out)]
        case "softmax", p:
            gradients = [softmax_backward(p, d_out)]
        case "attention", q, k, v, p:
            gradients = attention_backward(q, k, v, p, d_out)
        case "cross_entropy", logits, targets:
            gradients = [d_out * loss_backward(logits, targets)]
        case _:
            raise ValueError(f"There is no rule for {entry['operation']!r}.")
    return [np.asarray(gradient, d_out.dtype) for gradient in gradients]


def numerical_gradient(f: Callable[[Array], float], x: Array, h: float) -> Array:
    def at(i, d):
        y = np.array(x, np.float64, order="C")
        y.flat[i] += d
        return f(y)

    return np.fromiter((at(i, h) - at(i, -h) for i in range(x.size)), np.float64).reshape(x.shape) * (0.5 / h)


def unbroadcast(d_out: Array, shape: tuple[int, ...]) -> Array:
    n = np.ndim(d_out)
    keep = [i for i, s in enumerate(shape, n - len(shape)) if s != 1]
    return np.array(np.einsum(d_out, [*range(n)], keep)).reshape(shape)


def multiply_backward(a: Array, b: Array, d_out: Array) -> tuple[Array, Array]:
    return tuple(unbroadcast(np.einsum("...,...->...", d_out, v), np.shape(u)) for u, v in ((a, b), (b, a)))


def matmul_backward(a: Array, b: Array, d_out: Array) -> tuple[Array, Array]:
    return unbroadcast((b @ d_out.mT).mT, a.shape), unbroadcast((d_out.mT @ a).mT, b.shape)


def norm_backward(y: Array, r: Array, d_y: Array) -> Array:
    g = d_y / r
    return g - np.einsum("...,...i->...i", np.einsum("...j,...j->...", g, y), y / y.shape[-1])


def softmax_backward(p: Array, d_p: Array) -> Array:
    g = p * d_p
    return g - p * np.einsum("...j->...", g)[..., None]


def attention_backward(
    q: Array, k: Array, v: Array, p: Array, d_out: Array
) -> tuple[Array, Array, Array]:
    s = p * (d_out @ v.mT - np.vecdot(d_out, p @ v)[..., None])
    c = q.shape[-1] ** -0.5
    return s @ (k * c), s.mT @ (q * c), (d_out.mT @ p).mT


def backward_pass(tape: Tape) -> dict[int, Array]:
    import heapq

    out = {i: np.zeros_like(e["value"]) for i, e in enumerate(tape) if e["operation"] == "leaf"}
    todo, h = {len(tape) - 1: np.ones_like(tape[-1]["value"])}, [1 - len(tape)]
    while h:
        g = todo.pop(i := -heapq.heappop(h))
        if i in out:
            out[i] += g
        for j, d in zip(tape[i]["inputs"], apply_rule(tape[i], g)):
            if j not in todo:
                heapq.heappush(h, -j)
            todo[j] = todo.get(j, 0) + d
    return out
