"""Lesson 20: Train a GPT

In lesson 17 you ran a GPT on weights that other people had trained. Now you
start from random numbers and train one yourself, on your own autograd. The
recipe is the one that large models follow too. It lowers the same loss as
lesson 11, the mean surprise at the next symbol, and is called pretraining.

    +-------+    +-----------+    +------+    +------+
    | batch |--->| gradients |--->| clip |--->| Adam |
    +-------+    +-----------+    +------+    +------+
                       ^                          |
                       |       new weights        |
                       +--------------------------+
    Figure: one step of training.

The model
---------

The way forward is written for you, in `record_gpt`. It puts operations of
lesson 19 on a tape; you may skip the lines that only build constants. Its
tokens are single characters. As in GPT-2, each block adds first causal
attention and then an MLP to the residual stream, with a norm before each. A
few changes make it learn in seconds:

- A position starts from the embeddings of its last three symbols, much as in
  lesson 15, so that attention need not learn to look next door.
- There are no position embeddings. Instead, attention's bias lowers each score
  in proportion to how far back the key lies. This is called ALiBi.
- The norm is lesson 19's RMSNorm, and the linear layers have no biases.
- In place of GELU, the MLP squares what is positive and drops the rest.
- The last layer of each half of a block starts at zero, as the head does. So
  the first guess is even, and the first loss is log(V) for V symbols.

Batches
-------

The text is one long array of ids. A window is a run of T of them, and its
targets are the ids that come one place later:

    text      t o _ b e _ o r
    inputs      o _ b e
    targets       _ b e _

The causal mask keeps each position from seeing its own target, so one window
gives T predictions for the price of one run. A batch is B windows, from random
places. Its gradient is a noisy but cheap estimate of the whole text's.

Adam
----

In plain gradient descent, one learning rate must suit all the weights. But the
embedding of a rare letter gets tiny gradients, and the last layer large ones.
Adam gives each weight a step size of its own. It keeps two running means for
each, both 0 at first: m of its gradient g, and v of the square of g.

    new_m = 0.9 * m + 0.1 * g      (1)

    new_v = 0.99 * v + 0.01 * g ** 2      (2)

m is called momentum. It averages away the noise of single batches. The root of
v says how large this weight's gradients usually are. Since both began at 0,
they are too small early on. At step t, counted from 1, a bias correction makes
up for that exactly:

    mean_g = new_m / (1 - 0.9 ** t)      (3)

    mean_square = new_v / (1 - 0.99 ** t)      (4)

    new_w = w - rate * mean_g / (sqrt(mean_square) + epsilon)      (5)

The two decay rates, 0.9 and 0.99, are known as the betas. Epsilon is 1e-8, and
only keeps the divisor above 0.

Predict: At step 1, one weight has the gradient 0.001 and another 1000. The
rate is 0.01. How far does each move?

Answer: Both fall by almost exactly 0.01. At step 1, (3) gives g and (4) gives
its square, so only the sign of g is left in (5). Adam's rate is a distance.

The schedule, and clipping
--------------------------

The first steps are risky, as m and v rest on very few batches. So the rate
starts low and rises, which is called warmup. Later it decays, so that the
weights settle and stop jumping about with each batch. Ours follows two
straight lines. Many recipes use half a cosine wave for the second.

Now and then an odd batch gives a huge gradient, which would sway m and v for
many steps. Gradient clipping guards against that. Think of all the entries of
all the gradients as one long arrow g. Its length is called the global norm:

    norm = sqrt(sum(g[i] ** 2 for i in range(n)))      (6)

If the arrow is longer than a limit, it is shortened, and keeps its direction.

Held-out loss
-------------

A model can lower its training loss by learning the text by heart, which is the
overfitting of lesson 7. So the last tenth of the text is held out, and the
loss there is the one that counts. It is in nats for each symbol, and its exp
is the perplexity of lesson 6. Whatever you choose by that loss fits that text a
little too, which is why lesson 14 kept a third text for the final score.

Predict: You train for a minute on a megabyte of Shakespeare. Does your GPT
beat the Kneser-Ney tables of lesson 14, which are counted in seconds?

Answer: No. The demo's GPT gets below 1.9 in a few seconds, but Kneser-Ney with
a context of five symbols gets 1.54, and a minute is not enough to catch up.
Counting is hard to beat on little text and little time. The GPT wins in the
end because it goes on improving as it is given more of both.

The challenge
-------------

Can you beat the tables anyway? This part carries no points. The function
`challenger`, at the end of this lesson, trains a model in a given time. It
works as soon as your exercises do. Change it in any way you like, and run

    grade demo 20 --seconds 60 --corpus FILE

with any long text, or leave out `--corpus` for the kit's stories. Your model
is scored on held-out text, beside tables from the bigram to Kneser-Ney. Try
another width, depth, window or rate. Try a model of your own design, or mix
two models' probabilities. Change one thing at a time, and keep notes.

Summary
-------

- Pretraining repeats one step: cut a random batch, find the gradients of the
  next-token loss, clip them, and let the optimizer move the weights.
- Adam is momentum plus a step size for each weight, with a bias correction.
- A learning-rate schedule warms up and then decays.
- Held-out loss, also called validation loss, tells learning from memorizing.

Read next
---------

- Kingma and Ba, 2015, "Adam: A Method for Stochastic Optimization". It derives
  the bias correction.
- Press, Smith and Lewis, 2022, "Train Short, Test Long: Attention with Linear
  Biases Enables Input Length Extrapolation". The paper on ALiBi.
- Hoffmann and others, 2022, "Training Compute-Optimal Large Language Models".
  How to share a fixed time between a larger model and more text.

Questions to think about:

1. By mistake, you use the inputs themselves as the targets. What happens to
   the training loss, and what will the model write?
2. You multiply the loss by 100, and do not clip. What changes under plain
   gradient descent, and what under Adam?
3. You try fifty designs, and keep the one with the lowest held-out loss. Why
   is that figure now a little too good?
"""

