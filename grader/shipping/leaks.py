"""Look for solutions among the files of a kit that go into a handout."""

import ast
from collections.abc import Iterator

from grader.kit.live import LiveKit

SHIPPED = ("demos", "corpora")


def leaks(kit: LiveKit, id: str) -> Iterator[str]:
    """It finds a function that was copied as it is, and not one that was rewritten."""
    lines = kit.solution(id).splitlines()
    answers = {}
    for node in kit.tree(id).body:
        if isinstance(node, ast.FunctionDef) and node.name in kit.exercise_names[id]:
            last = lines[node.body[-1].lineno - 1].strip()
            answers[node.name] = f"def {node.name}(".encode(), last.encode()
            if node.name in kit.lesson(id).provided:
                yield f"{node.name} is an exercise, but it is provided, so its stub is solved."
    for folder in SHIPPED:
        for path in sorted((kit.root / folder).rglob("*")):
            content = path.read_bytes() if path.is_file() else b""
            for name, parts in answers.items() if b"def " in content else ():
                if all(part in content for part in parts):
                    yield f"{path.relative_to(kit.root)} holds the solution of {name}."
