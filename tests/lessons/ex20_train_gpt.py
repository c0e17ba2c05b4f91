from random import Random

import numpy as np
from common import NEAR_ZERO, RATIO
from logit_arrays import floats, random_array

from grader.kit import Built, Case, Edge, Exercise, Lesson, Rounded, Tolerance
from solutions import ex15_neural_lm
from solutions import ex20_train_gpt as right

lesson = Lesson(
    "Train a GPT",
    answers=[
        "The loss falls to nearly 0, since each position can see its own target and need only "
        "copy it. The model then writes the last symbol of the prompt over and over. A loss that "
        "looks too good usually means that the answer has leaked into the inputs.",
        "All the gradients become 100 times as large, and so do the steps of plain gradient "
        "descent. Under Adam both m and the root of v grow 100 times, so the steps stay the same, "
        "apart from the tiny part that epsilon plays.",
        "You used the held-out text to choose, so the winner is partly the design that was lucky "
        "on that very text. A fair figure needs a third text, the test set, which is used once.",
    ],
    builds_on=["ex10_softmax", "ex15_neural_lm", "ex19_autograd"],
    provided=[
        "random_gpt",
        "record_gpt",
        "gpt_logits",
        "line_gradients",
        "summing_model",
        "challenger",
    ],
    keeps_float32=True,
    afterword="Now try the challenge, which needs a terminal: change `challenger`, and run "
    "`grade demo 20 --seconds 60` in your workspace.",
)

FIVE = np.array([5, 6, 7, 8, 9])


def random_ids(rng, vocab_size, *shape):
    return np.reshape(rng.choices(range(vocab_size), k=int(np.prod(shape))), shape)


def cuts(rng, size):
    length, count = 2 + size // 3, 2 + size // 4
    ids = np.array(rng.sample(range(40), length + count + 2))
    return Case(ids, sorted(rng.sample(range(count + 1), count), reverse=True), length)


cut_batch = Exercise(
    "cut_batch",
    examples=[Case(FIVE, [2, 0], 2).gives([[[7, 8], [5, 6]], [[8, 9], [6, 7]]])],
    fresh=cuts,
    edges=[
        Edge("a single window", [Case(FIVE, [0], 4), Case(FIVE, [3], 1)]),
        Edge("a start that occurs twice", [Case(FIVE, [1, 0, 1], 3)]),
    ],
    hints=[
        "If an input stands at place i of `ids`, where does its target stand?",
        "A window and its targets together cover `length` + 1 ids.",
        "`np.stack` makes one array of a list of slices. Or index `ids` with a whole array of "
        "places, made by adding a column of starts to a row from `np.arange`.",
    ],
)


@cut_batch.mistake(
    "not-shifted", "Your targets are the inputs. A target is the id that comes next."
)
def _(ids, starts, length):
    inputs, _ = right.cut_batch(ids, starts, length)
    return inputs, inputs


@cut_batch.mistake(
    "last-target-only", "You give each window one target. Every position has a target of its own."
)
def _(ids, starts, length):
    inputs, targets = right.cut_batch(ids, starts, length)
    return inputs, targets[:, -1]


@cut_batch.mistake(
    "one-short", "Your windows are one too short. The last target lies just past the window."
)
def _(ids, starts, length):
    return right.cut_batch(ids, starts, length - 1)


def batches(blocks, batch=2, length=3):
    def fresh(rng, size):
        vocab_size = 3 + size // 5
        # An untrained GPT has layers of zeros, which would stop most gradients.
        draws = np.random.default_rng(rng.getrandbits(32))
        weights = {
            name: draws.uniform(-1, 1, array.shape).round(2)
            for name, array in right.random_gpt(vocab_size, 4, blocks, 0).items()
        }
        targets = random_ids(rng, vocab_size, batch, length)
        targets.flat[:2] = [0, 1][: targets.size]
        targets[1:, 0] = 2  # so that reading them by columns always differs
        return Case(weights, random_ids(rng, vocab_size, batch, length), targets)

    return fresh


def once(fresh):
    """One fixed case, where a generator's many would be slow."""
    return lambda: [fresh(Random(0), 1)]


gpt_gradients = Exercise(
    "gpt_gradients",
    examples=once(batches(1)),
    fresh=batches(1),
    edges=[
        Edge("two blocks", once(batches(2))),
        Edge("one window of one symbol", once(batches(1, 1, 1))),
    ],
    tolerance=Tolerance("rounding adds up over many layers", 1e-8, 1e-10),
    hints=[
        "`gpt_logits` shows how to run the GPT on a tape. What must be last on the tape before "
        "you can go back?",
        'Record "cross_entropy" of the logits. Its setting is a flat list of targets, one for '
        "each row of the logits.",
        "`targets.ravel().tolist()` reads an array row by row into a list.",
        "`backward_pass` files gradients under places, and you need them under names. The loss "
        "is the value of a record, not its place.",
    ],
)


