"""Make a learner's stub from a solution, so that each spec is written once."""

import ast
import re
from collections.abc import Sequence


def make_stub(solution: str, provided: Sequence[str]) -> str:
    """Empty each function but the provided ones, and drop the names that start with "_"."""
    lines = solution.splitlines()
    for node in reversed(ast.parse(solution).body):
        name = name_of(node)
        if name.startswith("_"):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            del lines[first - 1 : node.end_lineno]
        elif isinstance(node, ast.FunctionDef) and name not in provided:
            has_spec = ast.get_docstring(node) is not None
            kept = (node.body[0].end_lineno if has_spec else None) or node.body[0].lineno - 1
            lines[kept : node.end_lineno] = ["    raise NotImplementedError"]
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines)).rstrip() + "\n"


def name_of(node: ast.stmt) -> str:
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0])
    if isinstance(node, ast.AnnAssign):
        return ast.unparse(node.target)
    return getattr(node, "name", "")
