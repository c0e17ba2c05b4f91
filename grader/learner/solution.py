"""An exercise's solution, to be read: whole, or as a skeleton with the shapes of its values."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType

from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.learner.tracing import Tracer, shape_of
from grader.runtime.arguments import Arguments

BLANK = "___"
LARGEST_CASE = 200_000  # bytes, packed


@dataclass(eq=False)
class Row:
    """One statement, or the head of one."""

    code: str
    blanked: str
    shapes: str = ""


def solution_lines(kit: Kit, exercise: Exercise) -> Iterator[str]:
    """As it was written, without docstrings. A blank line comes before each function."""
    text = kit.solution(exercise.lesson)
    lines = text.split("\n")
    for node in _functions(text, exercise.name):
        spec = node.body[0]
        skipped = _lines_of(spec) if ast.get_docstring(node) else range(0)
        yield ""
        yield from (lines[number - 1] for number in _lines_of(node) if number not in skipped)


def skeleton(kit: Kit, exercise: Exercise) -> list[Row]:
    text = kit.solution(exercise.lesson)
    module = ast.Module([*_functions(text, exercise.name)], [])
    shapes = _shapes(kit, exercise, {node.name for node in _functions(text, exercise.name)})
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            node.body = (node.body[1:] if ast.get_docstring(node) else node.body) or [ast.Pass()]
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    plain = ast.unparse(module)  # which puts each statement on one line
    tree = ast.parse(plain)
    pairs = [*zip(_statements(module), _statements(tree))]
    for _, statement in pairs:
        _blank(statement)
    rows = [Row(*lines) for lines in zip(plain.split("\n"), ast.unparse(tree).split("\n"))]
    for written, statement in pairs:
        row = rows[statement.lineno - 1]
        row.shapes = "; ".join(shapes.get(getattr(written, "lineno", 0), []))
        if row.code != row.blanked and not hasattr(written, "body"):
            indent = row.code.removesuffix(row.code.lstrip())
            row.code = indent + (ast.get_source_segment(text, written) or row.code.lstrip())
    return rows


def _functions(text: str, name: str) -> list[ast.FunctionDef]:
    """The exercise, and the private helpers that it uses, which no stub holds."""
    functions = {n.name: n for n in ast.parse(text).body if isinstance(n, ast.FunctionDef)}
    wanted = [name] if name in functions else []
    for one in wanted:
        used = {node.id for node in ast.walk(functions[one]) if isinstance(node, ast.Name)}
        wanted += [x for x in functions if x in used and x.startswith("_") and x not in wanted]
    return [node for node in functions.values() if node.name in wanted]


def _lines_of(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or 0) + 1)


def _statements(tree: ast.AST) -> Iterator[ast.stmt]:
    return (node for node in ast.walk(tree) if isinstance(node, ast.stmt))


def _blank(statement: ast.stmt) -> None:
    for field in ("value", "test", "iter", "exc"):
        if expression := getattr(statement, field, None):
            setattr(statement, field, _blanked(expression))
    for target in getattr(statement, "targets", [getattr(statement, "target", None)]):
        if isinstance(target, ast.Subscript):
            target.slice = ast.Name(BLANK)


def _blanked(node: ast.expr) -> ast.expr:
    """A comprehension is a loop, so it keeps its form."""
    if isinstance(node, ast.Tuple):
        return ast.Tuple([*map(_blanked, node.elts)])
    if not isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp):
        return ast.Name(BLANK)
    for part in (node, *node.generators):
        for field in {"elt", "key", "value", "iter"}.intersection(part._fields):
            setattr(part, field, ast.Name(BLANK))
    for loop in node.generators:
        loop.ifs = [ast.Name(BLANK) for _ in loop.ifs]
    return node


def _shapes(kit: Kit, exercise: Exercise, names: set[str]) -> dict[int, list[str]]:
    """By line, for the public call that runs most lines and best tells its sizes apart."""
    function, cases = kit.reference(exercise.lesson, exercise.name), kit.check(exercise, 0).cases
    calls = []
    for case in [one for one in cases if len(one.packed) < LARGEST_CASE] or cases[:1]:
        arguments = Arguments(case.packed)
        with _Shapes(lambda frame: frame.f_code.co_name in names, shape_of) as tracer:
            function(*arguments.args, **arguments.kwargs)
        calls.append(tracer.by_line)
    return max(
        calls, key=lambda call: (len(call), len({*re.findall(r"\d+", str([*call.values()]))}))
    )


class _Shapes(Tracer):
    def __enter__(self) -> _Shapes:
        self.by_line: dict[int, list[str]] = {}
        return super().__enter__()

    def ran(self, frame: FrameType, line: int, values: dict[str, str]) -> None:
        self.by_line.setdefault(line, [f"{name}: {shape}" for name, shape in values.items()])
