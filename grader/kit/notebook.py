"""A lesson's stub as the cells of a notebook."""

import ast
import json
import re
from collections.abc import Collection

from grader.kit.questions import ASK, split_places
from grader.kit.text import escaped, markdown

IMPORT_CHECK = "from grader import check  # this also lets you import your other notebooks"
ABOUT_CHECK = (
    "Write each function, run its cell, and then run the `check` under it, which tries the "
    "function as it is now and says what is wrong. What you import from an earlier lesson is "
    "taken as you last saved it. If you are stuck, there is `hint` below the exercises."
)
ABOUT_HINT = "## Hints\n\n`hint({})` gives one more hint each time that you run it."
ABOUT_DEMO = "## Demo\n\nOnce the checks pass, this shows your functions at work."


def lesson_cells(
    stub: str, exercises: Collection[str], kit: str = "", demo: str = ""
) -> list[tuple[str, str]]:
    """The kind and the text of each cell.

    `kit` is the folder of a kit that is not built in, and `demo` the lesson's id if it has one.
    """
    code, places = split_places(stub)
    options = [f"kit={kit!r}"] if kit else []
    cells = []
    for kind, text in bare_cells(code, exercises, kit):
        if kind == "markdown":
            text = markdown(ast.get_docstring(ast.parse(code)) or "")
        elif text.startswith(IMPORT_CHECK):
            cells.append(("markdown", ABOUT_CHECK))
            text = text.replace("import check", "import check, demo, hint", 1)
            text = text.replace("this also lets you import your other", "also lets you import", 1)
        cells.append((kind, text))
    if exercises:
        example = ", ".join([next(iter(exercises)), *options])
        cells += [("markdown", ABOUT_HINT.format(example)), ("code", f"hint({''.join(options)})")]
        if demo:
            cells += [
                ("markdown", ABOUT_DEMO),
                ("code", f"demo({', '.join([repr(demo), *options])})"),
            ]
    if places:
        cells.append(("markdown", f"## Written answers\n\n{ASK} Double-click a cell to edit it."))
    for title, question, marker in places:
        cells.append(("markdown", f"**{title}**\n> {escaped(question)}\n\n**{marker}**\n\n"))
    return cells


def bare_cells(stub: str, exercises: Collection[str], kit: str) -> list[tuple[str, str]]:
    """The text, the code and the checks. An untouched notebook of 0.1.0 holds exactly these."""
    tree, lines = ast.parse(stub), stub.split("\n")
    text = ast.get_docstring(tree)
    cells = [("markdown", f"# {escaped(text)}")] if text else []
    done = (tree.body[0].end_lineno or 0) if text else 0
    pending = f"{IMPORT_CHECK}\n"
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(part.lineno for part in node.decorator_list)]) - 1
            before = "\n".join([pending, *lines[done:first]]).strip()
            cells += [("code", re.sub(r"\n{3,}", "\n\n", before))] if before else []
            pending, done = "", node.end_lineno or 0
            cells.append(("code", "\n".join(lines[first:done])))
            if node.name in exercises:
                cells.append(("code", f"check({node.name}{f', kit={kit!r}' if kit else ''})"))
    rest = "\n".join(lines[done:]).strip()
    return [*cells, ("code", rest)] if rest else cells


def notebook_text(cells: list[tuple[str, str]]) -> str:
    unrun: dict[str, object] = {"execution_count": None, "outputs": []}
    made: list[dict[str, object]] = [
        {"cell_type": kind, "id": f"cell-{n}", "metadata": {}, "source": text.splitlines(True)}
        | (unrun if kind == "code" else {})
        for n, (kind, text) in enumerate(cells, 1)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    top = {"cells": made, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(top, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