import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from ex10_softmax import softmax
from ex15_neural_lm import batch_loss
from ex19_autograd import Tape, backward_pass, leaf, record
from numpy.typing import NDArray

Array = NDArray[np.float64]  # finite floats
Ids = NDArray[np.int64]  # symbols, as whole numbers from 0 to V - 1
Weights = dict[str, Array]  # name -> array; keys in any order
GradientsOf = Callable[[Weights, Ids, Ids], tuple[float, Weights]]  # like `gpt_gradients`


def random_gpt(vocab_size: int, width: int, blocks: int, seed: int) -> Weights:
    """Return an untrained GPT, in float32 for speed. This one is written for you.

    `width` is even, since there are two heads.

    >>> list(random_gpt(5, 8, 1, seed=0))
    ['embedding', 'logits', 'query0', 'key0', 'value0', 'mix0', 'up0', 'down0']
    """
    rng = np.random.default_rng(seed)
    weights = {
        "embedding": rng.normal(size=(3 * vocab_size, width)),
        "logits": np.zeros((width, vocab_size)),
    }
    for block in range(blocks):
        weights |= {
            f"query{block}": rng.normal(scale=0.5 / width**0.5, size=(width, width)),
            f"key{block}": rng.normal(scale=0.5 / width**0.5, size=(width, width)),
            f"value{block}": rng.normal(scale=1 / width**0.5, size=(width, width)),
            f"mix{block}": np.zeros((width, width)),
            f"up{block}": rng.normal(scale=1 / width**0.5, size=(width, 2 * width)),
            f"down{block}": np.zeros((2 * width, width)),
        }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def record_gpt(tape: Tape, places: dict[str, int], inputs: Ids) -> int:
    """Run the GPT on a tape, and return the place of the logits. This one is written for you.

    `places` says where on the tape each of the weights lies, and `inputs` has
    shape (B, T). The logits have shape (B * T, V): first a row for each
    position of the first window, then those of the second, and so on.
    """
    run = partial(record, tape)
    batch, length = inputs.shape
    last_layer = tape[places["logits"]]["value"]
    width, vocab_size = last_layer.shape

    def linear(x: int, name: str) -> int:
        return run("matmul", x, places[name])

    def heads(x: int) -> int:
        return run("swapaxes", run("reshape", x, setting=(batch, length, 2, -1)), setting=(1, 2))

    # A row has a 1 for each of the last three symbols, so a product adds up their embeddings.
    recent = np.zeros((batch, length, 3, vocab_size), last_layer.dtype)
    for back in range(min(3, length)):
        windows, positions = np.arange(batch)[:, None], np.arange(back, length)
        recent[windows, positions, back, inputs[:, : length - back]] = 1
    stream = linear(leaf(tape, recent.reshape(batch * length, -1)), "embedding")

    # One head looks near and the other far. Neither may look ahead.
    distance = np.arange(length)[:, None] - np.arange(length)
    bias = np.where(distance < 0, -np.inf, [-distance, -distance / 4]).astype(last_layer.dtype)

    for block in range(sum(name.startswith("query") for name in places)):
        x = run("norm", stream)
        q, k, v = (heads(linear(x, f"{name}{block}")) for name in ("query", "key", "value"))
        x = run("swapaxes", run("attention", q, k, v, setting=bias), setting=(1, 2))
        x = run("reshape", x, setting=(-1, width))
        stream = run("add", stream, linear(x, f"mix{block}"))

        x = run("squared_relu", linear(run("norm", stream), f"up{block}"))
        stream = run("add", stream, linear(x, f"down{block}"))
    return linear(run("norm", stream), "logits")


