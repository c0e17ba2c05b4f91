"""Find the first step at which a function parts from the reference. No reference code is shown."""

import ast
import inspect
import math
from collections import Counter, defaultdict
from contextlib import suppress
from functools import lru_cache
from itertools import permutations, takewhile
from typing import Any, NamedTuple

import msgspec
import numpy as np

from grader.diagnose.show import subscripts
from grader.judge.compare import Difference, as_array, first_difference
from grader.judge.run import Run
from grader.kit.base import Kit
from grader.kit.declare import Case, Exercise, Near, Tolerance
from grader.runners.base import Allowance, Stopped
from grader.runtime.arguments import Arguments
from grader.runtime.calls import isolated
from grader.runtime.messages import Follow, Signature, Spot, Step
from grader.runtime.steps import follow, signature

STEPS = msgspec.msgpack.Decoder(list[Step])
LARGEST_CASE = 200_000  # bytes, packed
MOST_VALUES = 3000
FEW = 4
SPECIAL = "What is special there?"


class Parting(NamedTuple):
    words: str
    spot: Spot | None
    """Only where no other line can be at fault."""


class Reference(NamedTuple):
    lists: list[Signature]
    """The arguments that are lists, such as ids, which a wrong variable can equal by chance."""
    calls: list[Step]
    values: dict[tuple[int, ...], list[float]]
    """Every value on the way to the right answer, also in the functions that it calls, by shape."""

    def has(self, value: Signature) -> bool:
        if any(_same(value, given) for given in self.lists):
            return False
        return any(_same(value, (value[0], total)) for total in self.values.get(value[0], ()))


def first_parting(run: Run, case: Case) -> Parting | None:
    if not run.kit.has_reference or len(case.packed) > LARGEST_CASE:
        return None
    with suppress(Stopped, msgspec.DecodeError):
        [outcome] = run.call([case], Allowance(1), Follow([one.name for one in run.kit.order]))
        steps = STEPS.decode(outcome.value)
        is_whole = all(
            x.values and all(0 <= y < at for y in x.inputs) for at, x in enumerate(steps)
        )
        if steps[1:] and is_whole:
            return _parting(run, steps, _reference(run.kit, run.exercise, case))
    return None


def wrong_part(expected: Any, actual: Any, difference: Difference, tolerance: Tolerance) -> str:
    """Which numbers of an array are wrong, and what they have in common."""
    expected, path = _unrounded(expected, actual, tolerance), []
    for key in difference.path:
        if as_array(expected) is None:
            expected, actual = expected[key], actual[key]
            path.append(key)
    words = _in_an_array(as_array(expected), as_array(actual), tolerance)
    return f"Take the part at {subscripts(tuple(path))}. {words}" if path and words else words


def _in_an_array(expected: Any, actual: Any, tolerance: Tolerance) -> str:
    if expected is None or actual is None:
        return ""
    if actual.shape != expected.shape:
        is_regrouped = actual.size == expected.size and np.allclose(actual.flat, expected.flat)
        return (
            "Its numbers are right, and in the right order. Only their grouping is not."
            * is_regrouped
        )
    with np.errstate(all="ignore"):
        wrong = ~np.isclose(actual, expected, tolerance.relative, tolerance.absolute)
        if not wrong.any():
            return ""
        for name, change in (("an amount", actual - expected), ("a factor", actual / expected)):
            if expected.shape[-1] > 2 and np.allclose(change, change[..., :1], 1e-8, 0):
                return f"Each row is off by {name} that is the same all along it."
    if wrong.all():
        return "Every number in it is wrong, so look at a step that all of them go through."
    if wrong.size < FEW:  # among so few, one may be right by chance
        return ""
    for axis, name in ((-1, "row"), (0, "column")) if wrong.ndim == 2 else ():
        if not (lines := wrong.any(axis=axis)).all():
            numbers = [*map(str, np.flatnonzero(lines))]
            where = f"{name}s {_listed(numbers)}" if numbers[1:] else f"{name} {numbers[0]}"
            return f"It is right everywhere but in {where}. {SPECIAL}"
    places = _listed([str(place.tolist()) for place in np.argwhere(wrong)[:FEW]])
    return f"Of its {wrong.size} numbers, {wrong.sum()} are wrong, such as {places}. {SPECIAL}"


def _unrounded(expected: Any, actual: Any, tolerance: Tolerance) -> Any:
    """With a number in place of each published figure: the learner's own, where that is right."""
    if isinstance(expected, Near):
        return expected.value if first_difference(expected, actual, tolerance) else actual
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {key: _unrounded(x, actual.get(key), tolerance) for key, x in expected.items()}
    has_items = isinstance(actual, list | tuple) or getattr(actual, "ndim", 0) > 0
    if isinstance(expected, list | tuple) and has_items and len(expected) == len(actual):
        return [_unrounded(*pair, tolerance) for pair in zip(expected, actual)]
    return expected


