"""Lesson 19: Automatic differentiation

In lesson 15 you wrote the way back through one network, line by line. Add a
layer and you must write it again, and a GPT has dozens of layers. Nobody works
like that. People write only the way forward, and a program finds the slopes.
That is automatic differentiation, or autograd, the heart of PyTorch. You will
write one here, and in lesson 20 it will train a GPT.

As before, d_x is the gradient of an array x: it has the shape of x, and holds
the slope of the loss for each entry.

A check to trust
----------------

A wrong gradient raises no error. The model just learns badly. So begin with a
slow method that is hard to get wrong. Nudge one entry up and down by a small
h, hold the others still, and see how far the result moves:

    d(f) / d(x) = (f(x + h) - f(x - h)) / (2 * h)      (1)

This is a central finite difference. It is an estimate: for x ** 3 at x = 2,
with h = 0.1, it gives 12.01 where the slope is 12. It runs f twice for each
entry, which is hopeless for training, but just right for a gradient check of
each rule below on a small array.

The tape
--------

Any model is a chain of small operations. As each one runs, the provided
function `record` appends a note of it to a list, called the tape. A record's
place is its index in that list. Here is loss = x * y + x, for x = 3 and y = 4:

    place   operation   inputs   saved   value
    0       leaf                         3       x
    1       leaf                         4       y
    2       multiply    0, 1     3, 4    12      x * y
    3       add         2, 0     12, 3   15      the loss

A leaf is an array that came from outside, such as a model's weights. Every
other record names the places of its inputs, and saves what the way back will
need. Drawn with arrows, the tape is a computation graph:

    +---+      +----------+      +-----+
    | y |----->| multiply |----->| add |-----> loss
    +---+      +----------+      +-----+
                    ^               ^
    +---+           |               |
    | x |-----------+---------------+
    +---+
    Figure: x reaches the loss by two routes, and y by one.

Each operation has a rule, which turns the gradient of its output, d_out, into
a gradient for each input. A sum hands d_out to both of its inputs. A product
hands each input d_out times the other input.

The backward pass starts at the last record, whose slope with respect to itself
is 1, and applies the rules from last to first. Here `add` hands 1 to place 2
and 1 to x. Then `multiply` hands 1 * 4 to x and 1 * 3 to y.

Predict: x was handed 1, and then 4. What is its gradient?

Answer: 5. The loss is x * (y + 1), so it rises by 5 for each unit of x. Where
a value is used more than once, the gradients of its uses add up.

The order matters. A value can only be used after it was made, so when you come
to its record from the end, all its uses have reported. This is reverse mode:
one pass back gives the slopes of one loss for any number of weights.

Broadcasting
------------

Add a bias of shape (3,) to an array of shape (2, 3), and numpy uses the bias
once for each row. That is broadcasting. The two shapes are lined up at their
right ends. An axis that is missing, or has length 1, is stretched to fit:

    a          (4, 1, 3)
    b             (2, 1)
    a + b      (4, 2, 3)

Predict: If d_out is all ones, in shape (4, 2, 3), what is d_b?

Answer: It has the shape of b, (2, 1), and both entries are 12. Each entry of b
was used 4 * 3 times, and uses add up. What is stretched on the way forward is
summed on the way back.

Products
--------

For the matrix product out = a @ b, lesson 15 found the rule entry by entry. In
short, with T for the transpose:

    d_a = d_out @ b.T      (2)

    d_b = a.T @ d_out      (3)

With more than two axes, `@` takes the last two as a matrix and all before them
as a stack of such matrices, and it broadcasts the stacks. The rule holds for
each matrix of the stack. Take care: `a.T` reverses all the axes, whereas
`a.swapaxes(-1, -2)` transposes each matrix.

A norm
------

Our GPT uses a simpler relative of lesson 16's layer norm, called RMSNorm. It
divides each row of n numbers by its root mean square, r, so that only the
row's direction is left. A tiny epsilon keeps r above 0.

    r = sqrt(mean(x[j] ** 2 for j in range(n)) + epsilon)      (4)

    y[i] = x[i] / r      (5)

Now x[i] acts by two routes. It moves y[i] directly, at the rate 1 / r. It also
moves r, at the rate y[i] / n, and r moves every y[j], at the rate -y[j] / r.
Multiply along each route, and add the routes up:

    d_x[i] = (d_y[i] - y[i] * mean(d_y[j] * y[j] for j in range(n))) / r  (6)

Softmax
-------

This time the last step is yours. If p is the softmax of a row z, then raising
z[i] raises p[i] and lowers all the others:

    d(p[j]) / d(z[i]) = p[j] * ((1 if i == j else 0) - p[i])      (7)

So z[i] reaches the loss through every p[j]:

    d_z[i] = sum(d_p[j] * (d(p[j]) / d(z[i])) for j in range(n))      (8)

Put (7) into (8) and simplify. You will find one sum that is the same for the
whole row, so you never need the n * n rates of (7), known as the Jacobian.

Attention
---------

Attention needs no new calculus. For one head, with queries q, keys k and
values v, and c numbers in each query, lesson 16 computed:

    scores = q @ k.T / sqrt(c) + bias      (9)

    out = softmax(scores) @ v      (10)

The bias is fixed, not learned. It is -inf wherever a query may not look, which
makes it a mask. Go back through (10) and (9) with the rules that you have: a
product, a softmax, a division by a constant, and another product.

Summary
-------

- Autograd records a computation graph on a tape, and each operation has a rule
  for the way back. The field calls such a rule a vector-Jacobian product.
- Reverse mode finds all the gradients in one backward pass, at the price of
  keeping what the forward pass saved.
- Gradients accumulate: they add up over all uses, broadcasting included.
- A gradient check by finite differences catches a wrong rule.

Read next
---------

- Rumelhart, Hinton and Williams, 1986, "Learning representations by
  back-propagating errors". Four pages that made the backward pass famous.
- Baydin, Pearlmutter, Radul and Siskind, 2018, "Automatic Differentiation in
  Machine Learning: a Survey". Forward mode, reverse mode and their history.

Questions to think about:

1. A model has 100,000 weights. How often must it run to get one gradient by
   finite differences? And with a tape?
2. Why does training need so much more memory than running a model?
3. What does `softmax_backward` return if all entries of a row of d_p are
   equal? Why must that be so?
"""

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
    """Return a function to try `numerical_gradient` on. This one is written for you.

    >>> cubic(np.array([1.0, 2.0]))(np.array([4.0, -1.0]))  # (4 - 2) ** 3
    8.0
    """
    return lambda x: float(np.sum(weights * x) ** 3)