def gpt_logits(weights: Weights, inputs: Ids) -> Array:
    """Return the logits, shape (B, T, V), for inputs (B, T). This one is written for you."""
    tape: Tape = []
    places = {name: leaf(tape, array) for name, array in weights.items()}
    return tape[record_gpt(tape, places, inputs)]["value"].reshape(*inputs.shape, -1)


def line_gradients() -> GradientsOf:
    """Return a toy to try `train_model` on. This one is written for you.

    It guesses each target as slope * input + offset, and its loss is the mean
    of the squared errors.
    """

    def gradients_of(weights: Weights, inputs: Ids, targets: Ids) -> tuple[float, Weights]:
        errors = np.multiply(weights["slope"], inputs) + weights["offset"] - targets
        return float(np.mean(errors**2)), {
            "offset": np.full_like(weights["offset"], np.mean(2 * errors)),
            "slope": np.full_like(weights["slope"], np.mean(2 * errors * inputs)),
        }

    return gradients_of


def summing_model(table: Array) -> Callable[[Ids], Array]:
    """Return a toy to try `windowed_loss` on. This one is written for you.

    A position's logits are the sum of the rows of `table`, shape (V, V), for
    all the ids of its window so far.
    """

    def model(inputs: Ids) -> Array:
        if np.ndim(inputs) != 2 or not 1 <= len(inputs) <= 32:
            raise ValueError(f"A model takes 1 to 32 windows, not the shape {np.shape(inputs)}.")
        return table[np.asarray(inputs)].cumsum(axis=1)

    return model


def cut_batch(ids: Ids, starts: list[int], length: int) -> tuple[Ids, Ids]:
    """Return the inputs and the targets of the windows that begin at `starts`.

    Both are arrays of whole numbers, in shape (len(starts), length), with the
    windows in the order of `starts`. There is at least one start, and each
    leaves room in `ids` for its window's last target. `length` is at least 1.
    Here and in every exercise below, leave the arguments unchanged.

    >>> inputs, targets = cut_batch(np.array([5, 6, 7, 8, 9]), [2, 0], 2)
    >>> inputs.tolist(), targets.tolist()
    ([[7, 8], [5, 6]], [[8, 9], [6, 7]])
    """
    positions = np.array(starts)[:, None] + np.arange(length)
    return ids[positions], ids[positions + 1]


