"""The functions in a notebook's kernel: what they use, and a runner for them."""

import atexit
import linecache
import pickle
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType, ModuleType

import msgspec
from msgspec.structs import replace

from grader.diagnose.wording import shown_name
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.learner.demos import Function
from grader.learner.saved import current, is_own_file, is_own_module
from grader.runners.base import Allowance, Limits, Runner
from grader.runners.here import LiveRunner
from grader.runners.processes import start_runner
from grader.runtime.editing import definition
from grader.runtime.libraries import DUMMIES, LIBRARIES
from grader.runtime.messages import ENCODER, Edited, Outcome, Start, TryEdits
from grader.runtime.source import Cell, Source
from grader.runtime.statements import instructions

LARGEST_CONSTANT = 100_000  # bytes, pickled


def live_runner(kit: Kit, functions: dict[Exercise, Function]) -> tuple[LiveRunner, list[str]]:
    """A runner for these and all that they use, and the libraries that grading refuses."""
    own, libraries = _reached(functions.values())
    used = {one: own[one.name] for one in kit.order if one.name in own} | functions
    named = {(one.lesson, one.name): current(function) for one, function in used.items()}
    return LiveRunner(named, find_line, partial(Copy, named, own)), libraries


class Copy:
    """The functions as text in a worker. An edit can take all memory, so it is tried only there.

    What cannot be copied is left out. Then no edit passes, and nothing is pointed at.
    """

    def __init__(
        self, functions: dict[tuple[str, str], Function], reached: dict[str, Function]
    ) -> None:
        self._names = {name: getattr(one, "__name__", "") for (_, name), one in functions.items()}
        self._origins: list[tuple[str, int]] = []
        """The file and the line that each line of the text comes from."""
        text, values = "", list[str]()
        # The exercises keep the course's order, since one may be a later one's default argument.
        for function in (dict.fromkeys(self._names.values()) | reached).values():
            if isinstance(function, FunctionType) and (node := definition(function)):
                file, first = function.__code__.co_filename, function.__code__.co_firstlineno
                lines = linecache.getlines(file)[first - 1 : node.end_lineno]
                self._origins += [(file, first + at) for at in range(len(lines))]
                text += "".join(lines).rstrip("\n") + "\n"
                values += _assignments(function, "".join(lines))
        # The values stand first for the sake of default arguments, and last for that of aliases.
        cells = ("\n".join(values), text, "\n".join(values))
        source = Source("kernel", tuple(Cell(one, at) for at, one in enumerate(cells, 1)))
        start = Start({"kernel": source}, {"kernel": []})
        self._worker = _runner().worker(start, Allowance(Limits().budget))

    def try_edits(
        self, name: str, cases: list[bytes], allowance: Allowance, probe: TryEdits
    ) -> list[Outcome]:
        outcomes = self._worker.call("kernel", self._names[name], cases, allowance, probe)
        return [*map(self._in_the_kernels_lines, outcomes)] if probe.describe else outcomes

    def _in_the_kernels_lines(self, outcome: Outcome) -> Outcome:
        edited = msgspec.msgpack.decode(outcome.value, type=Edited)
        for edit in edited.edits:
            file, line = self._origins[edit.spot.line - 1]
            edit.spot = replace(edit.spot, file=file, line=line)
        return Outcome(ENCODER.encode(edited))

    def close(self) -> None:
        self._worker.close()


@cache
def _runner() -> Runner:
    atexit.register((runner := start_runner(Limits())).close)
    return runner


def _assignments(function: FunctionType, text: str) -> Iterator[str]:
    """Statements that give the global names in this text their values."""
    words = dict.fromkeys(re.findall(r"\w+", text))
    for name in filter(function.__globals__.__contains__, words):
        value = current(function.__globals__[name])
        if is_own_function(value):
            yield f"{name} = {value.__name__}"
        elif _is_own_module(value):
            own = (word for word in words if is_own_function(vars(value).get(word)))
            parts = ", ".join(f"{word}={vars(value)[word].__name__}" for word in own)
            yield f"{name} = __import__('types').SimpleNamespace({parts})"
        elif isinstance(value, ModuleType):
            yield f"import {value.__name__} as {name}"
        elif _home(value).partition(".")[0] in DUMMIES:
            yield f"{name} = display"  # which does nothing in a worker
        else:
            with suppress(Exception):  # any object may refuse in its own way
                if len(pickled := pickle.dumps(value)) < LARGEST_CONSTANT:
                    yield f"{name} = __import__('pickle').loads({pickled!r})"


def find_line(file: str, number: int) -> tuple[str, str] | None:
    if not is_own_file(file):
        return None
    return f"{Path(shown_name(file)).name}, line {number}", linecache.getline(file, number)


def _reached(starts: Iterable[object]) -> tuple[dict[str, Function], list[str]]:
    """The learner's functions that these use, by name, and the libraries that grading refuses."""
    names: set[str] = set()
    functions = [one for one in map(current, starts) if isinstance(one, FunctionType)]
    for reached in functions:
        found = [*(reached.__defaults__ or ()), *(reached.__kwdefaults__ or {}).values()]
        with suppress(ValueError):  # a cell may be empty
            found += [cell.cell_contents for cell in reached.__closure__ or ()]
        found = [one for one in found if is_own_function(one)]
        for instruction in instructions(reached.__code__):
            if instruction.opname == "IMPORT_NAME":
                names.add(instruction.argval)
                value = sys.modules.get(instruction.argval)
            elif instruction.opname == "LOAD_GLOBAL":
                value = reached.__globals__.get(instruction.argval)
            else:
                continue
            if _is_own_module(value):
                found += [vars(value).get(name) for name in reached.__code__.co_names]
            else:
                found.append(value.func if isinstance(value, partial) else value)
        for one in map(current, found):
            if not is_own_function(one):
                names.add(_home(one))
            elif one not in functions:
                functions.append(one)
    tops = {name.partition(".")[0] for name in names} - {"__main__"} - LIBRARIES - DUMMIES - {""}
    own = {top for top in tops & sys.modules.keys() if is_own_module(vars(sys.modules[top]))}
    return {one.__name__: one for one in functions}, sorted(tops - own)


def is_own_function(value: object) -> bool:
    return isinstance(value, FunctionType) and is_own_module(value.__globals__)


def _is_own_module(value: object) -> bool:
    has_file = isinstance(value, ModuleType) and "__file__" in vars(value)
    return has_file and is_own_module(vars(value))


def _home(value: object) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    return str(getattr(value, "__module__", None) or type(value).__module__)
