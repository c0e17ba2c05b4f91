"""Run one demo.

A demo is a function `demo` in the kit's demos/LESSON.py. Its parameters say what it needs:
`console` to draw on, `borrow` for a later lesson's function, any of the options, and exercises
or provided functions by their names.
"""

from __future__ import annotations

import inspect
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.console import Console

from grader.errors import BadInput, GraderFault
from grader.kit.base import Kit
from grader.kit.modules import KitModules
from grader.learner.demo_functions import Learners, Reference
from grader.runtime.failures import Unusable, describe
from grader.writing import replace_file

OPTIONS = ("corpus", "prompt", "model", "tokens")
MAX_CORPUS = 20 * 2**20
WIDTH = 80
EXPORTS: dict[str, Callable[[Console, str], str]] = {
    ".svg": lambda console, title: console.export_svg(title=title),
    ".html": lambda console, title: console.export_html(inline_styles=True),
    ".txt": lambda console, title: console.export_text(),
}


def run_demo(functions: Reference, options: dict[str, Any], save: Path | None) -> None:
    demo = find_demo(functions.kit, functions.lesson)
    parameters = inspect.signature(demo).parameters
    given = {name: value for name, value in options.items() if value is not None}
    for name in sorted(given.keys() - parameters.keys()):
        raise BadInput(f"The demo of {functions.lesson} takes no --{name}. Leave it out.")
    if save and save.suffix.lower() not in EXPORTS:
        raise BadInput(f"{save} should end in {' or '.join(EXPORTS)}.")
    if save and save.exists():
        raise BadInput(f"{save} exists already. Remove it, or name another file.")
    if "corpus" in given:
        given["corpus"] = read_corpus(Path(given["corpus"]))
    # With markup off, a corpus or a prompt is never taken for anything but text.
    console = Console(record=bool(save), width=WIDTH, markup=False, emoji=False, highlight=False)
    tools = {"console": console, "borrow": functions.borrow}
    given |= {name: tool for name, tool in tools.items() if name in parameters}
    given |= functions.require([name for name in parameters if name not in (*OPTIONS, *tools)])
    try:
        demo(**given)
    except (Exception, Unusable) as error:
        raised = describe(error, functions.find_line) if isinstance(functions, Learners) else None
        if raised and raised.traceback and not isinstance(error, BrokenPipeError):
            what = f"{raised.name}: {raised.message}"
            raise BadInput(f"Your code failed in {raised.traceback[-2]}. {what}") from error
        raise
    if save:
        replace_file(save, EXPORTS[save.suffix.lower()](console, functions.lesson))
        console.print(f"Saved to {save}")


def read_corpus(path: Path) -> str:
    if not path.is_file():
        raise BadInput(f"There is no file {path}. Check the path.")
    if path.stat().st_size > MAX_CORPUS:
        raise BadInput(f"{path} is larger than {MAX_CORPUS // 2**20} MB. Use a part of it.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from error
    if "\0" in text:  # as in UTF-16, which can pass for UTF-8
        raise BadInput(f"{path} holds NUL characters. Save it as plain UTF-8.")
    # Neither how an editor stores an accent nor how it ends a file is part of the text.
    return unicodedata.normalize("NFC", text).rstrip("\n")


def find_demo(kit: Kit, lesson: str) -> Callable[..., None]:
    path = kit.root / "demos" / f"{lesson}.py"
    if not path.is_file():
        raise BadInput(f"This kit has no demo for {lesson}.")
    try:
        demo: Callable[..., None] = KitModules(kit.root).load(path).demo
    except Exception as error:
        raise GraderFault(f"The demo in {path} cannot be loaded: {error!r}") from error
    return demo