def leaf(tape: Tape, value: Array) -> int:
    """Put an array on the tape, and return its place. This one is written for you."""
    tape.append({"operation": "leaf", "inputs": [], "saved": [], "value": value})
    return len(tape) - 1


def record(tape: Tape, operation: str, *inputs: int, setting: Any = None) -> int:
    """Run an operation, note it on the tape, and return its place. This one is written for you.

    `inputs` are places. `setting` is whatever else the operation needs, and
    gets no gradient: a shape, two axes, attention's bias, or a list of targets.

    >>> tape = []
    >>> x, y = leaf(tape, np.array([3.0])), leaf(tape, np.array([4.0]))
    >>> record(tape, "multiply", x, y)
    2
    >>> tape[2]["inputs"], tape[2]["value"].tolist()
    ([0, 1], [12.0])
    """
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
    """Return a gradient for each of a record's inputs, in order. This one is written for you.

    `d_out` is the gradient of the record's value. Most rules are your own, from
    below. A leaf has no inputs, so it gives an empty list.
    """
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
    """Return the estimate (1) of the slope of `f` at `x`, for each entry of `x`.

    `f` takes an array in the shape of `x`, and returns a number. `x` has one or
    more axes, and the result has its shape. Use `h`, which is above 0, just as
    it is given. When you return, `x` must be exactly what it was.

    >>> f = cubic(np.array([1.0, 2.0]))  # the true slopes are 12 and 24
    >>> numerical_gradient(f, np.array([4.0, -1.0]), 0.1).round(3).tolist()
    [12.01, 24.08]
    """
    flat = x.ravel()
    out = np.zeros(len(flat))
    for i in range(len(flat)):
        up, down = flat.copy(), flat.copy()
        up[i] += h
        down[i] -= h
        out[i] = (f(up.reshape(x.shape)) - f(down.reshape(x.shape))) / (2 * h)
    return out.reshape(x.shape)


def unbroadcast(d_out: Array, shape: tuple[int, ...]) -> Array:
    """Return the gradient of an array of this `shape` that was broadcast.

    `d_out` is the gradient of the stretched array, so `shape` is one that
    broadcasts to `d_out.shape`. It may be that very shape, or (), which is a
    single number. The result has exactly `shape`. Here and in every exercise
    below, leave the arguments unchanged.

    >>> d_out = np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
    >>> unbroadcast(d_out, (3,)).tolist()
    [5.0, 7.0, 9.0]
    >>> unbroadcast(d_out, (2, 1)).tolist()
    [[6.0], [15.0]]
    """
    while d_out.ndim > len(shape):
        d_out = d_out.sum(axis=0)
    for axis, n in enumerate(shape):
        if n == 1:
            d_out = d_out.sum(axis=axis, keepdims=True)
    return d_out


def multiply_backward(a: Array, b: Array, d_out: Array) -> tuple[Array, Array]:
    """Return d_a and d_b for out = a * b, in the shapes of `a` and `b`.

    Either array, or both, may have been broadcast. `d_out` has the shape of
    a * b. Here and below, finite differences are not exact enough.

    >>> a, b = np.array([2.0, 3.0]), np.array([10.0])
    >>> d_a, d_b = multiply_backward(a, b, np.array([1.0, 2.0]))
    >>> d_a.tolist(), d_b.tolist()
    ([10.0, 20.0], [8.0])
    """
    return unbroadcast(d_out * b, a.shape), unbroadcast(d_out * a, b.shape)


