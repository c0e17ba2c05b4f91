"""Count the wrong answers that feedback names or locates: measure_feedback.py [--no-catalogue]

Each function in tests/answers/marked is called EXERCISE__LABEL, and its faulty lines end in # BUG.
"""

import ast
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from grader.grading import grade
from grader.kit.locate import open_kit
from grader.result import ExerciseResult
from grader.runners.base import Limits
from grader.runners.processes import start_runner

ANSWERS = Path(__file__).parents[1] / "tests/answers/marked"


def answers(path: Path) -> Iterator[tuple[str, str]]:
    """Each exercise's name, with code that answers it wrongly."""
    text = path.read_text(encoding="utf-8")
    nodes = ast.parse(text).body
    imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            name = node.name.partition("__")[0]
            lines = text.split("\n")[node.lineno - 1 : node.end_lineno]
            yield name, "\n".join([*imports, *lines]).replace(node.name, name)


def faulty_lines(text: str) -> set[int]:
    """Those that are marked, with the rest of their statements."""
    lines = {number for number, line in enumerate(text.split("\n"), 1) if "# BUG" in line}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.stmt) and not hasattr(node, "body"):
            span = set(range(node.lineno, (node.end_lineno or 0) + 1))
            lines |= span if span & lines else set()
    return lines


def facts(result: ExerciseResult, lesson: str, text: str) -> Iterator[str]:
    yield "answers"
    if result.status == "passed":
        yield "with full marks"
        return
    kind = "wrong values" if result.status == "wrong" else "errors"
    yield kind
    if result.mistake:
        yield "named"
    if result.mistake or result.suspect:
        yield "named or located"
    elif kind == "wrong values" and not (result.failure and result.failure.steps):
        yield f"with numbers alone, {'lessons 15 on' if lesson >= 'ex15' else 'earlier lessons'}"
    if suspect := result.suspect:
        yield f"{kind} located"
        if suspect.file == f"{lesson}.py" and suspect.line in faulty_lines(text):
            yield f"{kind} located on a marked line"


def main() -> None:
    kit, counts = open_kit(), Counter[str]()
    for exercise in kit.order if "--no-catalogue" in sys.argv else ():
        exercise.mistakes.clear()
    with closing(start_runner(Limits(seconds=1))) as runner:
        for path in sorted(ANSWERS.glob("*.py")):
            for name, code in answers(path):
                text = f"{kit.solution(path.stem)}\n{code}\n"
                work = kit.as_submission(**{path.stem: text})
                [result] = grade(work, kit, runner, [kit.exercise(name)], seed=1).exercises
                counts.update(facts(result, path.stem, text))
    for fact, count in sorted(counts.items()):
        print(f"{count:4} {fact}")


if __name__ == "__main__":
    main()
