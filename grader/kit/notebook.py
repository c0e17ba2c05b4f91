"""A lesson's stub as the cells of a notebook."""

import ast
import json
import re
from collections.abc import Collection

from grader.kit.questions import ASK, split_places
from grader.kit.text import escaped, markdown

IMPORT = "from grader import check, demo, hint  # also lets you import notebooks"
BARE_IMPORT = "from grader import check  # this also lets you import your other notebooks"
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
    text, code_cells = _split(code, exercises, kit, IMPORT)
    cells = [("markdown", markdown(text))] if text else []
    if code_cells and code_cells[0][1].startswith(IMPORT):
        cells.append(("markdown", ABOUT_CHECK))
    cells += code_cells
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
    """What an untouched notebook of 0.1.0 holds."""
    text, code_cells = _split(stub, exercises, kit, BARE_IMPORT)
    return [("markdown", f"# {escaped(text)}"), *code_cells] if text else code_cells


def _split(
    stub: str, exercises: Collection[str], kit: str, first_line: str
) -> tuple[str | None, list[tuple[str, str]]]:
    """The lesson's text, and the cells of its code, with a check after each exercise."""
    tree, lines = ast.parse(stub), stub.split("\n")
    text = ast.get_docstring(tree)
    cells = []
    done = (tree.body[0].end_lineno or 0) if text else 0
    pending = f"{first_line}\n"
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
    return text, [*cells, ("code", rest)] if rest else cells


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
