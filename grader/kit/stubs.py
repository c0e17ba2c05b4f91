"""Make a learner's stub from a solution, so that each spec is written once."""

import ast
import io
import re
import tokenize
from collections.abc import Collection, Iterator
from itertools import accumulate

from grader.kit.excerpts import names_bound

Function = ast.FunctionDef | ast.AsyncFunctionDef
Edit = tuple[int, int, str]
"""Where a piece of text starts and ends, and what takes its place."""

EMPTY = "raise NotImplementedError"


def make_stub(solution: str, provided: Collection[str], exercises: Collection[str] = ()) -> str:
    """Empty every function that is not provided. Drop a main guard, and names that start with _."""
    maker = _StubMaker(solution, provided, exercises)
    for start, end, text in sorted(maker.block(maker.tree.body, ""), reverse=True):
        solution = solution[:start] + text + solution[end:]
    return re.sub(r"\n{4,}", "\n\n\n", solution).rstrip() + "\n"


class _StubMaker:
    """It edits the text, so that the author's layout and comments stay. `owner` is as "Class."."""

    def __init__(self, text: str, provided: Collection[str], exercises: Collection[str]) -> None:
        self.text, self.provided, self.exercises = text, provided, set(exercises)
        self.tree, self.lines = ast.parse(text), text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.defined = {node.name for node in self.tree.body if isinstance(node, Function)}

    def block(self, body: list[ast.stmt], owner: str) -> Iterator[Edit]:
        dropped = [node for node in body if self._is_dropped(node, owner)]
        for node in body:
            if node not in dropped:
                yield from self._statement(node, owner)
                continue
            start, end = self._span(node)
            if self._has_own_lines(node) and (len(dropped) < len(body) or node is not body[0]):
                yield start - node.col_offset, self._end_with_comments(node) + 1, ""
            else:
                yield start, self._end_with_comments(node) if _has_body(node) else end, "pass"

    def _is_dropped(self, node: ast.stmt, owner: str) -> bool:
        if isinstance(node, ast.If) and not node.orelse and _is_main_guard(node):
            return True
        names = bound_by(node)
        if not owner and not isinstance(node, Function) and names & self.exercises:
            return names & self.exercises <= self.defined or not self._has_own_lines(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            return False
        private = [x for x in names if x[0] == "_" and not (owner and x.endswith("__"))]
        return bool(names) and len(private) == len(names)

    def _statement(self, node: ast.stmt, owner: str) -> Iterator[Edit]:
        names = bound_by(node)
        if names and all(owner + name in self.provided for name in names):
            return
        value = getattr(node, "value", None)
        is_named_lambda = isinstance(value, ast.Lambda) and name_of(node).isidentifier()
        answers = set() if owner else names & self.exercises
        if isinstance(node, Function):
            yield self._emptied(node)
        elif isinstance(node, ast.ClassDef):
            yield from self.block(node.body, f"{owner}{node.name}.")
        elif (answers or is_named_lambda) and self._has_own_lines(node):
            takes = ast.unparse(value.args) if isinstance(value, ast.Lambda) else "*args, **kwargs"
            indent = self._indent(node)
            made = (f"def {x}({takes}):\n{indent}    {EMPTY}" for x in sorted(answers or names))
            yield self._span(node)[0], self._end_with_comments(node), f"\n{indent}".join(made)
        elif isinstance(node, ast.If) and _is_main_guard(node):
            yield self._span(node.body[0])[0], self._end_with_comments(node.body[-1]), "pass"
            yield from self.block(node.orelse, owner)
        else:
            yield from self._parts(node, owner)

    def _parts(self, node: ast.AST, owner: str) -> Iterator[Edit]:
        """The blocks and the lambdas in any other statement, such as an `if` or a table."""
        if isinstance(node, ast.Lambda):
            yield *self._span(node.body), "NotImplemented"
            return
        for _, value in ast.iter_fields(node):
            parts = value if isinstance(value, list) else [value]
            if parts and isinstance(parts[0], ast.stmt):
                yield from self.block(parts, owner)
                continue
            for part in parts:
                if isinstance(part, ast.AST):
                    yield from self._parts(part, owner)

    def _emptied(self, node: Function) -> Edit:
        """Only the signature and the docstring stay: a comment can give the answer away too."""
        first, end = node.body[0], self._end_with_comments(node)
        indent = self._indent(first) if self._begins_line(first) else self._indent(node) + "    "
        kept = self._colon_before(node, self._span(first)[0])
        if ast.get_docstring(node) is None:
            return kept, end, f"\n{indent}{EMPTY}"
        spec = self.text[slice(*self._span(first))]
        return kept, end, f"\n{indent}{spec}\n{indent}{EMPTY}"

    def _colon_before(self, node: Function, body: int) -> int:
        """The end of the signature."""
        header = io.StringIO(self.text[self.starts[node.lineno - 1] : body] + "pass")
        tokens = tokenize.generate_tokens(header.readline)
        row, column = max(token.end for token in tokens if token.string == ":")
        return self.starts[node.lineno + row - 2] + column

    def _span(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        """With its decorators. The tree counts columns in bytes."""
        line = node.lineno
        for decorator in getattr(node, "decorator_list", [])[:1]:
            line = decorator.lineno
            while not self.lines[line - 1].lstrip().startswith("@"):
                line -= 1
        places = (line, node.col_offset), (node.end_lineno or 0, node.end_col_offset)
        start, end = (
            self.starts[row - 1] + len(self.lines[row - 1].encode()[:column].decode())
            for row, column in places
        )
        return start, end

    def _indent(self, node: ast.stmt) -> str:
        return self.lines[node.lineno - 1][: node.col_offset]

    def _begins_line(self, node: ast.stmt) -> bool:
        return not self._indent(node).strip()

    def _has_own_lines(self, node: ast.stmt) -> bool:
        after = self.text[self._span(node)[1] :].partition("\n")[0]
        return self._begins_line(node) and after.strip(" \t;")[:1] in ("", "#")

    def _end_with_comments(self, node: ast.stmt) -> int:
        """The end of its last line, or of the comments that are indented under it."""
        last = node.end_lineno or 0
        for number, line in enumerate(self.lines[last:], last + 1):
            if re.match(rf"\s{{{node.col_offset + 1},}}#", line):
                last = number
            elif line.strip():
                break
        return self.starts[last] - 1


def _has_body(node: ast.stmt) -> bool:
    return hasattr(node, "body")


def _is_main_guard(node: ast.If) -> bool:
    return bool(re.search(r"__name__ (==|in) .?'__main__'|'__main__' == ", ast.unparse(node.test)))


def bound_by(node: ast.stmt) -> set[str]:
    """The names that a statement itself defines or changes, and not those in its blocks."""
    if isinstance(node, ast.Assign):
        return set().union(*map(names_bound, node.targets))
    if isinstance(node, ast.AnnAssign | ast.AugAssign):
        return names_bound(node.target)
    is_simple = isinstance(node, Function | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Expr)
    return names_bound(node) if is_simple else set()


def name_of(node: ast.stmt) -> str:
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0])
    if isinstance(node, ast.AnnAssign):
        return ast.unparse(node.target)
    return getattr(node, "name", "")
