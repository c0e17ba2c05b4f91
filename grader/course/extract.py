"""Cut a learner's function out of their files, with all that a reader needs to follow it."""

import ast
import inspect
import warnings
from typing import NamedTuple

from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.kit.excerpts import names_bound
from grader.runtime.statements import split_lines, statements
from grader.submission import Submission


class Extract(NamedTuple):
    code: str
    parameters: list[str]
    notes: list[str]
    """A line on each of the kit's functions that it calls."""


def extract(submission: Submission, kit: Kit, exercise: Exercise) -> Extract | None:
    """Only for work that passes, whose files a worker has already parsed within its limits."""
    files = _Files(submission)
    own = files.binding(exercise.lesson, exercise.name)
    if not own or not isinstance(function := own[-1], ast.FunctionDef):
        return None
    shown: list[ast.stmt] = []
    notes, wanted = [], [(exercise.lesson, exercise.name)]
    for module, name in wanted:
        if _is_from_kit(kit, module, name) and (module, name) != wanted[0]:
            notes.append(_summary(kit, module, name))
            continue
        for node in files.binding(module, name):
            needs = _needs(module, name, node, files)
            wanted += [one for one in dict.fromkeys(needs) if one not in wanted]
            if node not in shown and not _goes_without_saying(node):
                shown.append(node)
    shown.sort(key=lambda node: (node is function, node.lineno))
    parameters = [one.arg for one in (*function.args.posonlyargs, *function.args.args)]
    return Extract("\n".join(dict.fromkeys(map(files.text, shown))), parameters, notes)


class _Files:
    def __init__(self, submission: Submission) -> None:
        self.modules = submission.modules
        self._bindings: dict[str, dict[str, list[ast.stmt]]] = {}
        self._cells: dict[ast.stmt, str] = {}

    def binding(self, module: str, name: str) -> list[ast.stmt]:
        """The top-level statements that make a name what it is."""
        if module not in self._bindings:
            self._bindings[module] = self._read(module)
        return self._bindings[module].get(name, [])

    def _read(self, module: str) -> dict[str, list[ast.stmt]]:
        bindings: dict[str, list[ast.stmt]] = {}
        for cell in self.modules[module].cells if module in self.modules else ():
            with warnings.catch_warnings(action="ignore"):
                parts = statements(cell.text, module)
            for node in (one.node for one in parts if one.node and one.kind != "stub"):
                self._cells[node] = cell.text
                for name in names_bound(node):
                    is_whole = isinstance(node, ast.FunctionDef | ast.Import | ast.ImportFrom)
                    bindings[name] = [node] if is_whole else [*bindings.get(name, []), node]
        return bindings

    def text(self, node: ast.stmt) -> str:
        """As it was written, less docstrings."""
        lines = dict(enumerate(split_lines(self._cells[node]), 1))
        for part in reversed([*ast.walk(node)]):
            if isinstance(part, ast.Expr) and isinstance(part.value, ast.Constant):
                first, last = part.lineno, part.end_lineno or part.lineno
                before = lines.get(first, "").encode()[: part.col_offset]
                after = lines.get(last, "").encode()[part.end_col_offset :].lstrip(b"; ")
                for number in range(first, last + 1):
                    lines.pop(number, None)
                if (rest := (before + after).decode(errors="ignore")).strip():
                    lines[first] = rest
        start = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
        numbers = range(start, (node.end_lineno or start) + 1)
        return "\n".join(lines[one].rstrip().expandtabs(4) for one in numbers if one in lines)


def _needs(module: str, name: str, node: ast.stmt, files: _Files) -> list[tuple[str, str]]:
    """The names that a statement uses, each with its module. Types are left out."""
    if isinstance(node, ast.ImportFrom):
        aliases = [one for one in node.names if (one.asname or one.name) == name]
        return [(node.module, one.name) for one in aliases if node.module in files.modules]
    parts = [*ast.walk(node)]
    types = (getattr(part, field, None) for part in parts for field in ("annotation", "returns"))
    skipped = {inner for one in types if one for inner in ast.walk(one)}
    names = [part for part in parts if isinstance(part, ast.Name) and part not in skipped]
    local = {part.arg for part in parts if isinstance(part, ast.arg)}
    local |= {part.id for part in names if isinstance(part.ctx, ast.Store)}
    used = [part.id for part in names if part.id not in local]
    stars = [one for one in files.binding(module, "*") if isinstance(one, ast.ImportFrom)]
    places = [module, *(one.module or "" for one in stars)]
    needs = [(place, one) for one in used for place in places]
    for part in parts:
        if isinstance(part, ast.ImportFrom) and part.module in files.modules:
            needs += [(part.module, alias.name) for alias in part.names]
        elif isinstance(part, ast.Attribute) and isinstance(owner := part.value, ast.Name):
            imports = (x for x in files.binding(module, owner.id) if isinstance(x, ast.Import))
            real = [x.name for one in imports for x in one.names if x.asname == owner.id]
            needs += [(one, part.attr) for one in real or [owner.id] if one in files.modules]
    return needs


def _goes_without_saying(node: ast.stmt) -> bool:
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return False
    return all(one.asname in (None, "np") for one in node.names)


def _is_from_kit(kit: Kit, module: str, name: str) -> bool:
    return module in kit.ids and name in (*kit.exercise_names[module], *kit.lesson(module).provided)


def _summary(kit: Kit, lesson: str, name: str) -> str:
    if not callable(function := kit.reference(lesson, name)):
        return f"{name} is {function!r}."
    first = (inspect.getdoc(function) or "").partition("\n")[0].replace("`", "")
    return f"{name}({', '.join(inspect.signature(function).parameters)}): {first}"
