"""Let `from ex02_probabilities import most_likely` find ex02_probabilities.ipynb."""

from __future__ import annotations

import linecache
import sys
import warnings
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType

from grader.intake.entries import Unreadable
from grader.intake.files import files_at
from grader.intake.sources import read_source
from grader.worker.names import assigned, called_and_read, uncover_builtins
from grader.worker.statements import Statement, statements


class NotebookImporter:
    """It stands last in line, so a .py file of the same name wins."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for folder in path or ["."]:
            notebook = Path(folder, f"{name.rpartition('.')[2]}.ipynb")
            if notebook.is_file():
                return ModuleSpec(name, self, origin=str(notebook.resolve()))  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        """Run its imports, definitions and constants, but none of its checks and experiments."""
        assert module.__spec__ and module.__spec__.origin
        module.__file__ = module.__spec__.origin
        try:
            source = read_source(*files_at(Path(module.__file__)))
        except Unreadable as error:
            raise ImportError(f"{module.__file__} {error}.") from None
        found: list[tuple[str, Statement]] = []
        for cell in source.cells:
            file = f"{source.path}, cell {cell.number}"
            linecache.cache[file] = (len(cell.text), None, cell.text.splitlines(True), file)
            found += [(file, statement) for statement in statements(cell.text, file)]
        definitions = [one.code for _, one in found if one.kind == "definition"]
        needed = set.union(*called_and_read(definitions))
        defined: set[str] = set()
        for file, statement in found:
            try:
                if isinstance(code := statement.code, SyntaxError):
                    raise code
                if _is_wanted(statement, code, defined, needed):
                    exec(code, vars(module))
            except Exception as error:
                warnings.warn(f"{file}, line {statement.line} was skipped: {error}", stacklevel=1)
            if statement.kind != "import":
                defined.update(statement.names)
        uncover_builtins(vars(module), definitions)


def _is_wanted(statement: Statement, code: CodeType, defined: set[str], needed: set[str]) -> bool:
    """`defined` holds the functions so far, and `needed` the globals that any function uses."""
    if statement.kind == "assignment":
        return defined.isdisjoint(code.co_names) or bool(assigned(code) & needed - defined)
    if statement.kind == "stub":
        return defined.isdisjoint(statement.names)
    return statement.kind != "other"


def allow_importing_notebooks() -> None:
    if not any(isinstance(finder, NotebookImporter) for finder in sys.meta_path):
        sys.meta_path.append(NotebookImporter())
