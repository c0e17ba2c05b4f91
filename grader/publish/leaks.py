"""Find a solution in what learners would get. It finds a copy, and not a rewritten one."""

import ast
import re
from collections.abc import Iterator, Sequence

from grader.errors import BadInput
from grader.kit.live import LiveKit
from grader.kit.stubs import Function, bound_by

SHIPPED = ("demos", "corpora")


def refuse_leaks(kit: LiveKit, handed_out: list[str], given: list[str]) -> None:
    secret = [id for id in kit.ids if id not in given]
    if leak := next(leaks(kit, secret, handed_out, given), None):
        raise BadInput(f"{leak} Learners would get it, so nothing was made.")


def leaks(
    kit: LiveKit, secret: list[str], handed_out: list[str], given: Sequence[str] = ()
) -> Iterator[str]:
    stubs = {f"The stub of {id}": kit.stub(id) for id in handed_out if id not in given}
    solved = {f"The given lesson {id}": kit.solution(id) for id in given}
    paths = (path for folder in SHIPPED for path in sorted((kit.root / folder).rglob("*")))
    files = {
        str(path.relative_to(kit.root)): content.decode(errors="replace")
        for path in paths
        if path.is_file() and b"def " in (content := path.read_bytes())
    }
    lessons = {place: _bare(text) for place, text in (stubs | solved).items()}
    shapes = {place: {*map(_shape, _functions(ast.parse(x)))} for place, x in solved.items()}
    for id in secret:
        names, provided = kit.exercise_names[id], kit.lesson(id).provided
        for name in sorted(set(names).intersection(provided)):
            yield f"{name} is an exercise, but it is provided, so its stub is solved."
        for node in kit.tree(id).body:
            other = ast.unparse(node.value) if isinstance(node, ast.Assign) else ""
            if {other, other.partition(".")[0]} & {*provided} and (
                ours := bound_by(node) & {*names}
            ):
                yield f"{min(ours)} is another name for {other}, which is provided."
        lines = kit.solution(id).split("\n")
        for node in (one for one in _functions(kit.tree(id)) if one.name in names and _code(one)):
            code = _code(node)
            last = lines[code[-1].lineno - 1].strip()
            body = _bare("\n".join(lines[code[0].lineno - 1 : node.end_lineno]))
            holders = [x for x, text in (files | solved).items() if _holds(text, node.name, last)]
            holders += [place for place, text in lessons.items() if body in text]
            holders += [place for place, found in shapes.items() if _shape(node) in found]
            for place in dict.fromkeys(holders):
                yield f"{place} holds the solution of {node.name}."


def _holds(text: str, name: str, last_line: str) -> bool:
    return f"def {name}(" in text and last_line in text


def _functions(tree: ast.Module) -> Iterator[Function]:
    return (node for node in ast.walk(tree) if isinstance(node, Function))


def _code(function: Function) -> list[ast.stmt]:
    return function.body[ast.get_docstring(function) is not None :]


def _bare(text: str) -> str:
    """Whole lines, however they are indented or commented out."""
    return re.sub(r"\s*\n[\s#]*", "\n", f"\n{text}\n")


def _shape(function: Function) -> str:
    """Its code, whatever it and its variables are called."""
    parts = [part for node in _code(function) for part in ast.walk(node)]
    own = [part.arg for part in ast.walk(function.args) if isinstance(part, ast.arg)]
    own += [x.id for x in parts if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)]
    code = "\n".join(map(ast.unparse, _code(function)))
    return re.sub(r"\w+", lambda m: f"<{own.index(m[0])}>" if m[0] in own else m[0], code)
