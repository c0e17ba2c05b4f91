"""The small edits that might mend a function: the slips that people make, undone."""

import ast
import math
from collections.abc import Collection, Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

SLIP, SWAP, PATCH = range(3)
"""An edit's rank: a sign or a number; a name or a part dropped; something added. The later ones
can more often make up for a slip on another line."""

OPERATORS: list[tuple[type[ast.AST], ...]] = [
    (ast.Add, ast.Sub, ast.Mult),
    (ast.Mult, ast.Div, ast.MatMult, ast.Pow),
    (ast.Div, ast.FloorDiv, ast.Mod),
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
    *((ast.In, ast.NotIn), (ast.Is, ast.IsNot), (ast.And, ast.Or), (ast.BitAnd, ast.BitOr)),
]
CONFUSED = """
    min max sum len; any all; sorted list set; int round float; log log2 log10 exp; sum mean max;
    argmax argmin; argsort sort; maximum minimum; std var; floor ceil; tril triu; keys values items;
    append extend; zeros ones; zeros_like ones_like; cumsum cumprod; find rfind; bisect_left
    bisect_right; sqrt square abs; hstack vstack; sin cos tanh; T size ndim; startswith endswith
"""
REDUCING = (
    {"axis": -1},
    {"axis": 0},
    {"axis": 1},
    {"keepdims": True},
    {"axis": -1, "keepdims": True},
)
PLACES = ("_a", "_b", "_c")
TOTALS = ("len({})", "sum({}.values())", "{}.sum()", "{}.sum(axis=-1, keepdims=True)")
OPTIONS: dict[str, tuple[dict[str, Any], ...]] = {
    **dict.fromkeys(("sum", "mean", "max", "min", "var", "std", "argmax", "cumsum"), REDUCING),
    **dict.fromkeys(("concatenate", "stack"), REDUCING[:3]),
    **dict.fromkeys(("sorted", "sort"), ({"reverse": True},)),
    **dict.fromkeys(("tril", "triu"), ({"k": 1}, {"k": -1})),
    "argsort": ({"kind": "stable"},),
    "searchsorted": ({"side": "right"},),
    "enumerate": ({"start": 1},),
}


class Scope(NamedTuple):
    """What an edit may put in."""

    parameters: list[str]
    variables: list[str]
    functions: list[str]
    keys: list[Collection[str]]
    """The keys of each dict among the arguments."""


def changed[Node: ast.AST](node: Node, **fields: Any) -> Node:
    return type(node)(**vars(node) | fields)


def filled(template: str, *parts: ast.AST) -> Any:
    """The expression that this Python makes, with these parts in place of _a, _b and _c."""

    def fill(node: Any) -> Any:
        if isinstance(node, ast.Name) and node.id in PLACES[: len(parts)]:
            return parts[PLACES.index(node.id)]
        if isinstance(node, list):
            return [*map(fill, node)]
        if (
            isinstance(node, ast.AST)
            and node._fields
            and not isinstance(node, ast.Constant | ast.Name)
        ):
            return changed(node, **{name: fill(value) for name, value in ast.iter_fields(node)})
        return node

    return fill(_parsed(template))


@cache
def _parsed(template: str) -> ast.expr:
    return ast.parse(template, mode="eval").body


@cache
def _confused_with(name: str) -> list[str]:
    groups = (group.split() for group in CONFUSED.split(";"))
    return [*dict.fromkeys(x for group in groups if name in group for x in group if x != name)]


def _operators(operator: ast.AST) -> Iterator[Any]:
    kinds = (kind for group in OPERATORS if type(operator) in group for kind in group)
    return (kind() for kind in dict.fromkeys(kinds) if kind is not type(operator))


