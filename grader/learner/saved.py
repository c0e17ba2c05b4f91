"""Saved work in a kernel: import another notebook, and keep up when its file changes."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from msgspec.structs import replace

from grader.intake.entries import Unreadable
from grader.intake.files import files_at
from grader.intake.sources import read_source
from grader.kit.base import Kit
from grader.kit.locate import open_kit
from grader.runners.base import Limits
from grader.runners.here import load_here
from grader.runners.processes import start_runner
from grader.runtime.failures import Lost
from grader.runtime.messages import Raised, Start
from grader.runtime.source import Cell, Outline, Source
from grader.runtime.standins import redirect

STARTED = time.time()

_sources: dict[ModuleType, dict[str, Source]] = {}
"""What a lesson or a notebook was last loaded from, with all that it imports."""
_saved_at: dict[Path, float] = {}
_outdated: dict[ModuleType, dict[FunctionType, str]] = defaultdict(dict)
_successors: dict[FunctionType, Any] = {}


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
        path, kit = _file_of(module), open_kit()
        assert path
        try:
            sources = _read_with_imports(path)
        except Unreadable as error:
            raise ImportError(f"{path} {error}.") from None
        _load_as_graded(_lessons_in(path.parent, kit, []) | {module: sources}, kit)


def allow_importing_notebooks() -> None:
    if not any(isinstance(finder, NotebookImporter) for finder in sys.meta_path):
        sys.meta_path.append(NotebookImporter())


def refresh(kit: Kit) -> list[str]:
    """Load again what was imported and has been saved since. Say what could not be."""
    problems: list[str] = []
    files = dict(_imported())
    for folder in dict.fromkeys(path.parent for path in files.values() if _is_lesson(path, kit)):
        lessons = _lessons_in(folder, kit, problems)
        if any(_sources.get(module) != sources for module, sources in lessons.items()):
            _load_as_graded(lessons, kit)
    for module, path in files.items():
        if not _is_lesson(path, kit) and path.is_relative_to(Path.cwd()):
            try:
                _load_helper(module, path)
            except Exception as error:
                problems.append(f"{path.name} fails with {type(error).__name__}: {error}")
    return [f"{problem}. Its earlier version is still in use here." for problem in problems]


def current(value: Any) -> Any:
    """What has taken this function's place, if its file was loaded again."""
    return _successors.get(value, value) if isinstance(value, FunctionType) else value


def kernel_names() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def is_own_module(namespace: dict[str, object]) -> bool:
    return is_own_file(str(namespace.get("__file__", "")))


def is_own_file(file: str) -> bool:
    """Whether this is a cell or a file of the learner's, and not part of what is installed."""
    installed = (sys.prefix, sys.base_prefix, "<frozen", __file__.rpartition("learner")[0])
    return not file.startswith(installed) and "-packages" not in file


def _imported() -> Iterator[tuple[ModuleType, Path]]:
    for name, module in list(sys.modules.items()):
        if name != "__main__" and (path := _file_of(module)):
            is_running = getattr(module.__spec__, "_initializing", False)
            if not is_running and path.is_file():
                yield module, path


def _file_of(module: object) -> Path | None:
    spec = vars(module).get("__spec__") if type(module) is ModuleType else None
    file = getattr(spec, "origin", None) or ""
    return Path(file) if file.endswith((".py", ".ipynb")) and is_own_file(file) else None


def _is_lesson(path: Path, kit: Kit) -> bool:
    return path.suffix == ".ipynb" or path.stem in kit.ids


def _lessons_in(folder: Path, kit: Kit, problems: list[str]) -> dict[ModuleType, dict[str, Source]]:
    lessons = {}
    for module, path in _imported():
        if path.parent == folder and _is_lesson(path, kit):
            try:
                lessons[module] = _read_with_imports(path)
            except Unreadable as error:
                problems.append(f"{path.name} {error}")
    return lessons


def _read_with_imports(path: Path) -> dict[str, Source]:
    """Its source comes first, and then the files and packages beside it that it may import."""
    folder = path.parent
    beside = {x.stem: [x] for kind in ("*.ipynb", "*.py") for x in sorted(folder.glob(kind))}
    packages = {one.name for one in folder.iterdir() if one.is_dir()} - beside.keys()
    sources = {path.stem: read_source(*files_at(path))}
    unread = [*sources.values()]
    for outline in map(Outline, unread):
        files = [file for name in outline.may_import(beside) for file in beside[name]]
        files += [x for name in packages & outline.imported for x in (folder / name).rglob("*.py")]
        for place in sorted(file.relative_to(folder) for file in files):
            if (name := ".".join(place.with_suffix("").parts)) not in sources:
                with suppress(Unreadable):
                    source = read_source(*files_at(folder / place))
                    sources[name] = replace(source, path=place.as_posix())
                    unread.append(sources[name])
    return sources


def _load_as_graded(lessons: dict[ModuleType, dict[str, Source]], kit: Kit) -> None:
    """All together, so that they share one copy of each function."""
    names = {module: next(iter(sources)) for module, sources in lessons.items()}
    modules = {name: source for sources in lessons.values() for name, source in sources.items()}
    with closing(start_runner(Limits())) as runner:
        program = load_here(Start(modules, kit.exercise_names, {}), [*names.values()], runner)
    for module, name in names.items():
        before, loaded = _defined(module), program.load(name)
        for old in before:
            delattr(module, old)
        vars(module).update(_defined(loaded))
        vars(module).setdefault("__file__", str(_file_of(module)))
        _follow(module, before)
    _sources.update(lessons)


def _load_helper(module: ModuleType, path: Path) -> None:
    """As Python would, since it may also plot or read files for the notebook."""
    saved_at = path.stat().st_mtime
    if saved_at != _saved_at.get(path, min(saved_at, STARTED)):
        before = _defined(module)
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
        _follow(module, before)
    _saved_at[path] = saved_at


def _defined(module: ModuleType) -> dict[str, Any]:
    return {name: one for name, one in vars(module).items() if not name.startswith("__")}


def _follow(module: ModuleType, before: dict[str, Any]) -> None:
    """Make all that was taken from the module lead to what it holds now."""
    now, home = _defined(module), module.__name__.rpartition(".")[2]
    changed = {name: old for name, old in before.items() if old is not now.get(name)}
    for name, old in changed.items():
        origin = old.__globals__ if isinstance(old, FunctionType) else {}
        if is_own_module(origin) and origin.get("__name__") in (home, module.__name__):
            _outdated[module].setdefault(old, name)
    for old, name in _outdated[module].items():  # also where a closure or a table holds it
        gone = Raised("unusable", message=f"{name} is no longer a function of {home}.")
        new: Callable[..., Any] = now[name] if callable(now.get(name)) else Lost(gone)
        if new is not old:
            _successors[old] = new
            redirect(old, new)
    names = kernel_names()
    callables = {id(old): name for name, old in changed.items() if callable(old)}
    for alias, value in list(names.items()):
        if (name := callables.get(id(value), "")) in now:
            names[alias] = now[name]
    # Equal numbers can be one object, so a constant follows only where a cell imported it.
    cells = [text for text in names.get("_ih", ()) if home in text]
    run = Outline(Source("", tuple(map(Cell, cells))))
    for name in changed.keys() & now.keys() & names.keys():
        if names[name] is changed[name] and (name in run.imported or "import *" in run.text):
            names[name] = now[name]
