"""What a handout's lessons need of the engine, the demos and the corpora, read from their code."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.kit.locate import PACKAGE
from grader.learner.demos import RECORDED

STARTS = ("__main__", "cli.learner", "runners.child")  # the last two are imported by name
DISTRIBUTIONS = {"yaml": "pyyaml"}


def engine_needs(kit: Path) -> tuple[list[Path], set[str]]:
    """The files and the packages that a learner's commands use.

    Those of every demo count, since learners install packages once and get more lessons later.
    """
    names = [f"grader.{name}" for name in STARTS]
    names += [name for path in sorted(kit.glob("demos/*.py")) for name in _imports(_tree(path))]
    files: list[Path] = []
    for name in names:
        place = PACKAGE.parent.joinpath(*name.split("."))
        for path in (place.with_suffix(".py"), place / "__init__.py"):
            if path.is_relative_to(PACKAGE) and path.is_file() and path not in files:
                files.append(path)
                names += [name.rpartition(".")[0] or name, *_imports(_tree(path))]
    code = "\n".join(path.read_text("utf-8") for path in files)
    folders = {path.parent / "templates" for path in files} if '"templates"' in code else set()
    files += [path for folder in folders for path in folder.glob("*.*")]
    packages = {name.partition(".")[0] for name in names}
    return files, {DISTRIBUTIONS.get(name, name) for name in packages} | {"pyseccomp"}


def demo_needs(kit: Path, ids: list[str]) -> list[Path]:
    """A file that no code names may be found in some other way, so it stays."""
    demos = [path for id in ids if (path := kit / "demos" / f"{id}.py").is_file()]
    scripts, data = [*demos], _files(kit, "demos", "corpora")
    for path in scripts:
        siblings = {path.with_name(f"{name}.py") for name in _imports(_tree(path))}
        scripts += sorted(siblings.intersection(data).difference(scripts))
    used = _used_code(node for path in scripts for node in _tree(path).body)
    code = (path for path in _files(kit, "demos", "tests/lessons") if path.suffix == ".py")
    every = "\n".join(path.read_text("utf-8") for path in code)
    data = [path for path in data if path.parent != kit / "demos" or path.suffix != ".py"]
    data = [path for path in data if path.parent != kit / RECORDED]  # only a site shows these
    return demos and scripts + [x for x in data if x.name in used or x.name not in every]


def _used_code(statements: Iterable[ast.stmt]) -> str:
    """All but the functions that nothing mentions."""
    parts = [
        (node.name if isinstance(node, ast.FunctionDef) else "demo", ast.unparse(node))
        for node in statements
    ]
    words: set[str] = {"demo"}
    while True:
        used = "\n".join(text for name, text in parts if name in words)
        if words == (words := words | {*re.findall(r"\w+", used)}):
            return used


def _files(kit: Path, *folders: str) -> list[Path]:
    paths = (path for folder in folders for path in sorted((kit / folder).rglob("*")))
    return [path for path in paths if path.is_file() and path.suffix != ".pyc"]


def _tree(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes(), path)


def _imports(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