def matmul_backward(a: Array, b: Array, d_out: Array) -> tuple[Array, Array]:
    """Return d_a and d_b for out = a @ b, in the shapes of `a` and `b`.

    `a` has shape (..., I, J), `b` (..., J, K) and `d_out` (..., I, K). The dots
    stand for any number of axes, or none. Those of `a`, of `b`, or of both may
    have been broadcast, as when one matrix of weights serves a whole batch.

    >>> a, b = np.array([[[1.0, 2.0]], [[3.0, 4.0]]]), np.array([[5.0], [6.0]])
    >>> d_a, d_b = matmul_backward(a, b, np.array([[[1.0]], [[2.0]]]))
    >>> d_a.tolist(), d_b.tolist()
    ([[[5.0, 6.0]], [[10.0, 12.0]]], [[7.0], [10.0]])
    """
    return unbroadcast(d_out @ b.swapaxes(-1, -2), a.shape), unbroadcast(a.swapaxes(-1, -2) @ d_out, b.shape)


def norm_backward(y: Array, r: Array, d_y: Array) -> Array:
    """Return d_x for the norm y = x / r of (4) and (5).

    `y`, `d_y` and the result have shape (..., n), with one or more axes. Each
    row, along the last axis, was normed on its own. `r` has shape (..., 1). It
    is above 0, and has the epsilon in it already.

    >>> y, r = np.array([0.2, 1.4]), np.array([5.0])  # x was [1, 7]
    >>> norm_backward(y, r, np.array([1.0, 0.0])).round(3).tolist()
    [0.196, -0.028]
    """
    return (d_y - y * (d_y * y).mean(axis=-1, keepdims=True)) / r


def softmax_backward(p: Array, d_p: Array) -> Array:
    """Return d_z for p = softmax(z).

    `p`, `d_p` and the result have one shape, with one or more axes. Each row of
    `p`, along the last axis, adds up to 1. Some probabilities may be 0.

    >>> softmax_backward(np.array([0.25, 0.75]), np.array([4.0, 0.0])).tolist()
    [0.75, -0.75]
    """
    return p * (d_p - (d_p * p).sum(axis=-1, keepdims=True))


def attention_backward(
    q: Array, k: Array, v: Array, p: Array, d_out: Array
) -> tuple[Array, Array, Array]:
    """Return d_q, d_k and d_v for the attention of (9) and (10).

    `q` has shape (..., T, c), `k` (..., S, c), `v` (..., S, e) and `d_out`
    (..., T, e). The dots stand for the same axes in all of them, such as batch
    and head, or for none. `p`, of shape (..., T, S), is the softmax of the
    scores, saved on the way forward. You are not given the bias.

    >>> q, k = np.array([[1.0]]), np.array([[2.0], [2.0]])
    >>> v, p = np.array([[4.0], [0.0]]), np.array([[0.5, 0.5]])
    >>> d_q, d_k, d_v = attention_backward(q, k, v, p, np.array([[1.0]]))
    >>> d_k.tolist(), d_v.tolist()
    ([[1.0], [-1.0]], [[0.5], [0.5]])
    """
    d_p, d_v = matmul_backward(p, v, d_out)
    d_s = softmax_backward(p, d_p) / math.sqrt(q.shape[-1])
    d_q, d_kt = matmul_backward(q, k.swapaxes(-1, -2), d_s)
    return d_q, d_kt.swapaxes(-1, -2), d_v


def backward_pass(tape: Tape) -> dict[int, Array]:
    """Return the gradient of every leaf of the tape, under the leaf's place.

    `tape` was made by `leaf` and `record`, and is not empty. The loss is the
    sum of the entries of its last value, which may have any shape. Each
    gradient has the shape of its leaf. Records need not lead to the loss, and a
    leaf that does not gets zeros. `apply_rule` knows every operation's rule.

    >>> tape = []
    >>> x, y = leaf(tape, np.array([3.0])), leaf(tape, np.array([4.0]))
    >>> loss = record(tape, "add", record(tape, "multiply", x, y), x)
    >>> gradients = backward_pass(tape)
    >>> len(gradients), gradients[x].tolist(), gradients[y].tolist()
    (2, [5.0], [3.0])
    """
    g = [np.zeros_like(e["value"]) for e in tape]
    g[-1] = g[-1] + 1
    for place in reversed(range(len(tape))):
        for i, d in zip(tape[place]["inputs"], apply_rule(tape[place], g[place])):
            g[i] = g[i] + d
    return {i: g[i] for i, e in enumerate(tape) if e["operation"] == "leaf"}
