"""Import everything that graded code may import, for a worker that can open no file at all."""

import pkgutil
import warnings
from contextlib import suppress
from importlib import import_module

from grader.worker.allowed import LIBRARIES

NOT_FOR_IMPORT = {"__main__", "conftest", "distutils", "f2py", "test", "tests", "_pyinstaller"}


def preload_libraries() -> None:
    with warnings.catch_warnings(action="ignore"):
        for name in sorted(LIBRARIES):
            _import_tree(name)


def _import_tree(name: str) -> None:
    with suppress(Exception):  # many belong to other systems
        for inner in pkgutil.iter_modules(getattr(import_module(name), "__path__", [])):
            if inner.name not in NOT_FOR_IMPORT:
                _import_tree(f"{name}.{inner.name}")
