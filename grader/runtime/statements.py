"""Cut source text into top-level statements, so that one that is broken costs only itself."""

import __future__

import ast
import copy
import dis
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from types import CodeType
from typing import Literal, NamedTuple

from grader.runtime.source import is_stub

LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
DEFINES = re.compile(r"^\s{0,4}(?:async\s+)?(?:def|class)\s+(\w+)", re.MULTILINE)
STRAY = re.compile(r" {1,3}[^\s#]|\s+def ")
STILL_OPEN = ("was never closed", "unterminated triple-quoted", "unexpected EOF")
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# The statement after %time still runs. Every other magic and shell command does nothing.
TIMED = re.compile(r"(\s*(?:[\w, ]+=\s*)?)%(?:time|prun) +(.+)")
IGNORED = re.compile(
    r"(\s*)(?:(?:[\w, ]+=\s*)?(?:!(?!=)|%%?[a-zA-Z]).*|\?.*|[\w.*]+\?+\s*|(?:pip|conda|ls|cd) .*)"
)
PYLAB = re.compile(r"%pylab\b.*")
PYLAB_MODULES = "import numpy, numpy as np, matplotlib, matplotlib.pyplot as plt"
PYLAB_NAMES = ("numpy.fft", "numpy.random", "numpy.linalg", "numpy")
CONFLICT_MARK = re.compile(r"([<|>])\1{6}(?: .*)?|={7}\s*")
CONFLICT = (
    "this is a merge conflict from git. Keep one version, and delete the lines with "
    "<<<<<<<, ======= and >>>>>>>."
)
# The browser and Classroom 50 run Python 3.14.
NEWER_SYNTAX = {
    r"^\s*lazy +(?:import|from) ": "a lazy import",
    r"[\[({] *\*\*?\w[\w.]* for .+ in ": "unpacking in a comprehension",
}


class Statement(NamedTuple):
    line: int
    kind: Literal["definition", "stub", "other"]
    names: tuple[str, ...]
    """What a definition or an import binds."""
    code: CodeType | SyntaxError
    runs_code: bool = True
    """False where running it cannot take long or crash."""
    node: ast.stmt | None = None


def split_lines(text: str) -> list[str]:
    """Split as Python's parser does. str.splitlines would also split at form feeds."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


@cache
def statements(text: str, file: str) -> list[Statement]:
    lines = split_lines(text)
    try:
        parts: list[ast.stmt | Statement] = [*ast.parse(text, file).body]
    except UNPARSABLE:
        parts = [*_recover(lines, file)]
    flags = LAZY_ANNOTATIONS if any(map(_asks_for_lazy, parts)) else 0
    # Compiled alone, any string would become the file's docstring.
    parts[1:] = [part for part in parts[1:] if not _is_constant(part)]
    return [one for part in parts for one in _compile(part, lines, file, flags)]


def _asks_for_lazy(part: object) -> bool:
    if not isinstance(part, ast.ImportFrom) or part.module != "__future__":
        return False
    return any(alias.name == "annotations" for alias in part.names)


def _is_constant(part: object) -> bool:
    return isinstance(part, ast.Expr) and isinstance(part.value, ast.Constant)


def _compiled(node: ast.stmt, file: str, flags: int) -> CodeType | SyntaxError:
    try:
        code: CodeType = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
    except UNPARSABLE as error:
        return _as_syntax_error(error, node.lineno)
    return code


def _recover(lines: list[str], file: str) -> Iterator[ast.stmt | Statement]:
    """Parse from one line that starts in column 0 to the next, or on while something is open."""
    starts = [0]
    decorated = lines[0].startswith("@")
    for number, line in enumerate(lines[1:], 1):
        if STARTS_STATEMENT.match(line) and not _is_conflict_in_block(lines, number):
            if not decorated:
                starts.append(number)
            decorated = line.startswith("@")
        elif not line.strip():
            decorated = False
    starts.append(len(lines))
    first = 0
    while first < len(starts) - 1:
        parsed = _parse(lines, starts[first], starts[first + 1], file)
        last, attempt = first + 1, parsed
        while _is_open(attempt) and last < len(starts) - 1:
            last += 1
            attempt = _parse(lines, starts[first], starts[last], file)
        if isinstance(attempt, ast.Module):
            yield from attempt.body
            first = last
        else:
            assert isinstance(parsed, SyntaxError)
            if stray := _stray_indent(lines, starts[first], starts[first + 1], parsed):
                starts.insert(first + 1, stray)
                continue
            names = DEFINES.findall("\n".join(lines[starts[first] : starts[first + 1]]))
            yield Statement(starts[first] + 1, "definition", tuple(names), parsed)
            first += 1


def _is_conflict_in_block(lines: list[str], number: int) -> bool:
    """Such a mark must not end the function, or half of it would be run."""
    if not CONFLICT_MARK.fullmatch(lines[number]):
        return False
    after = (x for x in lines[number : number + 20] if x.strip() and not CONFLICT_MARK.fullmatch(x))
    return next(after, "")[:1].isspace()


def syntax_advice(line: str) -> str | None:
    """Why a line does not parse, where Python's own message would mislead."""
    if CONFLICT_MARK.fullmatch(line):
        return CONFLICT
    for pattern, what in NEWER_SYNTAX.items() if sys.version_info < (3, 15) else ():
        if re.search(pattern, line[:200]):
            return (
                f"this line uses {what}, which needs Python 3.15. It is checked here with Python "
                "3.14, so write it another way."
            )
    return None


