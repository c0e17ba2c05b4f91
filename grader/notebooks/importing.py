"""Let `from ex02_probabilities import most_likely` find ex02_probabilities.ipynb."""

from __future__ import annotations

import linecache
import sys
import warnings
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from grader.intake.entries import Unreadable
from grader.intake.files import files_at
from grader.intake.sources import read_source
from grader.worker.statements import statements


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
        defined: set[str] = set()
        for cell in source.cells:
            file = f"{source.path}, cell {cell.number}"
            linecache.cache[file] = (len(cell.text), None, cell.text.splitlines(True), file)
            for statement in statements(cell.text, file):
                try:
                    if isinstance(code := statement.code, SyntaxError):
                        raise code
                    is_constant = statement.kind == "assignment" and defined.isdisjoint(
                        code.co_names
                    )
                    is_new_stub = statement.kind == "stub" and defined.isdisjoint(statement.names)
                    if is_constant or is_new_stub or statement.kind in ("import", "definition"):
                        exec(code, vars(module))
                except Exception as error:
                    warnings.warn(
                        f"{file}, line {statement.line} was skipped: {error}", stacklevel=1
                    )
                if statement.kind != "import":
                    defined.update(statement.names)


def allow_importing_notebooks() -> None:
    if not any(isinstance(finder, NotebookImporter) for finder in sys.meta_path):
        sys.meta_path.append(NotebookImporter())