def _parting(run: Run, steps: list[Step], reference: Reference) -> Parting | None:
    """Start from a value that is surely wrong, and go back to where it was made."""
    last, argument = _first_wrong_call(steps, reference.calls) or (steps[-1], 0)
    wrong, value = last, last.values[argument]
    while sources := [at for at in wrong.inputs if _same(steps[at].values[0], value)]:
        wrong = steps[sources[0]]  # it was only handed on
    first = wrong
    while strange := [at for at in first.inputs if not reference.has(steps[at].values[0])]:
        first = steps[min(strange)]
    earlier = takewhile(lambda step: step is not first, steps)
    known = (x for x in earlier if not x.is_call and x.values[0][0] and reference.has(x.values[0]))
    right = [*dict.fromkeys(step.name for step in known if step.name != first.name)]
    # A variable that is set again and again can hold a right value at the wrong time, a lone
    # number can be right by chance, and a right value may have been handed to the wrong place.
    times_set = Counter(step.name for step in steps if not step.is_call)
    sure = [f"`{name}`" for name in right if times_set[name] == 1][-FEW:]
    words = [f"On this input, the reference too computes your {_listed(sure)}."] if sure else []
    inputs = [steps[at] for at in first.inputs]
    is_sure = first is wrong and all(times_set[x.name] == 1 and x.values[0][0] for x in inputs)
    readers = {x.spot.line for x in steps if any(steps[at] is first for at in x.inputs)}
    is_only_use = times_set[first.name] == len(readers) == 1 and not value[0]
    is_sure = is_sure and (first is last or is_only_use or not reference.has(value))
    if last.is_call:
        callee = next(one for one in run.kit.order if one.name == last.name)
        names = [*inspect.signature(run.kit.reference(callee.lesson, callee.name)).parameters]
        given = f"gives {last.name} a different `{[*names, 'argument'][min(argument, len(names))]}`"
        words.append(f"Line {last.spot.line} {given} than the reference does.")
    elif not sure:
        return None
    elif first is wrong and first is not last:
        words.append("What you return is wrong.")
    if first is wrong and first is not last:
        words.append(f"That value is your `{first.name}`, from line {first.spot.line}.")
    elif first is not last and times_set[first.name] == 1:
        words.append(
            f"The first value that it never computes is `{first.name}`, on line {first.spot.line}."
        )
    elif first is last and not last.is_call:
        words.append(f"Line {last.spot.line} goes wrong from there, or a step is missing.")
    return Parting(" ".join(words), first.spot if is_sure else None)


def _first_wrong_call(steps: list[Step], right: list[Step]) -> tuple[Step, int] | None:
    """Calls that only one side makes, or makes more often, are no lead."""
    calls = [step for step in steps if step.is_call]
    own, theirs = (Counter(call.name for call in side) for side in (calls, right))
    left = list(right)
    for call in calls:
        alike = [x for x in left if x.name == call.name and len(x.values) == len(call.values)]
        if alike and own[call.name] == theirs[call.name]:
            nearest = min(alike, key=lambda other: len(_differing(call, other)))
            differing = _differing(call, nearest)
            # With another shape, it may be another right way, as on fewer rows.
            if differing and all(x[0] == y[0] for x, y in zip(call.values, nearest.values)):
                return call, differing[0]
            left.remove(nearest)
    return None


def _differing(call: Step, other: Step) -> list[int]:
    return [at for at, pair in enumerate(zip(call.values, other.values)) if not _same(*pair)]


def _same(first: Signature, second: Signature) -> bool:
    return first[0] == second[0] and math.isclose(first[1], second[1], rel_tol=1e-9, abs_tol=1e-11)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


@lru_cache(maxsize=500)
def _reference(kit: Kit, exercise: Exercise, case: Case) -> Reference:
    values: dict[tuple[int, ...], list[float]] = defaultdict(list)
    made: list[Any] = []

    def note(value: Any) -> Any:
        if len(made) < MOST_VALUES:
            made.append(value.copy() if isinstance(value, np.ndarray | list) else value)
        return value

    namespace: dict[str, Any] = {"_note_": note}
    with isolated():
        for _, text in sorted(kit.stand_in(exercise)[0].code):
            tree = ast.parse(text)
            tree.body = [x for x in tree.body if getattr(x, "module", None) not in kit.ids]
            exec(
                compile(ast.fix_missing_locations(_Noting().visit(tree)), "<noting>", "exec"),
                namespace,
            )
        arguments = Arguments(case.packed)
        namespace[exercise.name](*arguments.args, **arguments.kwargs)
        function = kit.reference(exercise.lesson, exercise.name)
        steps = follow(function, case.packed, [one.name for one in kit.order])
        for value in {id(value): value for value in made}.values():
            is_small = isinstance(value, np.ndarray) and value.ndim <= 3
            for form in (
                map(value.transpose, permutations(range(value.ndim))) if is_small else [value]
            ):
                shape, total = signature(form)
                values[shape].append(total)
    return Reference(
        [signature(x) for x in case.args if isinstance(x, list)],
        [step for step in steps if step.is_call],
        values,
    )


class _Noting(ast.NodeTransformer):
    """Passes the value of every expression through `_note_`."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr | ast.pattern | ast.arguments | ast.Slice):
            return node
        node = self.generic_visit(node)
        kinds = (
            ast.Name,
            ast.Call,
            ast.BinOp,
            ast.UnaryOp,
            ast.Compare,
            ast.Subscript,
            ast.ListComp,
            ast.List,
        )
        if isinstance(node, kinds) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return ast.Call(ast.Name("_note_", ast.Load()), [node], [])
        return node