@gpt_gradients.mistake(
    "targets-by-column",
    "Your targets are in another order than the logits, which go window by window.",
)
def _(weights, inputs, targets):
    return right.gpt_gradients(weights, inputs, targets.T)


@gpt_gradients.mistake(
    "inputs-as-targets", "You score the logits against the inputs. Use the targets."
)
def _(weights, inputs, targets):
    return right.gpt_gradients(weights, inputs, inputs)


@gpt_gradients.mistake(
    "divided-twice", 'You divide the loss by B * T. "cross_entropy" is a mean already.'
)
def _(weights, inputs, targets):
    loss, gradients = right.gpt_gradients(weights, inputs, targets)
    return loss / targets.size, gradients


def moments(*shape, scale=1):
    def fresh(rng, size):
        w, g, m, root = (random_array(rng, *shape, 1 + size // 2) for _ in range(4))
        step, rate = rng.randint(2, 3 * size), rng.randint(1, 9) / 20
        return Case(w, g * scale, m * scale / 7, (root * scale) ** 2, step, rate)

    return fresh


adam_step = Exercise(
    "adam_step",
    examples=[
        Case(floats(1, 1), floats(2, -30), floats(0, 0), floats(0, 0), 1, 0.25).gives(
            [[Rounded("0.750000"), Rounded("1.250000")], floats(0.2, -3), floats(0.04, 9)]
        )
    ],
    fresh=moments(),
    edges=[
        Edge("a matrix", [], moments(2)),
        Edge(
            "gradients so small that epsilon matters",
            [Case(floats(1, 2), floats(0, 1e-8), floats(0, 0), floats(0, 0), 1, 0.5)],
            moments(scale=1e-8),
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Which values does the next step need, and which serve this step alone?",
        "Update m and v first. The corrected means are made from the new ones, and are not kept.",
        "`np.sqrt` takes the root of each entry. Make new arrays: -= and *= would change the "
        "caller's.",
    ],
)


def corrected(m, v, step):
    return m / (1 - 0.9**step), v / (1 - 0.99**step)


def adam_moving_by(direction, w, g, m, v, step, rate):
    _, m, v = right.adam_step(w, g, m, v, step, rate)
    return w - rate * direction(m, v), m, v


@adam_step.mistake("no-correction", "You leave out the bias correction, (3) and (4).")
def _(w, g, m, v, step, rate):
    return adam_moving_by(lambda m, v: m / (np.sqrt(v) + 1e-8), w, g, m, v, step, rate)


@adam_step.mistake(
    "correction-kept", "You return the corrected means. The next step needs m and v uncorrected."
)
def _(w, g, m, v, step, rate):
    w, m, v = right.adam_step(w, g, m, v, step, rate)
    return w, *corrected(m, v, step)


@adam_step.mistake("epsilon-inside", "Your epsilon is under the root. Add it after the root.")
def _(w, g, m, v, step, rate):
    def direction(m, v):
        mean_g, mean_square = corrected(m, v, step)
        return mean_g / np.sqrt(mean_square + 1e-8)

    return adam_moving_by(direction, w, g, m, v, step, rate)


@adam_step.mistake("step-plus-one", "You add 1 to `step`. It is counted from 1 already.")
def _(w, g, m, v, step, rate):
    return right.adam_step(w, g, m, v, step + 1, rate)


@adam_step.mistake("climbs", "You add the step, so the loss rises. Gradients point uphill.")
def _(w, g, m, v, step, rate):
    return right.adam_step(w, g, m, v, step, -rate)


def schedules(warming):
    def fresh(rng, size):
        warmup = rng.randint(2, 2 + 3 * size)
        steps = 2 * warmup + rng.randint(1, 10 * size)
        step = rng.randint(1, warmup - 1) if warming else rng.randint(warmup + 1, steps)
        return Case(step, steps, warmup, rng.randint(1, 9) / 100)

    return fresh


scheduled_rate = Exercise(
    "scheduled_rate",
    examples=[Case(3, 5, 2, 8.0).gives(6.0), Case(5, 5, 2, 8.0).gives(2.0)],
    fresh=schedules(warming=False),
    edges=[
        Edge("the warmup", [Case(1, 5, 2, 8.0), Case(2, 5, 2, 8.0)], schedules(warming=True)),
        Edge("a run that is all warmup", [Case(1, 1, 1, 0.5), Case(4, 4, 4, 0.5)]),
    ],
    tolerance=RATIO,
    hints=[
        "Sketch the two lines, and mark the step and the rate at each of their ends.",
        "On each line, the rate is `peak` times a share: how far this step is from the line's "
        "zero, out of how far the peak is from it.",
        "The falling line has its zero at `steps` + 1. Try your shares at step `warmup`, where "
        "both must be 1.",
    ],
)


@scheduled_rate.mistake(
    "zero-too-soon", "Your rate reaches 0 at the last step. It should get there one step later."
)
def _(step, steps, warmup, peak):
    return peak * (step / warmup if step <= warmup else (steps - step) / (steps - warmup))


@scheduled_rate.mistake(
    "falls-from-the-start", "Your falling line begins at step 0. It begins at step `warmup`."
)
def _(step, steps, warmup, peak):
    return peak * (step / warmup if step <= warmup else 1 - step / (steps + 1))


@scheduled_rate.mistake("no-decay", "Your rate stays at the peak. After the warmup it falls.")
def _(step, steps, warmup, peak):
    return peak * min(step / warmup, 1)


def arrows(low, high):
    """The limit lies between these multiples of the norm."""

    def fresh(rng, size):
        gradients = {"a": random_array(rng, 2), "b": random_array(rng, 2, 2 + size // 4)}
        norm = np.linalg.norm(np.concatenate([g.ravel() for g in gradients.values()]))
        return Case(gradients, round(float(norm) * rng.uniform(low, high), 2))

    return fresh


clip_gradients = Exercise(
    "clip_gradients",
    examples=[
        Case({"a": floats(3), "b": floats([-4])}, 2.5).gives({"a": floats(1.5), "b": floats([-2])})
    ],
    fresh=arrows(0.2, 0.8),
    edges=[
        Edge("a norm below the limit", [Case({"a": floats(3, 4)}, 6.0)], arrows(1.2, 3)),
        Edge("gradients that are all 0", [Case({"a": floats(0, 0)}, 1.0)]),
    ],
    tolerance=RATIO,
    hints=[
        "An arrow of length 5 must become one of length 2.5. What happens to each of its entries?",
        "There is one norm, over all the arrays together, and so one factor for all of them.",
        "`(g * g).sum()` adds up the squares of one array. Take the root only when you have them "
        "all, and divide by it only if it is above the limit.",
    ],
)


@clip_gradients.mistake(
    "each-entry", "You cut each entry off at the limit, which turns the arrow. Scale it as a whole."
)
def _(gradients, limit):
    return {name: g.clip(-limit, limit) for name, g in gradients.items()}


@clip_gradients.mistake(
    "each-array", "You clip each array by its own norm. There is one norm for all of them."
)
def _(gradients, limit):
    return {name: right.clip_gradients({name: g}, limit)[name] for name, g in gradients.items()}


@clip_gradients.mistake(
    "lengthened", "You scale every gradient to the limit. One that is shorter stays as it is."
)
def _(gradients, limit):
    norm = np.sqrt(sum((g * g).sum() for g in gradients.values()))
    return {name: g * limit / (norm or 1) for name, g in gradients.items()}


LINE = Built("line_gradients")
FLAT = {"slope": floats(0), "offset": floats(0)}


def runs(limit):
    def fresh(rng, size):
        steps = 3 + size // 8
        ids = np.array(rng.sample(range(1, 12), steps + 3))
        # Far too steep, so that no gradient comes near 0, where rounding would set Adam's sign.
        weights = {"slope": floats(rng.randint(120, 150) / 10), "offset": random_array(rng, 1) + 3}
        starts = [[step, step + 1] for step in rng.sample(range(steps), steps)]
        return Case(LINE, weights, ids, starts, 2, 2, rng.randint(2, 9) / 10, limit)

    return fresh


train_model = Exercise(
    "train_model",
    examples=[
        Case(LINE, FLAT, np.array([1, 2, 3]), [[0], [1]], 1, 1, 0.5, 1.0).gives(
            [
                {"slope": [Rounded("0.750")], "offset": [Rounded("0.741")]},
                [Rounded("4.000"), Rounded("2.250")],
            ]
        )
    ],
    fresh=runs(2.0),
    edges=[
        Edge("a limit that is never reached", once(runs(1e6))),
        Edge("a single step", [Case(LINE, FLAT, FIVE, [[0, 1]], 3, 1, 0.5, 1.0)]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Follow the lesson's figure. Besides the weights, what must last from step to step?",
        "Each array of weights has an m and a v of its own, which are zeros before the first step "
        "and never again. Pair all these arrays by name.",
        "`np.zeros_like` makes those zeros, in the same float type. `enumerate(starts, 1)` counts "
        "from 1, as Adam and the schedule do.",
        "One step calls `cut_batch`, `gradients_of`, `clip_gradients` and `scheduled_rate` once "
        "each, and `adam_step` once for each name. Put the new weights in a dict of your own.",
    ],
)


def trained_with(update, gradients_of, weights, ids, starts, length, warmup, peak, limit):
    """A run in which `update` stands for `adam_step`."""
    states = {name: (w, 0 * w, 0 * w) for name, w in weights.items()}
    losses = []
    for step, batch in enumerate(starts, 1):
        loss, gradients = gradients_of(weights, *right.cut_batch(ids, batch, length))
        clipped = right.clip_gradients(gradients, limit)
        rate = right.scheduled_rate(step, len(starts), warmup, peak)
        states = {n: update(w, clipped[n], m, v, step, rate) for n, (w, m, v) in states.items()}
        weights = {name: state[0] for name, state in states.items()}
        losses.append(loss)
    return weights, losses


@train_model.mistake(
    "moments-forgotten", "Your m and v are zeros at every step. Keep what `adam_step` returns."
)
def _(*args):
    return trained_with(lambda w, g, m, v, *rest: right.adam_step(w, g, 0, 0, *rest), *args)


@train_model.mistake(
    "constant-rate", "You use `peak` at every step. Ask the schedule for the rate."
)
def _(*args):
    return trained_with(lambda *given: right.adam_step(*given[:-1], args[-2]), *args)


@train_model.mistake(
    "not-clipped", "The gradients reach Adam unclipped. Use what `clip_gradients` returns."
)
def _(*args):
    return right.train_model(*args[:-1], 1e30)


@train_model.mistake(
    "first-weights", "You always take the gradients at the first weights. Use the latest."
)
def _(gradients_of, weights, *rest):
    return right.train_model(lambda _, *batch: gradients_of(weights, *batch), weights, *rest)


def texts(rest, windows=2):
    def fresh(rng, size):
        length = 3 + size // 4
        ids = random_ids(rng, 3, length * windows + rest + 1)
        return Case(Built("summing_model", random_array(rng, 3, 3)), ids, length)

    return fresh


ECHO = Built("summing_model", floats([1, 0], [0, 1]))

windowed_loss = Exercise(
    "windowed_loss",
    examples=[Case(ECHO, np.array([0, 1, 0, 0, 1]), 2).gives(Rounded("1.112"))],
    fresh=texts(rest=0),
    edges=[
        Edge(
            "a last window that is shorter",
            [Case(ECHO, np.array([0, 1, 0, 0]), 2).gives(Rounded("0.773"))],
            texts(rest=2),
        ),
        Edge("a text shorter than one window", [Case(ECHO, np.array([0, 1]), 5)]),
        Edge("more windows than the model takes at once", once(texts(rest=0, windows=35))),
        Edge(
            "logits too large for exp",
            [Case(Built("summing_model", floats([1000, 0], [0, 9])), np.array([0, 1, 0]), 2)],
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "A text of 8 ids is read in windows of 3. How many targets does each window have?",
        "A mean of means is right only if all the groups are equally large. Add up the surprises, "
        "and divide once, at the end.",
        "Lesson 15's `batch_loss` gives the mean for logits of shape (N, V) and a list of N "
        "targets. `reshape` and `ravel` bring a batch into that form.",
        "One window at a time is enough for full marks: `window[None]` makes it a batch of one. "
        "The demo is quicker if you pass many, and the short one on its own.",
    ],
)


def window_losses(model, ids, length):
    """The mean surprise of each window, and its number of targets."""
    windows = [ids[start : start + length + 1] for start in range(0, len(ids) - 1, length)]
    losses = [ex15_neural_lm.batch_loss(model(x[None, :-1])[0], x[1:].tolist()) for x in windows]
    return losses, [len(window) - 1 for window in windows]


@windowed_loss.mistake(
    "mean-of-means", "You average the windows' means, so the short window's targets count extra."
)
def _(model, ids, length):
    return np.mean(window_losses(model, ids, length)[0])


@windowed_loss.mistake(
    "rest-dropped", "You leave out the last window if it is short. Score it too."
)
def _(model, ids, length):
    return right.windowed_loss(model, ids[: 1 + (len(ids) - 1) // length * length], length)


@windowed_loss.mistake(
    "first-id-counted", "You divide by the number of ids. The first is no target, so use one fewer."
)
def _(model, ids, length):
    return right.windowed_loss(model, ids, length) * (len(ids) - 1) / len(ids)


@windowed_loss.mistake(
    "one-window", "You pass the whole text as one window. Start a new one every `length` ids."
)
def _(model, ids, length):
    return right.windowed_loss(model, ids, len(ids))