def expression_edits(
    node: ast.expr, parent: ast.AST, scope: Scope, patches: bool
) -> Iterator[tuple[int, ast.expr]]:
    if isinstance(parent, ast.Call) and parent.func is node:
        yield from ((SLIP, edit) for edit in (() if patches else _called(node, scope)))
    elif patches:
        yield from ((PATCH, filled(template, node)) for template in _patches(node, parent, scope))
    else:
        for edit in _slips(node, scope):
            is_swap = isinstance(node, ast.Name) or type(edit) is not type(node)
            yield SWAP if is_swap else SLIP, edit
        if isinstance(node, ast.Call):
            yield from ((SLIP, edit) for edit in _left_out_of(node, scope))


def _called(node: ast.expr, scope: Scope) -> Iterator[ast.expr]:
    if isinstance(node, ast.Attribute):
        yield from (changed(node, attr=other) for other in _confused_with(node.attr))
    elif isinstance(node, ast.Name):
        own = [x for x in scope.functions if x != node.id and node.id in scope.functions]
        yield from (changed(node, id=other) for other in [*own, *_confused_with(node.id)])


def _slips(node: ast.expr, scope: Scope) -> Iterator[ast.expr]:
    match node:
        case ast.Name(name) if name in scope.variables:
            yield from (changed(node, id=other) for other in scope.variables if other != name)
        case ast.Constant(value):
            yield from (changed(node, value=other) for other in _constants(value, scope))
        case ast.BinOp(left, operator, right):
            yield from (changed(node, op=other) for other in _operators(operator))
            yield from (changed(node, left=right, right=left), left, right)
            for side, call in (
                ("left", left),
                ("right", right),
            ):  # a call's bracket closed too soon
                if isinstance(call, ast.Call) and call.args:
                    inner = changed(node, **{side: call.args[0]})
                    yield changed(call, args=[inner, *call.args[1:]])
            if isinstance(left, ast.List) and len(left.elts) == 1:  # one row, many times over
                yield filled("[_a for _ in range(_b)]", left.elts[0], right)
            if isinstance(left, ast.BinOp):  # brackets left out
                yield changed(left, right=changed(node, left=left.right))
            if isinstance(right, ast.BinOp):
                yield changed(right, left=changed(node, right=right.left))
        case ast.BoolOp(operator, values):
            yield from (*(changed(node, op=other) for other in _operators(operator)), *values)
        case ast.Compare(_, operators):
            for at, comparison in enumerate(operators):
                for other in _operators(comparison):
                    yield changed(node, ops=[*operators[:at], other, *operators[at + 1 :]])
        case ast.UnaryOp(_, inner) | ast.Attribute(inner, "T"):
            yield inner
        case ast.IfExp(_, body, otherwise):
            yield from (body, otherwise)
        case ast.Tuple(items) | ast.List(items):
            yield from (changed(node, elts=other) for other in _swaps(items))
        case ast.Subscript(inner, index):
            yield from (inner, *(changed(node, slice=other) for other in _indices(index)))
        case ast.Call(function, arguments, keywords):
            yield from (changed(node, args=other) for other in _swaps(arguments))
            yield from (one for one in arguments[:2] if not isinstance(one, ast.Starred))
            yield from [function.value] if isinstance(function, ast.Attribute) else ()
            yield from [changed(node, args=arguments[:-1])] if arguments[1:] else ()
            if arguments and isinstance(within := arguments[0], ast.BinOp):  # or too late
                for side in ("left", "right"):
                    call = changed(node, args=[getattr(within, side), *arguments[1:]])
                    yield changed(within, **{side: call})
            for keyword in keywords:
                yield changed(node, keywords=[one for one in keywords if one is not keyword])
        case ast.ListComp() | ast.DictComp() | ast.SetComp() | ast.GeneratorExp():
            if (last := node.generators[-1]).ifs:
                yield changed(node, generators=[*node.generators[:-1], changed(last, ifs=[])])
            item = node.value if isinstance(node, ast.DictComp) else node.elt
            if item and isinstance(node, ast.DictComp | ast.SetComp):  # which keep one of each
                every = changed(
                    filled("[0 for _ in _a]", item), elt=item, generators=node.generators
                )
                yield filled("dict(enumerate(_a))", every) if hasattr(node, "key") else every