def _stray_indent(lines: list[str], start: int, end: int, error: SyntaxError) -> int | None:
    """A later line that was meant for the margin, so that the function above it is not at fault."""
    if isinstance(error, IndentationError):
        for number in range(start + 2, min(error.lineno or 0, end)):
            if not lines[number - 1].strip() and STRAY.match(lines[number]):
                with suppress(*UNPARSABLE):
                    [above] = ast.parse("\n".join(lines[start:number])).body
                    if _ends(above) or "def " in lines[number][:7]:
                        return number
    return None


def _ends(node: ast.stmt) -> bool:
    """Whether nothing after it could run."""
    if isinstance(node, ast.If):
        return bool(node.orelse) and _ends(node.body[-1]) and _ends(node.orelse[-1])
    if isinstance(node, ast.FunctionDef):
        return _ends(node.body[-1])
    return isinstance(node, ast.Return | ast.Raise)


def _parse(lines: list[str], start: int, end: int, file: str) -> ast.Module | SyntaxError:
    while True:
        text = "\n".join(lines[start:end]) + "\n"
        with suppress(*UNPARSABLE):
            return ast.increment_lineno(ast.parse(text, file), start)
        try:
            # Blank lines in front are slow, but keep the line numbers in a message true.
            return ast.parse("\n" * start + text, file)
        except UNPARSABLE as error:
            failure = _as_syntax_error(error, start + 1)
        at = min(failure.lineno or 1, end) - 1
        if not (python := as_python(lines[at])):
            return failure
        lines[at] = python


def _is_open(parsed: ast.Module | SyntaxError) -> bool:
    return isinstance(parsed, SyntaxError) and any(words in parsed.msg for words in STILL_OPEN)


def _as_syntax_error(error: Exception, line: int) -> SyntaxError:
    if not isinstance(error, SyntaxError):
        error = SyntaxError(str(error) if isinstance(error, ValueError) else "too deeply nested")
    error.lineno = error.lineno or line
    return error


def _compile(
    node: ast.stmt | Statement, lines: list[str], file: str, flags: int
) -> Iterator[Statement]:
    if isinstance(node, Statement):
        yield node
    elif isinstance(node, ast.Import | ast.ImportFrom):
        # One name at a time, so that the others survive one that is not there.
        for alias in node.names:
            single = copy.copy(node)
            single.names = [alias]
            name = alias.asname or alias.name.partition(".")[0]
            code = _compiled(single, file, flags)
            yield Statement(node.lineno, "other", (name,), code, False, single)
    elif isinstance(node, ast.FunctionDef | ast.ClassDef):
        text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        kind: Literal["stub", "definition"] = "stub" if is_stub(text) else "definition"
        code = _compiled(node, file, flags)
        yield Statement(node.lineno, kind, (node.name,), code, _runs_code(node), node)
    else:
        runs_code = not (_is_constant(node) or _is_type_alias(node))
        yield Statement(node.lineno, "other", (), _compiled(node, file, flags), runs_code, node)


def _is_type_alias(node: ast.stmt) -> bool:
    simple = (ast.Assign, ast.Name, ast.Subscript, ast.Tuple, ast.Constant, ast.expr_context)
    return all(isinstance(part, simple) for part in ast.walk(node))


def _runs_code(node: ast.FunctionDef | ast.ClassDef) -> bool:
    if isinstance(node, ast.ClassDef):
        return True
    defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    return bool(node.decorator_list) or not all(isinstance(d, ast.Constant) for d in defaults)


def as_python(line: str) -> str | None:
    """Return what stands for this line, or None if it is no magic."""
    if timed := TIMED.fullmatch(line):
        return timed[1] + timed[2]
    if PYLAB.fullmatch(line):
        stars = () if "--no-import-all" in line else PYLAB_NAMES
        return "; ".join([PYLAB_MODULES, *(f"from {name} import *" for name in stars)])
    if ignored := IGNORED.fullmatch(line):
        return f"{ignored[1]}pass"
    return None


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Without those of annotations, which no call runs."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType) and constant.co_name != "__annotate__":
            yield from instructions(constant)


def only_called(definitions: Iterable[Statement]) -> set[str]:
    """The global names that they call, and use in no other way."""
    called, read = set[str](), set[str]()
    for one in definitions:
        assert one.node and isinstance(one.code, CodeType)
        callees = (x.func for x in ast.walk(one.node) if isinstance(x, ast.Call))
        places = {(x.lineno, x.col_offset) for x in callees if isinstance(x, ast.Name)}
        for step in instructions(one.code):
            if step.opname == "LOAD_GLOBAL" and (at := step.positions):
                (called if (at.lineno, at.col_offset) in places else read).add(step.argval)
    return called - read