def gpt_gradients(weights: Weights, inputs: Ids, targets: Ids) -> tuple[float, Weights]:
    """Return the GPT's loss on a batch, and the gradient of each of its weights.

    `weights` has the form of `random_gpt`'s, and `inputs` and `targets` have
    shape (B, T). The loss is the mean surprise, in nats, over all B * T
    targets, as the tape's operation "cross_entropy" computes it when its
    setting is the targets in one flat array, row after row. The gradients
    have the names and the shapes of `weights`.

    >>> weights = random_gpt(2, 4, 1, seed=0)
    >>> loss, gradients = gpt_gradients(weights, np.array([[0, 1]]), np.array([[1, 1]]))
    >>> round(float(loss), 3), gradients["logits"].shape  # an even guess: log(2)
    (0.693, (4, 2))
    """
    tape: Tape = []
    places = {name: leaf(tape, array) for name, array in weights.items()}
    logits = record_gpt(tape, places, inputs)
    loss = record(tape, "cross_entropy", logits, setting=targets.ravel().tolist())
    gradients = backward_pass(tape)
    return float(tape[loss]["value"]), {name: gradients[place] for name, place in places.items()}


def adam_step(
    w: Array, g: Array, m: Array, v: Array, step: int, rate: float
) -> tuple[Array, Array, Array]:
    """Return the new w, m and v after one step of Adam, as in (1) to (5).

    The four arrays have one shape, and no entry of `v` is negative. `step` is
    t, which is 1 or more, and `rate` is above 0. Epsilon is 1e-8, and is added
    after the root is taken. The m and v that you return are those of (1) and
    (2), without the bias correction.

    >>> zeros = np.zeros(2)
    >>> w, m, v = adam_step(np.ones(2), np.array([2.0, -30.0]), zeros, zeros, 1, 0.25)
    >>> w.round(3).tolist(), m.round(3).tolist(), v.round(3).tolist()
    ([0.75, 1.25], [0.2, -3.0], [0.04, 9.0])
    """
    m = 0.9 * m + 0.1 * g
    v = 0.99 * v + 0.01 * g * g
    mean_g = m / (1 - 0.9**step)
    mean_square = v / (1 - 0.99**step)
    return w - rate * mean_g / (np.sqrt(mean_square) + 1e-8), m, v


def scheduled_rate(step: int, steps: int, warmup: int, peak: float) -> float:
    """Return the learning rate for `step`, in a run of the steps 1 to `steps`.

    The rate rises in a straight line, from 0 at step 0 to `peak` at step
    `warmup`. From there it falls in a straight line, to 0 at step `steps` + 1.
    So no step of the run has the rate 0. Both `step` and `warmup` lie between 1
    and `steps`, ends included, and `peak` is above 0.

    >>> [round(scheduled_rate(step, 5, 2, 8.0), 3) for step in range(1, 6)]
    [4.0, 8.0, 6.0, 4.0, 2.0]
    """
    rising = step / warmup
    falling = (steps + 1 - step) / (steps + 1 - warmup)
    return peak * min(rising, falling)


def clip_gradients(gradients: Weights, limit: float) -> Weights:
    """Return the gradients, shortened to a global norm of `limit` if theirs is larger.

    There are one or more arrays, of any shapes, and `limit` is above 0. The
    result has the same names and shapes, and points in the same direction. If
    the norm is `limit` or less, even 0, it has the same values. Add no epsilon.

    >>> clipped = clip_gradients({"a": np.array([3.0]), "b": np.array([[-4.0]])}, 2.5)
    >>> clipped["a"].tolist(), clipped["b"].tolist()
    ([1.5], [[-2.0]])
    """
    norm = math.sqrt(sum(np.vdot(g, g) for g in gradients.values()))
    factor = limit / max(norm, limit)
    return {name: g * factor for name, g in gradients.items()}


