"""Break the solutions one small change at a time, and list the changes that keep full marks.

    python scripts/mutate_solutions.py [-l LESSON]...

Each survivor is either right on every input that its docstring allows, or a gap in the checks.
"""

import argparse
import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from copy import copy
from typing import Any

from grader.errors import BadInput, GraderFault
from grader.grading import grade, show_none
from grader.kit.base import Kit
from grader.kit.locate import live, open_kit
from grader.runners.base import Limits, Runner
from grader.runners.processes import start_runner
from grader.runtime.source import Cell, Source
from grader.submission import Submission

LIMITS = Limits(seconds=1)
OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Add: [ast.Sub, ast.Mult], ast.Sub: [ast.Add], ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv], ast.FloorDiv: [ast.Div, ast.Mod], ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult], ast.MatMult: [ast.Mult], ast.BitXor: [ast.BitOr, ast.Add],
    ast.And: [ast.Or], ast.Or: [ast.And], ast.Is: [ast.IsNot], ast.IsNot: [ast.Is],
    ast.Lt: [ast.LtE, ast.Gt, ast.NotEq], ast.LtE: [ast.Lt, ast.GtE, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt, ast.NotEq], ast.GtE: [ast.Gt, ast.LtE, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE], ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn], ast.NotIn: [ast.In],
}  # fmt: skip
NAMES = {
    "min": "max", "max": "min", "argmin": "argmax", "argmax": "argmin", "any": "all", "all": "any",
    "sum": "max", "mean": "sum", "cumsum": "cumprod", "sorted": "list", "set": "list",
    "log": "log2", "exp": "exp2", "zeros": "ones", "inf": "nan", "e": "pi", "float": "int",
    "values": "keys", "setdefault": "get", "index": "count", "log_softmax": "softmax",
}  # fmt: skip


def changed[Node: ast.AST](node: Node, **fields: Any) -> Node:
    twin = copy(node)
    vars(twin).update(fields)
    return twin


def variants(node: ast.AST) -> Iterator[ast.AST]:
    """What could stand in this node's place."""
    if isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef):
        yield ast.Pass()
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), []))
            if isinstance(node, ast.BinOp):
                yield from (node.left, node.right)
            if isinstance(node, ast.BoolOp):
                yield from node.values
        case ast.Compare(ops=[first, *rest]):
            yield from (changed(node, ops=[other(), *rest]) for other in OPERATORS[type(first)])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(number) | float(number)):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Constant(value=str(text)):
            yield ast.Constant(text + " ")
        case ast.Name(id=name, ctx=ast.Load()) if name in NAMES:
            yield changed(node, id=NAMES[name])
        case ast.Attribute(attr=name) if name in NAMES:
            yield changed(node, attr=NAMES[name])
        case ast.Slice():
            bounds = [bound for bound in ("lower", "upper", "step") if getattr(node, bound)]
            yield from (changed(node, **{bound: None}) for bound in bounds)
        case ast.Break():
            yield ast.Continue()
        case ast.Call():
            yield from call_variants(node)


def call_variants(call: ast.Call) -> Iterator[ast.AST]:
    for dropped in call.keywords:
        yield changed(call, keywords=[kept for kept in call.keywords if kept is not dropped])
    if len(call.args) == 1:
        yield call.args[0]
    elif call.args:
        yield changed(call, args=call.args[:-1])
        yield changed(call, args=[*call.args[:-2], call.args[-1], call.args[-2]])
    elif isinstance(call.func, ast.Attribute):
        yield call.func.value


def mutants(node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST, ast.AST]]:
    """Each copy of `node` with one change, the part that was replaced, and its replacement."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return  # a docstring
    yield from ((variant, node, variant) for variant in variants(node))
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns"):
            continue
        children = value if isinstance(value, list) else [value]
        for place, child in enumerate(children):
            for mutant, old, new in mutants(child) if isinstance(child, ast.AST) else ():
                siblings = [*children[:place], mutant, *children[place + 1 :]]
                replacement = siblings if isinstance(value, list) else mutant
                yield changed(node, **{field: replacement}), old, new


def losers(kit: Kit, runner: Runner, id: str, module: ast.Module) -> set[str]:
    """The exercises that lose points when `module` is handed in among the other solutions."""
    texts = {other: kit.solution(other) for other in kit.ids}
    texts[id] = ast.unparse(module)
    sources = {name: Source(f"{name}.py", (Cell(text),)) for name, text in texts.items()}
    result = grade(Submission(id="mutant", modules=sources), kit, runner, [id], 1, show_none)
    for exercise in result.exercises:
        if exercise.score is None:
            raise GraderFault(f"{exercise.name} could not be graded. {exercise.message}")
    return {exercise.name for exercise in result.exercises if exercise.score != exercise.max_score}


def verdicts(kit: Kit, runner: Runner, id: str) -> Iterator[str]:
    """Yield "killed" or "survived" for each mutant of a lesson, and print the survivors."""
    module = ast.parse(kit.solution(id))
    if failing := losers(kit, runner, id, module):
        raise GraderFault(f"{min(failing)} loses points before any change is made.")
    graded = set(kit.exercise_names[id])
    for function in (item for item in module.body if isinstance(item, ast.FunctionDef)):
        witnesses = graded if function.name.startswith("_") else graded & {function.name}
        for mutant, old, new in mutants(function) if witnesses else ():
            body = [mutant if item is function else item for item in module.body]
            if witnesses & losers(kit, runner, id, changed(module, body=body)):
                yield "killed"
                continue
            place = f"solutions/{id}.py:{getattr(old, 'lineno', '')} {function.name}"
            before, after = (" ".join(ast.unparse(part).split()) for part in (old, new))
            print(f"{place}: {before}  ->  {after}", flush=True)
            yield "survived"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("-l", "--lesson", action="append", help="a number or name (default: all)")
    try:
        kit = live(open_kit(), "Mutation")
        ids = kit.select(parser.parse_args().lesson)
        with closing(start_runner(LIMITS)) as runner:
            totals = Counter(verdict for id in ids for verdict in verdicts(kit, runner, id))
    except (BadInput, GraderFault) as error:
        parser.exit(2, f"{error}\n")
    print(f"{totals.total()} mutants, {totals['killed']} killed, {totals['survived']} survived")


if __name__ == "__main__":
    main()
