"""Look for solutions among the files of a kit that go into a handout."""

import ast
from collections.abc import Iterator

from grader.kit.live import LiveKit

SHIPPED = ("demos", "corpora")


def leaks(kit: LiveKit, ids: list[str]) -> Iterator[str]:
    """It finds a function that was copied as it is, and not one that was rewritten."""
    answers = [(id, *answer) for id in ids for answer in _last_lines(kit, id)]
    for id, name, _ in answers:
        if name in kit.lesson(id).provided:
            yield f"{name} is an exercise, but it is provided, so its stub is solved."
    paths = (path for folder in SHIPPED for path in sorted((kit.root / folder).rglob("*")))
    for path in paths:
        if path.is_file() and b"def " in (content := path.read_bytes()):
            for _, name, last in answers:
                if f"def {name}(".encode() in content and last.encode() in content:
                    yield f"{path.relative_to(kit.root)} holds the solution of {name}."


def _last_lines(kit: LiveKit, id: str) -> Iterator[tuple[str, str]]:
    """Each exercise, with the line on which its solution's last statement begins."""
    lines = kit.solution(id).splitlines()
    for node in kit.tree(id).body:
        if isinstance(node, ast.FunctionDef) and node.name in kit.exercise_names[id]:
            yield node.name, lines[node.body[-1].lineno - 1].strip()