def train_model(
    gradients_of: GradientsOf,
    weights: Weights,
    ids: Ids,
    starts: list[list[int]],
    length: int,
    warmup: int,
    peak: float,
    limit: float,
) -> tuple[Weights, list[float]]:
    """Train any model by the lesson's recipe, and return its last weights and the losses.

    `gradients_of(weights, inputs, targets)` returns a loss and gradients, as
    `gpt_gradients` does. There is one step for each list in `starts`, and at
    least one. That list says where in `ids` the step's windows of `length`
    begin. Every step clips its gradients to `limit`, and moves all the weights
    by Adam, at the rate that the schedule gives for `warmup` and `peak`.

    There is one loss for each step: that of its batch, before the weights move.

    >>> weights = {"slope": np.array([0.0]), "offset": np.array([0.0])}
    >>> ids, starts = np.array([1, 2, 3]), [[0], [1]]
    >>> weights, losses = train_model(line_gradients(), weights, ids, starts, 1, 1, 0.5, 1.0)
    >>> np.round(losses, 3).tolist(), weights["slope"].round(3).tolist()
    ([4.0, 2.25], [0.75])
    """
    weights = dict(weights)
    m = {name: np.zeros_like(array) for name, array in weights.items()}
    v = dict(m)
    losses = []
    for step, batch_starts in enumerate(starts, 1):
        loss, gradients = gradients_of(weights, *cut_batch(ids, batch_starts, length))
        rate = scheduled_rate(step, len(starts), warmup, peak)
        for name, g in clip_gradients(gradients, limit).items():
            weights[name], m[name], v[name] = adam_step(
                weights[name], g, m[name], v[name], step, rate
            )
        losses.append(loss)
    return weights, losses


def windowed_loss(model: Callable[[Ids], Array], ids: Ids, length: int) -> float:
    """Return a model's mean surprise, in nats, at every id of a text but the first.

    The text has two or more ids, and is read in windows that begin at 0,
    `length`, 2 * `length` and so on, so that each id but the first is a target
    exactly once. The last window may be shorter than the others. Every target
    counts the same.

    `model` turns inputs of shape (B, T) into logits of shape (B, T, V), for any
    T of at least 1. As memory is limited, it takes from 1 to 32 windows at a
    time. Logits lie between -1e6 and 1e6, and the loss is always finite.

    Here the targets have probabilities 0.269, 0.5 and, in a new window, 0.731:

    >>> model = summing_model(np.array([[1.0, 0.0], [0.0, 1.0]]))
    >>> round(windowed_loss(model, np.array([0, 1, 0, 0]), 2), 3)
    0.773
    """
    count, rest = divmod(len(ids) - 1, length)
    starts = [window * length for window in range(count)]
    batches = [cut_batch(ids, starts[i : i + 16], length) for i in range(0, count, 16)]
    if rest:
        batches.append(cut_batch(ids, [count * length], rest))
    total = 0.0
    for inputs, targets in batches:
        logits = model(inputs).reshape(targets.size, -1)
        total += batch_loss(logits, targets.ravel().tolist()) * targets.size
    return total / (len(ids) - 1)


def challenger(ids: Ids, vocab_size: int, seconds: float) -> Callable[[Ids], Array]:
    """Train a model within `seconds`, and return it. This one is yours to change.

    `ids` is the training text, and has at least 90 ids. The model that you
    return is a function. It is given the up to 256 ids that came last, oldest
    first, and returns `vocab_size` probabilities for the next one, which add up
    to 1. It is asked up to 5,000 times, and has 60 seconds for that in all.

    The demo hides what you print, unless you add `file=sys.stderr`.
    """
    deadline = time.perf_counter() + seconds
    width, blocks, length, batch, peak = 64, 2, 32, 16, 0.008
    rng = np.random.default_rng(0)

    def trained(steps: int) -> Weights:
        starts = rng.integers(len(ids) - length, size=(steps, batch)).tolist()
        weights = random_gpt(vocab_size, width, blocks, seed=0)
        warmup = 1 + steps // 20
        return train_model(gpt_gradients, weights, ids, starts, length, warmup, peak, 1.0)[0]

    # A trial shows how many steps will fit, with time to spare.
    trial, started = 2 + int(2 * seconds), time.perf_counter()
    trained(trial)
    now = time.perf_counter()
    fitting = int(0.8 * (deadline - now) / (now - started) * trial)
    eight_passes = 8 * len(ids) // (batch * length)  # more would learn a short text by heart
    weights = trained(max(1, min(fitting, eight_passes)))
    return lambda context: softmax(gpt_logits(weights, context[None, -length:])[0, -1])
