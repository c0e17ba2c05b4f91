"""Import a kit's files without sys.path, where a learner's modules of the same names may be."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any


class KitModules:
    """A kit's file may import its siblings by name, and a solution `from solutions`."""

    def __init__(self, root: Path) -> None:
        self._solutions = root / "solutions"
        self._loaded: dict[Path, ModuleType] = {}

    def solution(self, name: str) -> ModuleType:
        return self.load(self._solutions / f"{name}.py")

    def load(self, path: Path) -> ModuleType:
        if path not in self._loaded:
            spec = spec_from_file_location(path.stem, path)
            assert spec and spec.loader
            module = module_from_spec(spec)
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
            spec.loader.exec_module(module)
            self._loaded[path] = module
        return self._loaded[path]

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        package, _, inner = name.partition(".")
        if package == "solutions" and fromlist:
            if inner:
                return self.solution(inner)
            return SimpleNamespace(**{item: self.solution(item) for item in fromlist})
        importer = (globals or {}).get("__file__")
        if importer and name and (sibling := Path(importer).with_name(f"{name}.py")).is_file():
            return self.load(sibling)
        return builtins.__import__(name, globals, locals, fromlist or (), level)
