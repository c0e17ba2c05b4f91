"""The one loader of learners' code: a submission's modules, and the imports between them."""

import builtins
import importlib
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from types import FunctionType, ModuleType
from typing import Any

from grader.runtime.calls import Modes, isolated, run_cases
from grader.runtime.failures import Lost
from grader.runtime.libraries import DUMMIES, LIBRARIES, Dummy, dummy_module, refusal
from grader.runtime.loading import Loading
from grader.runtime.messages import Call, KeptState, Note, Outcome, Raised, Running, StandIn, Start
from grader.runtime.recursion import BUILTINS
from grader.runtime.source import Cell, Source
from grader.runtime.standins import copy_of, in_place_of, redirect
from grader.runtime.state import State
from grader.runtime.wire import encode

LATE_IMPORT = re.compile(r"^(?:lazy)?[ \t]+(?:from|import) +(?:\w*\.)*(\w+)", re.MULTILINE)
Tell = Callable[[Running | Note], object]


class Program:
    """The modules of one submission, and the imports between them."""

    def __init__(
        self, start: Start, tell: Tell = lambda message: None, stand_ins: Sequence[StandIn] = ()
    ) -> None:
        self.start, self.tell, self.stand_ins = start, tell, list(stand_ins)
        self.loading = False
        self.used: set[str] = set()
        self.lines: dict[str, list[str]] = {}
        self._loaded: dict[str, ModuleType] = {}
        self._modes: dict[str, tuple[Modes, Modes]] = {}
        """By file, from before and after it ran."""
        self._states: dict[str, State] = {}
        self._sources = {source.path: source for source in start.modules.values()}
        self._lesson_files = {one.path for id, one in start.modules.items() if id in start.lessons}
        self._written: set[str] = set()
        self._builtins = vars(builtins) | BUILTINS | {"__import__": self._import}
        self._builtins |= {"display": Dummy(), "get_ipython": Dummy()}

    def load(self, name: str) -> ModuleType:
        """Also load what its functions will import, whose scratch code is not their time."""
        self.loading = True
        with isolated():
            module = self._lesson(name)
        for file in list(self._loaded):
            cells = self._sources[file].cells if file in self._sources else ()
            for later in (x for cell in cells for x in _imported_late(cell.text)):
                if later in self.start.modules:
                    with isolated():
                        self._lesson(later)
        self.loading = False
        return module

    def has_loaded(self, lesson: str) -> bool:
        return lesson in self.start.modules and self.start.modules[lesson].path in self._loaded

    def function(self, lesson: str, name: str) -> Any:
        """What a lesson that has been loaded defines under this name, or None."""
        return vars(self._loaded[self.start.modules[lesson].path]).get(name)

    def call(self, call: Call) -> list[Outcome]:
        file = self.start.modules[call.module].path
        if isinstance(call.probe, KeptState):
            states = self._states.values() if call.probe.anywhere else [self._states[file]]
            return [Outcome(encode(any(map(State.may_have_changed, states))))]
        self.used.clear()
        function = self.function(call.module, call.function)
        _, modes = self._modes[file]
        output = self.start.output
        return run_cases(function, call.cases, self.find_line, output, call.probe, modes, False)

    def find_line(self, file: str, number: int) -> tuple[str, str] | None:
        if (lines := self.lines.get(file)) is None:
            return None
        return f"{file}, line {number}", lines[number - 1] if 0 < number <= len(lines) else ""

    def stand_in_for(self, stand_in: StandIn, own: object) -> Callable[..., Any]:
        is_own = isinstance(own, FunctionType) and own.__code__.co_filename in self.lines
        function = in_place_of(
            copy_of(own) if isinstance(own, FunctionType) else own,
            cache(partial(reference, stand_in)),
            partial(self.used.add, stand_in.name),
        )
        if isinstance(own, FunctionType) and is_own:
            redirect(own, function)
            return own
        for name in dir(own) if callable(own) else ():  # such as a cache's cache_clear
            if not name.startswith("_"):
                setattr(function, name, getattr(own, name, None))
        return function

    def _lesson(self, name: str) -> ModuleType:
        if source := self.start.modules.get(name):
            return self._module(name, source)
        if name not in self._loaded:
            absent = Lost(Raised("prerequisite", name))
            self._loaded[name] = ModuleType(name)
            vars(self._loaded[name]).update(dict.fromkeys(self.start.lessons[name], absent))
            vars(self._loaded[name])["__getattr__"] = partial(_unless_special, absent)
        return self._loaded[name]

    def _module(self, name: str, source: Source) -> ModuleType:
        file = source.path  # one file may hold several lessons
        if file not in self._loaded:
            module = self._loaded[file] = ModuleType(name)
            if name not in LIBRARIES and not file.startswith("<"):
                sys.modules[name] = module
            vars(module).update(__builtins__=self._builtins, __file__=file)
            if source.is_notebook:
                vars(module)["__writefile__"] = partial(self._write, file.split("/")[:-1])
            before = Modes.now()
            Loading(self, source, vars(module)).run()
            self._modes[file] = before, Modes.now()
            self._states[file] = State(module)
            if name in LIBRARIES:  # a stray random.py must not cost the real one
                vars(module).setdefault("__getattr__", partial(_from_library, name))
        elif (modes := self._modes.get(file)) and modes[0] != modes[1]:  # as if it ran again
            changes = zip(*modes, Modes.now())
            Modes._make(now if old == new else new for old, new, now in changes).apply()
        return self._loaded[file]

    def _write(self, folder: list[str], name: str, append: bool, text: str) -> None:
        """What %%writefile does, in memory."""
        file = "/".join([*folder, name.removeprefix("./")])
        if file not in self._lesson_files:
            kept = self._sources[file].cells[0].text if append and file in self._sources else ""
            self._sources[file] = Source(file, (Cell(kept + text),))
            self._written.add(file)

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        folder = (globals or {}).get("__file__", "").split("/")[: -(level or 1)]
        first, *rest = name.split(".")
        if not level and first in LIBRARIES and not self._shadows(folder, first):
            library = builtins.__import__(name, None, None, fromlist or ())
            return self._importlib(globals) if library is importlib else library
        if not level and first in DUMMIES:
            return dummy_module()
        top = inner = self._find(folder, first) if first else self._package(folder)
        for part in rest:
            inner = inner and self._child(inner, part)
        if inner is None:
            raise ModuleNotFoundError(refusal(name))
        for item in vars(inner).get("__all__", ()) if fromlist == ("*",) else fromlist or ():
            if item not in vars(inner):
                self._child(inner, item)
        return inner if fromlist else top

    def _shadows(self, folder: list[str], name: str) -> bool:
        """As in Python, a file beside the lesson hides a library that is not built in."""
        if name in sys.builtin_module_names:
            return False
        home = self._home(folder)
        return bool(self._file(home, name) or self._file([*home, name], "__init__"))

    def _home(self, folder: list[str]) -> list[str]:
        """Where Python would look first: the folder of the lesson, also from inside a package."""
        homes = (file.split("/")[:-1] for file in self._lesson_files)
        return max((one for one in homes if one == folder[: len(one)]), key=len, default=folder)

    def _find(self, folder: list[str], name: str) -> ModuleType | None:
        """A lesson by its id; else beside it or the importer, above, or wherever it was put."""
        if name in self.start.lessons and "/".join([*folder, f"{name}.py"]) not in self._written:
            return self._lesson(name)
        above = [self._home(folder), *(folder[:depth] for depth in range(len(folder), -1, -1))]
        others = [
            file.split("/")[:depth]
            for file in self._sources
            for depth in range(file.count("/") + 1)
        ]
        for place in above + others:
            if found := self._within(place, name):
                return found
        if name in self.start.modules:  # an upload has changed the name of its file
            return self._lesson(name)
        return self._package(folder) if name == "exercises" else None

    def _within(self, folder: list[str], name: str) -> ModuleType | None:
        if (source := self._file(folder, name)) and not self._file([*folder, name], "__init__"):
            return self._module(name, source)
        inside = "/".join([*folder, name, ""])
        is_folder = any(file.startswith(inside) for file in self._sources)
        return self._package([*folder, name]) if is_folder else None

    def _file(self, folder: list[str], name: str) -> Source | None:
        stem = "/".join([*folder, name])
        return self._sources.get(f"{stem}.py") or self._sources.get(f"{stem}.ipynb")

    def _package(self, folder: list[str]) -> ModuleType:
        name, inside = (folder or ["exercises"])[-1], "/".join([*folder, ""])
        source = self._file(folder, "__init__")
        package = self._module(name, source) if source else ModuleType(name)
        return self._loaded.setdefault(inside, package)

    def _child(self, package: ModuleType, name: str) -> ModuleType | None:
        inside = next((key for key, one in self._loaded.items() if one is package), "")
        if inside in self._sources and not inside.endswith("__init__.py"):
            return None
        is_lesson = name in self.start.lessons
        child = None if is_lesson else self._within(inside.split("/")[:-1], name)
        if not child and (is_lesson or name in self.start.modules):
            child = self._lesson(name)
        if child:
            vars(package).setdefault(name, child)
        return child

    def _importlib(self, importer: Any) -> ModuleType:
        def import_module(name: str, package: str | None = None) -> Any:
            level = len(name) - len(name.lstrip("."))
            return self._import(name[level:], importer, None, ["__name__"], level)

        module = ModuleType("importlib")
        vars(module).update(import_module=import_module, reload=lambda module: module)
        vars(module)["__getattr__"] = partial(_from_library, "importlib")
        return module


_imported_late = cache(LATE_IMPORT.findall)


@cache
def reference(stand_in: StandIn) -> Callable[..., Any]:
    if not stand_in.code:
        return Lost(Raised("prerequisite", stand_in.lesson))
    modules = {id: Source(f"<{id}>", (Cell(text),)) for id, text in stand_in.code}
    program = Program(Start(modules, {id: [] for id in modules}))
    function: Callable[..., Any] = getattr(program.load(stand_in.lesson), stand_in.name)
    return function


def _from_library(library: str, name: str) -> Any:
    return getattr(importlib.import_module(library), name)


def _unless_special(absent: Lost, name: str) -> Lost:
    if name.startswith("__"):
        raise AttributeError(name)
    return absent
