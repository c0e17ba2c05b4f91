"""Cut out of the solutions just what one function needs in order to run."""

import ast
import copy
from collections.abc import Callable, Collection, Iterator


def excerpt(
    lesson: str, name: str, ids: Collection[str], tree: Callable[[str], ast.Module]
) -> dict[str, list[ast.stmt]]:
    """The top-level statements that it depends on, by lesson and in their order."""
    statements: dict[str, list[ast.stmt]] = {}
    kept: set[ast.stmt] = set()
    wanted = [(lesson, name)]
    for id, needed in wanted:
        if id not in statements:
            statements[id] = [part for node in tree(id).body for part in _parts(node)]
        for node in statements[id]:
            if node not in kept and needed in names_bound(node):
                kept.add(node)
                wanted += [(id, used) for used in _names_used(node)]
                wanted += _from_lessons(node, statements[id], ids)
    return {id: [node for node in nodes if node in kept] for id, nodes in statements.items()}


def names_bound(node: ast.AST) -> set[str]:
    """The globals that a statement defines, or changes as in `TABLE[0] = 1` or `ROWS.sort()`."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Store) else set()
    if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
        return _names_used(node.value)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        method = node.value.func
        return _names_used(method.value) if isinstance(method, ast.Attribute) else set()
    return set().union(*map(names_bound, ast.iter_child_nodes(node)))


def _parts(node: ast.stmt) -> Iterator[ast.stmt]:
    """Each name of an import apart, and a function without its docstring."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            single = copy.copy(node)
            single.names = [alias]
            if isinstance(single, ast.ImportFrom) and single.module:
                single.module = single.module.removeprefix("solutions.")
            yield single
    elif isinstance(node, ast.FunctionDef) and ast.get_docstring(node) and node.body[1:]:
        bare = copy.copy(node)
        bare.body = node.body[1:]
        yield bare
    else:
        yield node


def _names_used(node: ast.AST) -> set[str]:
    """Leaves out a function's own variables, which may share a name with a later exercise."""
    if isinstance(node, ast.Name):
        return {node.id}
    used = set().union(*map(_names_used, ast.iter_child_nodes(node)))
    if isinstance(node, ast.FunctionDef):
        parts = list(ast.walk(node))
        own = {part.arg for part in parts if isinstance(part, ast.arg)}
        own |= {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}
        shared = {name for part in parts if isinstance(part, ast.Global) for name in part.names}
        return used - own | shared | _names_used(node.args)
    return used


def _from_lessons(
    node: ast.stmt, siblings: list[ast.stmt], ids: Collection[str]
) -> Iterator[tuple[str, str]]:
    """What it takes from other lessons, by `from LESSON import NAME` or as `LESSON.NAME`."""
    parts = list(ast.walk(node))
    imports = (one for one in (*siblings, *parts) if isinstance(one, ast.Import))
    modules = {a.asname or a.name: a.name for one in imports for a in one.names if a.name in ids}
    for part in parts:
        if isinstance(part, ast.ImportFrom) and part.module in ids:
            yield from ((str(part.module), alias.name) for alias in part.names)
        elif isinstance(part, ast.Attribute) and ast.unparse(part.value) in modules:
            yield modules[ast.unparse(part.value)], part.attr