def _constants(value: object, scope: Scope) -> list[Any]:
    others: list[Any] = []
    if isinstance(value, bool):
        others = [not value]
    elif isinstance(value, int | float):
        others = [0, 1, -value, *([value + 1, value - 1] if value % 1 == 0 else [])]
        others += [float("inf"), 0.5, 2.0] if isinstance(value, float) or value > 99 else []
        others += [math.e] * (value == 2) + [math.ulp(0)] * (0 < value < 1e-3)
    elif isinstance(value, str):
        others = [key for keys in scope.keys if value in keys for key in keys]
        others += ["left", "right"] if value in ("left", "right") else [""]
    return [other for other in dict.fromkeys(others) if other != value]


def _swaps(items: list[ast.expr]) -> Iterator[list[ast.expr]]:
    for at, (first, second) in enumerate(pairwise(items[:5])):
        yield [*items[:at], second, first, *items[at + 2 :]]


def _indices(index: ast.expr) -> Iterator[ast.expr]:
    if isinstance(index, ast.Slice):
        yield changed(index, lower=index.upper, upper=index.lower)
        yield changed(index, lower=None if index.lower else _parsed("1"))
        yield changed(index, upper=None if index.upper else _parsed("-1"))
        if index.lower and isinstance(index.upper, ast.BinOp):  # the pieces of a row, by number
            lower, upper = (
                filled(x, index.lower, index.upper.right) for x in ("_a * _b", "(_a + 1) * _b")
            )
            yield changed(index, lower=lower, upper=upper)
        if bound := index.upper and not index.lower and filled("-_a", index.upper):
            yield changed(index, lower=bound, upper=None)
    elif isinstance(index, ast.Tuple) and len(index.elts) > 1:
        first, second, *rest = index.elts
        yield from (changed(index, elts=other) for other in _swaps(index.elts))
        yield from (changed(index, elts=[other, second, *rest]) for other in _indices(first))
        yield from (changed(index, elts=[first, other, *rest]) for other in _indices(second))
        if isinstance(first, ast.Slice) and not isinstance(second, ast.Slice):  # one from each row
            yield changed(index, elts=[filled("list(range(len(_a)))", second), second, *rest])


def target_edits(target: ast.expr) -> Iterator[ast.expr]:
    if isinstance(target, ast.Subscript):
        yield from (changed(target, slice=other) for other in _indices(target.slice))
    elif isinstance(target, ast.Tuple):
        yield from (changed(target, elts=other) for other in _swaps(target.elts))


def _left_out_of(call: ast.Call, scope: Scope) -> Iterator[ast.expr]:
    name = _name_called(call)
    given = {keyword.arg for keyword in call.keywords}
    for options in OPTIONS.get(name, ()):
        if given.isdisjoint(options):
            more = filled(f"f({', '.join(f'{key}={value!r}' for key, value in options.items())})")
            yield changed(call, keywords=[*call.keywords, *more.keywords])
    if name in scope.functions or name in ("log", "get"):
        passed = {getattr(argument, "id", None) for argument in call.args}
        for other in (*(x for x in scope.variables if x not in passed), str(math.e)):
            yield changed(call, args=[*call.args, _parsed(other)])
    if name == "reshape" and isinstance(call.func, ast.Attribute):
        for other in scope.parameters:
            yield filled(f"_a.reshape(len({other}), -1)", call.func.value)
    if OPTIONS.get(name) is REDUCING and isinstance(call.func, ast.Attribute):
        yield filled("_a[-1]", call.args[0] if call.args else call.func.value)
    if name in scope.functions and len(call.args) == 1:
        yield from (filled(f"{other}(_a)", *call.args) for other in ("min", "max", "sum"))
    if name == "len" and call.args:
        yield filled("sum(_a.values())", call.args[0])
    if name == "range" and len(call.args) == 1:
        yield filled("range(1, _a)", *call.args)
    if name == "values" and isinstance(call.func, ast.Attribute):
        yield filled("[_a[key] for key in sorted(_a)]", call.func.value)
    if name in ("pow", "power") and call.args[1:]:
        yield filled("_a ** _b", *call.args)
    if name == "fromkeys" and call.args[1:]:
        yield filled("{key: _b for key in _a}", *call.args)
    if name == "exp" and call.args:
        yield filled("2 ** _a", call.args[0])


