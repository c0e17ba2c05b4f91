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
    flat = x.ravel()
    out = np.zeros(len(flat))
    for i in range(len(flat)):
        up, down = flat.copy(), flat.copy()
        up[i] += h
        down[i] -= h
        out[i] = (f(up.reshape(x.shape)) - f(down.reshape(x.shape))) / (2 * h)
    return out.reshape(x.shape)


def unbroadcast(d_out: Array, shape: tuple[int, ...]) -> Array:
    while d_out.ndim > len(shape):
        d_out = d_out.sum(axis=0)
    for axis, n in enumerate(shape):
        if n == 1:
            d_out = d_out.sum(axis=axis, keepdims=True)
    return d_out


def multiply_backward(a: Array, b: Array, d_out: Array) -> tuple[Array, Array]:
    return unbroadcast(d_out * b, a.shape), unbroadcast(d_out * a, b.shape)


def matmul_backward(a: Array, b: Array, d_out: Array) -> tuple[Array, Array]:
    return unbroadcast(d_out @ b.swapaxes(-1, -2), a.shape), unbroadcast(a.swapaxes(-1, -2) @ d_out, b.shape)


def norm_backward(y: Array, r: Array, d_y: Array) -> Array:
    return (d_y - y * (d_y * y).mean(axis=-1, keepdims=True)) / r


def softmax_backward(p: Array, d_p: Array) -> Array:
    return p * (d_p - (d_p * p).sum(axis=-1, keepdims=True))


def attention_backward(
    q: Array, k: Array, v: Array, p: Array, d_out: Array
) -> tuple[Array, Array, Array]:
    d_p, d_v = matmul_backward(p, v, d_out)
    d_s = softmax_backward(p, d_p) / math.sqrt(q.shape[-1])
    d_q, d_kt = matmul_backward(q, k.swapaxes(-1, -2), d_s)
    return d_q, d_kt.swapaxes(-1, -2), d_v


def backward_pass(tape: Tape) -> dict[int, Array]:
    g = [np.zeros_like(e["value"]) for e in tape]
    g[-1] = g[-1] + 1
    for place in reversed(range(len(tape))):
        for i, d in zip(tape[place]["inputs"], apply_rule(tape[place], g[place])):
            g[i] = g[i] + d
    return {i: g[i] for i, e in enumerate(tape) if e["operation"] == "leaf"}
