"""Find the imports that a live function depends on and that grading would not allow."""

from __future__ import annotations

import sys
from types import FunctionType, ModuleType

from grader.worker.allowed import LIBRARIES, STAND_INS
from grader.worker.names import instructions


def forbidden_imports(function: object) -> list[str]:
    names: set[str] = set()
    functions = [function] if isinstance(function, FunctionType) else []
    for reached in functions:
        for instruction in instructions(reached.__code__):
            if instruction.opname == "IMPORT_NAME":
                names.add(instruction.argval)
            elif instruction.opname == "LOAD_GLOBAL":
                value = reached.__globals__.get(instruction.argval)
                is_own = isinstance(value, FunctionType) and is_own_module(value.__globals__)
                if not is_own:
                    names.add(_home(value))
                elif value not in functions:
                    functions.append(value)  # type: ignore[arg-type]
    tops = {name.partition(".")[0] for name in names} - LIBRARIES - STAND_INS - {""}
    return sorted(
        top for top in tops if top not in sys.modules or not is_own_module(vars(sys.modules[top]))
    )


def is_own_module(namespace: dict[str, object]) -> bool:
    return is_own_file(str(namespace.get("__file__", "")))


def is_own_file(file: str) -> bool:
    """Whether this is a cell or a file of the learner's, and not part of what is installed."""
    installed = (sys.prefix, sys.base_prefix, "<frozen", __file__.rpartition("notebooks")[0])
    return not file.startswith(installed) and "-packages" not in file


def _home(value: object) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    return str(getattr(value, "__module__", None) or type(value).__module__)
