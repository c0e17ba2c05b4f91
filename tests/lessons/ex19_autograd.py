import math

import numpy as np
from common import NEAR_ZERO
from logit_arrays import floats, random_array, unshifted_softmax

from grader.kit import Built, Case, Edge, Exercise, Lesson, Tolerance
from solutions import ex19_autograd as right

lesson = Lesson(
    "Automatic differentiation",
    answers=[
        "Finite differences run it twice for each weight: 200,000 times. With a tape it runs "
        "forward once and back once, however many weights there are.",
        "The rules need what the forward pass saved, so the tape keeps the arrays of every layer "
        "until the backward pass has used them. A model that only runs can forget each layer's "
        "arrays as soon as the next layer has read them.",
        "Zeros. Equal entries mean that the loss depends only on the sum of the row's "
        "probabilities. That sum is always 1, so no logit can move it.",
    ],
    builds_on=["ex10_softmax", "ex15_neural_lm"],
    provided=["cubic", "leaf", "record", "apply_rule"],
    keeps_float32=True,
)

ONE_ROW = "a single row, with one axis"
MANY_AXES = "three or more axes"
NUMBER = "a single number, of shape ()"
TABLE = floats([1, 2, 3], [4, 5, 6])


def lengths(rng, size, count):
    """Lengths of axes, all above 1."""
    return [rng.randint(2, 2 + size // 4) for _ in range(count)]


def array(rng, *shape):
    return random_array(rng, *shape) if shape else np.array(rng.randint(11, 30) / 10)


def swapped(matrices):
    return matrices.swapaxes(-1, -2)


def nudged(axes, scale=1):
    def fresh(rng, size):
        shape = lengths(rng, size // axes, axes)
        f = Built("cubic", array(rng, *shape))
        return Case(f, array(rng, *shape) * scale, rng.choice([0.5, 0.1, 0.05]))

    return fresh


numerical_gradient = Exercise(
    "numerical_gradient",
    examples=[Case(Built("cubic", floats(1, 2)), floats(4, -1), 0.1).gives(floats(12.01, 24.08))],
    fresh=nudged(1),
    edges=[
        Edge("a matrix", [Case(Built("cubic", TABLE), TABLE / 7, 0.001)], nudged(2, 1 / 7)),
        Edge(MANY_AXES, [], nudged(3)),
    ],
    tolerance=Tolerance("a difference of two near numbers loses digits", 1e-7, 1e-7),
    hints=[
        "How many entries may differ from `x` in one call of `f`?",
        "Each entry needs two calls of its own. Nudge a copy: adding h and taking it off again "
        "does not always give the same float back.",
        "`np.ndindex(x.shape)` goes through every index of an array, whatever its number of axes.",
    ],
)


def each_entry(x, slope):
    """`slope(unit)` for each array that is 1 at one entry of `x` and 0 elsewhere."""
    return np.reshape([slope(unit.reshape(x.shape)) for unit in np.eye(x.size)], x.shape)


@numerical_gradient.mistake(
    "one-sided", "You compare f(x + h) with f(x). A central difference nudges both ways."
)
def _(f, x, h):
    return each_entry(x, lambda unit: (f(x + h * unit) - f(x)) / h)


@numerical_gradient.mistake(
    "divided-by-h", "Your slopes are twice too large. How far apart are x + h and x - h?"
)
def _(f, x, h):
    return 2 * right.numerical_gradient(f, x, h)


@numerical_gradient.mistake(
    "all-at-once", "You nudge all the entries together. Each slope needs the others held still."
)
def _(f, x, h):
    return np.full(x.shape, (f(x + h) - f(x - h)) / (2 * h))


@numerical_gradient.mistake("own-h", "You use a small step of your own. Use the `h` that is given.")
def _(f, x, h):
    return right.numerical_gradient(f, x, 1e-5)


def stretched(pattern):
    """In a pattern, "-" is an axis that the array lacked, "1" one of length 1, "n" any other."""

    def fresh(rng, size):
        full = lengths(rng, size // 2, len(pattern))
        shape = tuple(1 if kind == "1" else n for kind, n in zip(pattern, full) if kind != "-")
        return Case(array(rng, *full), shape)

    return fresh


unbroadcast = Exercise(
    "unbroadcast",
    examples=[Case(TABLE, (3,)).gives(floats(5, 7, 9))],
    fresh=stretched("-n"),
    edges=[
        Edge("an axis of length 1", [Case(TABLE, (2, 1)), Case(TABLE, (1, 3))], stretched("1n1")),
        Edge("several missing axes", [], stretched("--n")),
        Edge("a missing axis and one of length 1", [], stretched("-n1")),
        Edge(
            "nothing stretched",
            [Case(TABLE, (2, 3)), Case(TABLE[:1], (1, 3)), Case(TABLE[:1], (3,))],
        ),
        Edge(NUMBER, [Case(TABLE, ()), Case(np.array(2.5), ())]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Which entries of `d_out` came from one and the same entry of the small array?",
        "Two kinds of axes were stretched: those that `shape` lacks, which are always at the "
        "front, and those where it has a 1. The first kind must go, and the second must stay.",
        "`d_out.sum(axis=i)` removes axis i. With `keepdims=True` it stays, at length 1.",
        "Deal with the front first. After that, the two shapes can be compared axis by axis.",
    ],
)


@unbroadcast.mistake(
    "averaged", "You average the copies' gradients. Each copy moves the loss, so they add up."
)
def _(d_out, shape):
    return right.unbroadcast(d_out, shape) * math.prod(shape) / d_out.size


@unbroadcast.mistake(
    "ones-not-summed", "You sum the missing axes only. An axis of length 1 is stretched too."
)
def _(d_out, shape):
    return d_out.sum(axis=tuple(range(d_out.ndim - len(shape))))


@unbroadcast.mistake(
    "ones-dropped", "An axis of length 1 is gone from your result. Keep it when you sum over it."
)
def _(d_out, shape):
    return right.unbroadcast(d_out, shape).squeeze()


@unbroadcast.mistake(
    "one-axis-only", "You remove one axis from the front, but several may be missing."
)
def _(d_out, shape):
    kept = d_out.shape[1 : d_out.ndim - len(shape)]
    return right.unbroadcast(d_out, (*kept, *shape))


def factors(shapes):
    def fresh(rng, size):
        a, b = (array(rng, *shape) for shape in shapes(*lengths(rng, size, 2)))
        return Case(a, b, array(rng, *(a * b).shape))

    return fresh


multiply_backward = Exercise(
    "multiply_backward",
    examples=[Case(floats(2, 3), floats(5, 7), floats(1, 2)).gives([floats(5, 14), floats(2, 6)])],
    fresh=factors(lambda m, n: [(m, n), (m, n)]),
    edges=[
        Edge(
            "one array broadcast",
            [Case(floats(2, 3), floats(10), floats(1, 2))],
            factors(lambda m, n: [(m, n), (n,)]),
        ),
        Edge("both arrays broadcast", [], factors(lambda m, n: [(m, 1), (1, n)])),
        Edge(NUMBER, [Case(np.array(2.0), TABLE, TABLE - 2)]),
        Edge("a factor of 0", [Case(floats(0, 3), floats(2, 0), floats(5, 7))]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "If b is 10 and a rises by 1, how far does a * b rise?",
        "First find the gradients as if both arrays had the full shape of `d_out`.",
        "`unbroadcast` takes each back to its own shape. Multiply before you call it, not after.",
    ],
)


@multiply_backward.mistake(
    "own-factor", "You multiply each gradient by its own array. a * b rises with a at the rate b."
)
def _(a, b, d_out):
    return right.unbroadcast(d_out * a, a.shape), right.unbroadcast(d_out * b, b.shape)


@multiply_backward.mistake(
    "d-out-ignored", "You return the rates of the product alone. The chain rule needs `d_out` too."
)
def _(a, b, d_out):
    return right.multiply_backward(a, b, np.ones_like(d_out))


STILL_STRETCHED = "A gradient keeps the stretched shape. Sum it back to the shape of its array."


@multiply_backward.mistake("still-stretched", STILL_STRETCHED)
def _(a, b, d_out):
    return d_out * b, d_out * a


def matrices(stack_a, stack_b):
    def fresh(rng, size):
        i, j, k = lengths(rng, size, 3)
        a, b = array(rng, *stack_a, i, j), array(rng, *stack_b, j, k)
        return Case(a, b, array(rng, *(a @ b).shape))

    return fresh


matmul_backward = Exercise(
    "matmul_backward",
    examples=[
        Case(floats([1, 2], [3, 4]), floats([5], [6]), floats([1], [2])).gives(
            [floats([5, 6], [10, 12]), floats([7], [10])]
        )
    ],
    fresh=matrices((), ()),
    edges=[
        Edge("two stacks of matrices", [], matrices((2,), (2,))),
        Edge("one matrix for a whole stack", [], matrices((3,), ())),
        Edge("both stacks broadcast", [], matrices((2,), (2, 1))),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Begin with plain matrices, and (2) and (3). What changes if there is a stack of them?",
        "`@` goes through a stack by itself. Only the transposes need care: see `swapaxes`.",
        "Both products come out with the stack axes of `d_out`. You have a function that takes a "
        "gradient back to the shape of its array.",
    ],
)


@matmul_backward.mistake(
    "all-axes-reversed", "`.T` reverses all the axes of a stack. Swap only the last two."
)
def _(a, b, d_out):
    return right.unbroadcast(d_out @ b.T, a.shape), right.unbroadcast(a.T @ d_out, b.shape)


@matmul_backward.mistake("still-stretched", STILL_STRETCHED)
def _(a, b, d_out):
    return d_out @ swapped(b), swapped(a) @ d_out


@matmul_backward.mistake(
    "d-b-transposed", "Your d_b is transposed. Check the order of the two factors in (3)."
)
def _(a, b, d_out):
    d_a, d_b = right.matmul_backward(a, b, d_out)
    return d_a, swapped(d_b)


def normed(axes, scale=1):
    def fresh(rng, size):
        x = array(rng, *lengths(rng, size, axes - 1), 3 + size // 4) * scale
        r = np.sqrt((x * x).mean(axis=-1, keepdims=True) + 1e-5)
        return Case(x / r, r, array(rng, *x.shape))

    return fresh


norm_backward = Exercise(
    "norm_backward",
    examples=[Case(floats([0.2, 1.4]), floats([5]), floats([1, 0])).gives(floats([0.196, -0.028]))],
    fresh=normed(2),
    edges=[
        Edge(ONE_ROW, [], normed(1)),
        Edge(MANY_AXES, [], normed(3)),
        Edge("rows so small that epsilon matters", [], normed(2, 0.001)),
    ],
    tolerance=Tolerance("terms that cancel are divided by a small r", 1e-9, 1e-10),
    hints=[
        "Which part of (6) is the same for every entry of a row?",
        "Find that part first, as one number for each row, in the shape of `r`.",
        "Look up `mean` with `axis=-1` and `keepdims=True`. Broadcasting does the rest.",
    ],
)


@norm_backward.mistake(
    "r-held-still", "You treat r as a constant. It is made from x, so x has a second route."
)
def _(y, r, d_y):
    return d_y / r


@norm_backward.mistake("sum-for-mean", "You sum over the row where (6) takes the mean.")
def _(y, r, d_y):
    return (d_y - y * (d_y * y).sum(axis=-1, keepdims=True)) / r


@norm_backward.mistake(
    "rows-mixed", "You take one mean over the whole array. Each row has a mean of its own."
)
def _(y, r, d_y):
    return (d_y - y * (d_y * y).mean()) / r


@norm_backward.mistake("not-divided", "The division by r is missing. Both routes have it.")
def _(y, r, d_y):
    return right.norm_backward(y, r, d_y) * r


def distributions(axes):
    def fresh(rng, size):
        shape = lengths(rng, size, axes)
        return Case(unshifted_softmax(array(rng, *shape)), array(rng, *shape))

    return fresh


softmax_backward = Exercise(
    "softmax_backward",
    examples=[Case(floats([0.25, 0.75]), floats([4, 0])).gives(floats([0.75, -0.75]))],
    fresh=distributions(2),
    edges=[
        Edge(ONE_ROW, [], distributions(1)),
        Edge(MANY_AXES, [], distributions(3)),
        Edge("a probability of 0", [Case(floats([0.25, 0, 0.75], [0, 1, 0]), TABLE)]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Write out (8) for a row of two. Which factor do all the terms of d_z[0] share?",
        "The bracket of (7) splits the sum in two. In the first half only j = i is left. In the "
        "second, p[i] can be taken out in front.",
        "The sum that remains is the mean of d_p, weighted by p. Take it along the last axis, "
        "with `keepdims=True`.",
    ],
)


@softmax_backward.mistake(
    "own-entry-only", "You count only how z[i] moves p[i]. It moves the rest of the row as well."
)
def _(p, d_p):
    return d_p * p * (1 - p)


@softmax_backward.mistake(
    "unweighted", "You sum d_p as it is. In (7), each d_p[j] comes with a factor p[j]."
)
def _(p, d_p):
    return p * (d_p - d_p.sum(axis=-1, keepdims=True))


@softmax_backward.mistake(
    "rows-mixed", "You take one sum over the whole array. Each row is a softmax of its own."
)
def _(p, d_p):
    return p * (d_p - (p * d_p).sum())


def attended(*stack, causal=False):
    def fresh(rng, size):
        t, s, c, e = lengths(rng, size, 4)
        t = s if causal else t
        q, k = array(rng, *stack, t, c) / 2, array(rng, *stack, s, c) / 2
        bias = np.where(np.tri(t, s), array(rng, t, s), -np.inf) if causal else 0
        p = unshifted_softmax(q @ swapped(k) / math.sqrt(c) + bias)
        return Case(q, k, array(rng, *stack, s, e), p, array(rng, *stack, t, e))

    return fresh


attention_backward = Exercise(
    "attention_backward",
    examples=[
        Case(
            floats([1]), floats([2], [2]), floats([4], [0]), floats([0.5, 0.5]), floats([1])
        ).gives([floats([0]), floats([1], [-1]), floats([0.5], [0.5])])
    ],
    fresh=attended(),
    edges=[
        Edge("a bias with a causal mask", [], attended(causal=True)),
        Edge("axes for batch and head", [], attended(2, 2)),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Write the way forward as four small steps. Which is the last, and what is its rule?",
        "From out = p @ v you get d_p and d_v. From d_p you get the gradient of the scores. Adding "
        "a fixed bias changes no gradient, but dividing by sqrt(c) does.",
        "`matmul_backward` and `softmax_backward` do nearly all of it.",
        "The first product is of q and the transpose of k. So its rule gives the gradient of that "
        "transpose, in shape (..., c, S), which you must turn back.",
    ],
)


@attention_backward.mistake(
    "scale-forgotten", "The scores were divided by sqrt(c), so d_q and d_k must be divided too."
)
def _(q, k, v, p, d_out):
    scale = math.sqrt(q.shape[-1])
    return right.attention_backward(q * scale, k * scale, v, p, d_out)


@attention_backward.mistake(
    "softmax-skipped", "You use d_p as the gradient of the scores. The softmax lies between them."
)
def _(q, k, v, p, d_out):
    d_products = d_out @ swapped(v) / math.sqrt(q.shape[-1])
    return d_products @ k, swapped(d_products) @ q, swapped(p) @ d_out


@attention_backward.mistake(
    "d-k-transposed", "You return the gradient of the transpose of k. Swap its last two axes back."
)
def _(q, k, v, p, d_out):
    d_q, d_k, d_v = right.attention_backward(q, k, v, p, d_out)
    return d_q, swapped(d_k), d_v


@attention_backward.mistake(
    "p-recomputed", "You compute p again, without the bias. Use the `p` that was saved."
)
def _(q, k, v, p, d_out):
    p = unshifted_softmax(q @ swapped(k) / math.sqrt(q.shape[-1]))
    return right.attention_backward(q, k, v, p, d_out)


def tape_of(leaves, *steps):
    """Each step is an operation and the places of its inputs."""
    tape = []
    for value in leaves:
        right.leaf(tape, value)
    for step in steps:
        right.record(tape, *step)
    return tape


def chain(rng, size):
    """Each value is used once, and leaves come in along the way."""
    tape = tape_of([array(rng, 2, 2)])
    for operation in ["multiply", *rng.choices(["add", "multiply", "matmul"], k=size // 4)]:
        places = [len(tape) - 1, right.leaf(tape, array(rng, 2, 2))]
        right.record(tape, operation, *rng.sample(places, 2))
    return Case(tape)


def wired(*steps, leaves=2):
    return lambda rng, size: Case(tape_of([array(rng, 2) for _ in range(leaves)], *steps))


def classifier():
    tape = tape_of([TABLE / 7, TABLE.T / 5], ("norm", 0), ("matmul", 2, 1))
    right.record(tape, "cross_entropy", 3, setting=[1, 0])
    return [Case(tape)]


backward_pass = Exercise(
    "backward_pass",
    examples=[
        Case(tape_of([floats(3), floats(4)], ("multiply", 0, 1))).gives(
            {0: floats(4), 1: floats(3)}
        )
    ],
    fresh=chain,
    edges=[
        Edge(
            "a value that is used more than once",
            [Case(tape_of([floats(3), floats(4)], ("multiply", 0, 1), ("add", 2, 0)))],
            wired(("multiply", 0, 1), ("multiply", 2, 2), ("add", 3, 2)),
        ),
        Edge(
            "a sum that hands one array to both inputs",
            [],
            wired(("multiply", 0, 1), ("add", 0, 1), ("add", 2, 3)),
        ),
        Edge(
            "records that do not lead to the loss",
            [Case(tape_of([TABLE, floats(1, 2)]))],
            wired(("add", 0, 2), ("multiply", 0, 1), leaves=3),
        ),
        Edge("a loss of shape ()", classifier),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "When can you be sure that a record's gradient is complete?",
        "Keep a gradient for each place. That of the last value is all ones. Go from the last "
        "record to the first, and add what its rule returns to the gradients of its inputs.",
        "`np.ones_like` and `np.zeros_like` make the starting values, and `zip` pairs "
        '`entry["inputs"]` with what `apply_rule` returns.',
        "A rule may return the very array that it was given, even twice. If you keep that array "
        "and later change it with +=, you change another place's gradient too.",
    ],
)


def leaves_of(tape):
    return [place for place, entry in enumerate(tape) if entry["operation"] == "leaf"]


def passed_back(tape, combine):
    """The gradients of all places, if `combine(old, new)` joins two that meet."""
    found = {len(tape) - 1: np.ones_like(tape[-1]["value"])}
    for place, entry in reversed(list(enumerate(tape))):
        if place in found:
            for source, new in zip(entry["inputs"], right.apply_rule(entry, found[place])):
                found[source] = combine(found[source], new) if source in found else new
    return found


def of_leaves(tape, found):
    return {place: found.get(place, 0 * tape[place]["value"]) for place in leaves_of(tape)}


@backward_pass.mistake(
    "overwritten", "A second gradient for a place replaces the first. The uses of a value add up."
)
def _(tape):
    return of_leaves(tape, passed_back(tape, lambda old, new: new))


@backward_pass.mistake(
    "added-in-place",
    "You add with += to an array that a rule returned. A sum hands the same array to both its "
    "inputs, so both gradients change. Make a new array.",
)
def _(tape):
    return of_leaves(tape, passed_back(tape, lambda old, new: np.add(old, new, out=old)))


@backward_pass.mistake(
    "unused-left-out", "A leaf that does not lead to the loss is missing. Its gradient is zeros."
)
def _(tape):
    found = passed_back(tape, np.add)
    return {place: found[place] for place in leaves_of(tape) if place in found}


@backward_pass.mistake("every-place", "You return the gradient of every record. Keep the leaves'.")
def _(tape):
    found = passed_back(tape, np.add)
    return {place: found.get(place, 0 * entry["value"]) for place, entry in enumerate(tape)}
