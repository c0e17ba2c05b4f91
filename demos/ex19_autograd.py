"""Draw a tape, and hold each rule against finite differences."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pictures import bars, heading, table
from rich.console import Console

Array = NDArray[np.float64]
Tape = list[dict[str, Any]]

NUDGE = 1e-5
CAUSAL = np.where(np.tri(4), 0.0, -np.inf)
# Each operation, with the shapes of its inputs and its setting.
CHECKED: dict[str, tuple[list[tuple[int, ...]], Any]] = {
    "add": ([(4, 1, 3), (2, 1)], None),
    "multiply": ([(4, 1, 3), (2, 1)], None),
    "matmul": ([(2, 3, 4), (4, 5)], None),
    "norm": ([(3, 5)], None),
    "softmax": ([(3, 5)], None),
    "attention": ([(2, 4, 3)] * 3, CAUSAL),
}


def demo(
    console: Console,
    leaf: Callable[[Tape, Array], int],
    record: Callable[..., int],
    numerical_gradient: Callable[[Callable[[Array], float], Array, float], Array],
    backward_pass: Callable[[Tape], dict[int, Array]],
) -> None:
    tape: Tape = []
    x, y = leaf(tape, np.array([3.0])), leaf(tape, np.array([4.0]))
    record(tape, "add", record(tape, "multiply", x, y), x)
    slopes = {place: f"{slope[0]:g}" for place, slope in backward_pass(tape).items()}
    rows = [
        (
            str(place),
            entry["operation"],
            ", ".join(map(str, entry["inputs"])),
            f"{entry['value'][0]:g}",
            slopes.get(place, ""),
        )
        for place, entry in enumerate(tape)
    ]
    console.print(heading("The tape of x * y + x", "One pass back gives each leaf its gradient."))
    console.print(table(["place", "operation", "inputs", "value", "gradient"], rows))

    def tape_of(operation: str, inputs: list[Array]) -> Tape:
        tape: Tape = []
        places = [leaf(tape, value) for value in inputs]
        out = record(tape, operation, *places, setting=CHECKED[operation][1])
        # A plain sum would test little: that of a softmax is always 1.
        mix = np.random.default_rng(1).normal(size=tape[out]["value"].shape)
        record(tape, "multiply", out, leaf(tape, mix))
        return tape

    def gap(operation: str, inputs: list[Array], place: int) -> float:
        def loss(value: Array) -> float:
            changed = [*inputs[:place], np.asarray(value), *inputs[place + 1 :]]
            return float(tape_of(operation, changed)[-1]["value"].sum())

        exact = np.asarray(backward_pass(tape_of(operation, inputs))[place])
        estimate = numerical_gradient(loss, inputs[place], NUDGE)
        return float(np.abs(exact - estimate).max() / np.abs(estimate).max())

    rng = np.random.default_rng(0)
    digits = {}
    for operation, (shapes, _) in CHECKED.items():
        inputs = [rng.normal(size=shape) for shape in shapes]
        worst = max(gap(operation, inputs, place) for place in range(len(inputs)))
        digits[operation] = -np.log10(max(worst, 1e-16))
    entries = sum(int(np.prod(shape)) for shapes, _ in CHECKED.values() for shape in shapes)
    caption = (
        f"The number of digits in which each rule agrees with finite differences, for h = {NUDGE}. "
        "A right rule gets 7 or more, and a wrong one hardly any. The estimates took "
        f"{2 * entries} runs, two for each number of the inputs."
    )
    console.print(heading("A gradient check", caption))
    console.print(bars(digits, digits.values(), digits=1))
