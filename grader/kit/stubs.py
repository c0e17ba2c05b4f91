"""Make a learner's stub from a solution, so that each spec is written once."""

import ast
import re
from collections.abc import Collection, Sequence

# What Markdown would take for markup, outside a `code span`.
MARKUP = re.compile(r"(`[^`]*`)|([\\*_<>$\[\]#|~&]|^[-+](?= ))")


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


def lesson_cells(stub: str, exercises: Collection[str], kit: str = "") -> list[tuple[str, str]]:
    """The kind and the text of each cell. `kit` is the folder of a kit that is not built in."""
    tree, lines = ast.parse(stub), stub.split("\n")
    text = ast.get_docstring(tree)
    cells = [("markdown", _markdown(text))] if text else []
    done = (tree.body[0].end_lineno or 0) if text else 0
    pending = "from grader import check  # this also lets you import your other notebooks\n"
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
    import nbformat
    from nbformat import v4

    made = [
        v4.new_code_cell(text, id=f"cell-{n}")
        if kind == "code"
        else v4.new_markdown_cell(text, id=f"cell-{n}")
        for n, (kind, text) in enumerate(cells, 1)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    text: str = nbformat.writes(v4.new_notebook(cells=made, metadata={"kernelspec": kernel}))
    return text + "\n"


def _markdown(text: str) -> str:
    """Indented blocks are tables and formulas, which Markdown already keeps as they are."""
    lines = (
        line if line.startswith("    ") else MARKUP.sub(lambda m: m[1] or _escaped(m[2]), line)
        for line in text.split("\n")
    )
    return "# " + "\n".join(lines)


def _escaped(mark: str) -> str:
    # After a backslash, Jupyter would take these for the start of a formula.
    return f"&#{ord(mark)};" if mark in "$[]" else f"\\{mark}"