def _patches(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[str]:
    """Templates for what may have been left out around an expression."""
    callee, called = _name_called(parent), _name_called(node)
    operator = getattr(parent, "op", None)
    if isinstance(node, ast.Constant):
        yield from scope.parameters if isinstance(node.value, int | float) else ()
        is_whole = isinstance(parent, ast.Return | ast.Assign | ast.AugAssign)
        yield from (f"_a / {name}" for name in scope.variables[:8] if is_whole and node.value)
        yield from (f"1 / {name}" for name in scope.parameters if is_whole and not node.value)
        return
    is_index = isinstance(parent, ast.Slice | ast.Tuple) or getattr(parent, "slice", None) is node
    is_count = called == "len" or callee == "range" or isinstance(operator, ast.Pow | ast.Div)
    if is_index or is_count or isinstance(parent, ast.Compare | ast.Return):
        yield from ("_a + 1", "_a - 1")
    if isinstance(operator, ast.MatMult):
        yield "_a.T"
    if isinstance(parent, ast.FormattedValue) or callee == "format":
        yield "str(_a).zfill(2)"
    if isinstance(parent, ast.Subscript) and node is parent.value and called:
        yield "_a[::-1]"
    if called and isinstance(parent, ast.Assign | ast.BinOp):  # a count or a place, found wrongly
        yield from (f"len({name}){less}" for name in scope.variables[:8] for less in ("", " - 1"))
    if isinstance(node, ast.Name) and isinstance(operator, ast.Mult | ast.Div):  # another total
        for name in scope.parameters[:3]:
            yield from (total.format(name) for total in TOTALS)
    if isinstance(parent, ast.Compare | ast.BinOp) and getattr(node, "id", "") in scope.parameters:
        yield "__import__('numpy').array(_a)"
    if isinstance(operator, ast.Div):
        yield from ("_a ** 0.5", "_a ** 2")
    if isinstance(node, ast.Name) and node.id in scope.variables:
        yield "_a[-1]"
    if isinstance(node, ast.Name) and node.id in scope.parameters:
        yield from ("_a[:-1]", "_a[1:]", "_a - _a.max(axis=-1, keepdims=True)")
    if isinstance(parent, ast.Return | ast.Assign) and node is parent.value:
        yield from ("-_a", "_a.T", "_a.copy()", "_a[::-1]", "2 * _a")
    if isinstance(parent, ast.Return):
        yield from ("sorted(_a)", f"{math.e} ** _a", "2 ** _a")
        for name in scope.parameters:
            yield from (f"_a / len({name})", f"_a / {name}.sum()")
    if isinstance(
        parent, ast.Return | ast.BinOp | ast.Compare | ast.Assign | ast.AugAssign | ast.Slice
    ):
        yield from (f"_a {sign} {name}" for name in scope.variables[:8] for sign in "+*/")
    if isinstance(parent, ast.Return | ast.Assign):
        yield from (f"_a * (1 - {name})" for name in scope.parameters)
    if callee in ("min", "max", "list", "sorted") or getattr(parent, "iter", None) is node:
        yield from ("sorted(_a)", "set(_a)", "_a[::-1]")
    if callee in ("argsort", "sort", "exp"):
        yield "-_a"
    if getattr(parent, "test", None) is node:
        yield "not _a"


def _name_called(node: ast.AST) -> str:
    function = getattr(node, "func", None)
    return getattr(function, "attr", None) or getattr(function, "id", "")


def statement_edits(node: ast.stmt, scope: Scope) -> Iterator[tuple[ast.stmt, list[Any]]]:
    """Each with the statement that it is about, and what takes the place of `node`."""
    if not isinstance(node, ast.Return | ast.For | ast.While | ast.FunctionDef):
        yield node, []
    place: dict[str, Any] = {"lineno": node.lineno, "col_offset": node.col_offset}
    match node:
        case ast.AugAssign(target, operator, value):
            yield from ((node, [changed(node, op=other)]) for other in _operators(operator))
            read = changed(target, ctx=ast.Load())
            for new in (value, ast.BinOp(read, operator, value, **place)):
                yield node, [ast.Assign([target], new, **place)]
            yield from ((node, [changed(node, target=other)]) for other in target_edits(target))
            if isinstance(target, ast.Subscript) and not _has_slice(target):
                add = filled(
                    "__import__('numpy').add.at(_a, _b, _c)", target.value, target.slice, value
                )
                yield node, [ast.Expr(add, **place)]  # an index that comes twice
        case ast.If(ast.Compare(left, [_], [right]), body):  # the best so far is not noted
            for best, new in ((left, right), (right, left)):
                if isinstance(best, ast.Name):
                    noted = ast.Assign([changed(best, ctx=ast.Store())], new, **place)
                    yield body[-1], [changed(node, body=[*body, noted])]
        case ast.Assign([target], value):
            if (
                isinstance(target, ast.Subscript)
                and isinstance(value, ast.Dict)
                and not _has_slice(target)
            ):
                update = filled(
                    "_a.setdefault(_b, {}).update(_c)", target.value, target.slice, value
                )
                yield node, [ast.Expr(update, **place)]
            if isinstance(target, ast.Name | ast.Subscript):
                yield node, [ast.AugAssign(target, ast.Add(), value, **place)]
            yield from ((node, [changed(node, targets=[other])]) for other in target_edits(target))
        case ast.Expr(value):
            yield node, [ast.Return(value, **place)]
            for first in getattr(value, "args", [])[:1]:  # a result that is thrown away
                if isinstance(first, ast.Name):
                    yield node, [ast.Assign([changed(first, ctx=ast.Store())], value, **place)]
        case ast.Break() | ast.Continue():
            yield node, [(ast.Continue if isinstance(node, ast.Break) else ast.Break)(**place)]
        case ast.For(target):
            yield from ((node, [changed(node, target=other)]) for other in target_edits(target))
    if isinstance(node, ast.If) and node.orelse and isinstance(node.orelse[0], ast.If):
        yield node.orelse[0], [changed(node, orelse=[]), *node.orelse]  # an elif for an if
    if isinstance(node, ast.For | ast.While):
        for update in _moved_on(node, scope):
            yield node.body[-1], [changed(node, body=[*node.body, update])]
    if isinstance(node, ast.For | ast.While | ast.If) and node.body[1:] and not node.orelse:
        *rest, last = node.body
        if not any(isinstance(x, ast.Break | ast.Continue) for x in ast.walk(last)):
            yield last, [changed(node, body=rest), last]  # dedented


def _moved_on(loop: ast.For | ast.While, scope: Scope) -> Iterator[ast.stmt]:
    """Assignments that a loop may lack: to a variable that it reads and never sets."""
    names = [part for one in loop.body for part in ast.walk(one) if isinstance(part, ast.Name)]
    stored = dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Store))
    for name in dict.fromkeys(name.id for name in names):
        if name in scope.variables and name not in stored:
            yield from (ast.parse(f"{name} = {new}").body[0] for new in [*stored][:4])


def _has_slice(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Slice) for part in ast.walk(node))


def pair_edits(node: ast.stmt, after: ast.stmt) -> Iterator[tuple[ast.stmt, list[Any]]]:
    """What takes the place of two statements: the other order, or the second one indented."""
    if not isinstance(after, ast.Return):
        yield node, [after, node]
        if isinstance(node, ast.For | ast.While | ast.If):
            yield after, [changed(node, body=[*node.body, after])]
        if isinstance(node, ast.If) and isinstance(after, ast.If) and not node.orelse:
            yield after, [changed(node, orelse=[after])]  # an if for an elif
