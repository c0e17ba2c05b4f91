"""Run a learner's function under each of its small edits. The trusted side judges the outcomes.

All the edits are compiled into one function, where a global variable says which of them is on.
"""

import ast
import linecache
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from grader.runtime.arguments import Arguments
from grader.runtime.edits import (
    SWAP,
    Scope,
    changed,
    expression_edits,
    filled,
    pair_edits,
    statement_edits,
)
from grader.runtime.failures import Unusable, let_go
from grader.runtime.messages import Edit, Edited, TryEdits, clip, spot
from grader.runtime.state import names_in
from grader.runtime.statements import STARTS_STATEMENT
from grader.runtime.wire import encode

NO_EDIT = -1
MAX_EDITS = 900
FEW_EDITS = 4  # too few to be worth a run that only counts the usual steps
MAX_FUNCTIONS = 4
MAX_STEPS = 10_000  # calls and turns of a loop, for all the edits on one case
MAX_VALUES = 4_000_000  # bytes, for all the edits on one case
MAX_EXPONENT = 3000
ON, STEP, POWER = "_edit_", "_step_", "_power_"
UNEDITED = (
    ast.pattern,
    ast.arguments,
    ast.Raise,
    ast.Assert,
    ast.Global,
    ast.Nonlocal,
)


class TooLong(BaseException):
    pass


def try_edits(function: object, packed: bytes, probe: TryEdits) -> Edited:
    if not isinstance(function, FunctionType):
        return Edited({}, [])
    if probe.only is None:
        _editor.cache_clear()
    editor = _editor(function, frozenset(probe.others), probe.patches)
    editor.prepare(packed)
    by_value: dict[bytes, list[int]] = defaultdict(list)
    numbers = range(len(editor.edits)) if probe.only is None else probe.only
    usual = MAX_STEPS
    with editor.in_place():
        if len(numbers) > FEW_EDITS:
            editor.run(NO_EDIT, MAX_STEPS)
            usual = editor.steps
            if probe.only is None and usual * len(numbers) > MAX_STEPS:
                return Edited({}, [])  # with only some of them tried, the wrong line could win
        for number in numbers:
            value = editor.run(number, 3 * usual + 30)
            if 0 < len(value) * len(numbers) < MAX_VALUES:
                by_value[value].append(number)
    return Edited(by_value, [*map(editor.describe, probe.only or ())] if probe.describe else [])


@lru_cache(maxsize=1)
def _editor(function: FunctionType, others: frozenset[str], patches: bool) -> Editor:
    return Editor(function, others, patches)


class Editor:
    def __init__(self, function: FunctionType, others: Collection[str], patches: bool) -> None:
        self._patches = patches
        self.edits: list[tuple[int, str, Any, Any]] = []
        """The rank, the file, the node that is pointed at, and what takes its place."""
        self._functions = [function]
        for own in self._functions:
            used = map(own.__globals__.get, names_in(own.__code__))
            for helper in (one for one in used if isinstance(one, FunctionType)):
                is_new = helper not in self._functions and helper.__name__ not in others
                if is_new and helper.__globals__ is own.__globals__:
                    self._functions.append(helper)
        del self._functions[MAX_FUNCTIONS:]
        self._codes: dict[FunctionType, CodeType] | None = None
        self.steps = self._most_steps = 0

    def prepare(self, packed: bytes) -> None:
        self._packed, self._arguments = packed, Arguments(packed)
        if self._codes is None:
            keys = [*_key_sets([*self._arguments.args, *self._arguments.kwargs.values()])]
            nodes = {own: node for own in self._functions if (node := definition(own))}
            self._codes = {own: self._compile(own, node, keys) for own, node in nodes.items()}

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """The learner's functions hold the edits for as long as this lasts."""
        originals = {own: own.__code__ for own in self._codes or ()}
        self._functions[0].__globals__.update({STEP: self._step, POWER: _power})
        try:
            for own, code in (self._codes or {}).items():
                own.__code__ = code
            yield
        finally:
            for own, code in originals.items():
                own.__code__ = code

    def run(self, number: int, most_steps: int) -> bytes:
        """The encoded result, or nothing if the call fails or changes its arguments."""
        function, arguments = self._functions[0], self._arguments
        function.__globals__[ON] = number
        self.steps, self._most_steps = 0, most_steps
        try:
            value = encode(function(*arguments.args, **arguments.kwargs))
            if arguments.first_changed() is None:
                return value
        except (Exception, SystemExit, TooLong, Unusable) as error:
            let_go(error)
        self._arguments = Arguments(self._packed)
        return b""

    def describe(self, number: int) -> Edit:
        rank, file, node, new = self.edits[number]
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        text = "\n".join(map(ast.unparse, new)) if isinstance(new, list) else ast.unparse(new)
        text = "\n".join(line for line in text.split("\n") if STEP not in line)
        text = text.replace("__import__('numpy')", "np")
        return Edit(rank, spot(file, node.lineno, node.col_offset, end), clip(text))

    def _step(self) -> None:
        self.steps += 1
        if self.steps > self._most_steps:
            raise TooLong

    def _compile(self, function: FunctionType, node: ast.FunctionDef, keys: list[Any]) -> CodeType:
        code, parts = function.__code__, list(ast.walk(node))
        parameters = [part.arg for part in parts if isinstance(part, ast.arg)]
        stored = (x.id for x in parts if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store))
        functions = [x for x, one in function.__globals__.items() if isinstance(one, FunctionType)]
        self._scope = Scope(
            parameters, [*dict.fromkeys([*parameters, *stored])], functions[:20], keys
        )
        self._file = code.co_filename
        for part in parts:
            if isinstance(part, ast.For | ast.While | ast.FunctionDef):
                count = filled(f"{STEP}()")
                has_text = isinstance(part, ast.FunctionDef) and bool(
                    ast.get_docstring(part, False)
                )
                part.body[:has_text] = [ast.Expr(count, lineno=0, col_offset=0)]
        bare = changed(node, body=self._block(node.body), decorator_list=[])
        module = compile(ast.Module([bare], []), code.co_filename, "exec", dont_inherit=True)
        return next(
            x for x in module.co_consts if isinstance(x, CodeType) and x.co_name == node.name
        )

    def _is_on(self, rank: int, node: ast.AST, new: Any) -> ast.expr:
        self.edits.append((rank, self._file, node, new))
        return _switch(len(self.edits) - 1)

    def _block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        block: list[ast.stmt] = []
        skipping: list[ast.expr] = []
        for node, after in zip(body, [*body[1:], None]):
            if not node.lineno or isinstance(node, UNEDITED):
                block.append(node)
                continue
            new, place = self._parts(node), {"lineno": node.lineno, "col_offset": 0}
            nothing: list[ast.stmt] = [ast.Pass(**place)]
            edits = (
                []
                if self._patches or len(self.edits) > MAX_EDITS
                else [*statement_edits(node, self._scope)]
            )
            is_pair = after and not isinstance(after, UNEDITED) and edits
            pairs = [*pair_edits(node, after)] if after and is_pair else []
            tests = [self._is_on(SWAP, *edit) for edit in edits + pairs]
            for test, (_, other) in zip(tests, edits + pairs):
                new = ast.If(test, other or nothing, [new], **place)
            for test in skipping:
                new = ast.If(test, nothing, [new], **place)
            block.append(new)
            skipping = tests[len(edits) :]
        return block

    def _parts(self, node: Any) -> Any:
        """A copy with switches in everything that it holds."""
        fields = {}
        for name, value in ast.iter_fields(node):
            if value and isinstance(value, list) and isinstance(value[0], ast.stmt):
                fields[name] = self._block(value)
            elif isinstance(value, list):
                fields[name] = [self._expression(item, node) for item in value]
            elif isinstance(value, ast.AST) and name not in ("annotation", "returns"):
                fields[name] = self._expression(value, node)
        if isinstance(node, ast.comprehension):
            fields["ifs"] = [filled(f"not {STEP}()"), *fields["ifs"]]
        return _bounded(changed(node, **fields))

    def _expression(self, node: Any, parent: ast.AST) -> Any:
        if not getattr(node, "_fields", ()) or isinstance(node, UNEDITED):
            return node
        new = self._parts(node)
        parts = node.elts if isinstance(node, ast.Tuple) else [node]
        is_value = isinstance(node, ast.expr) and isinstance(
            getattr(node, "ctx", ast.Load()), ast.Load
        )
        is_text = isinstance(parent, ast.JoinedStr) or isinstance(node, ast.JoinedStr)
        if (
            is_value
            and not is_text
            and not any(isinstance(part, ast.Slice | ast.Starred) for part in parts)
        ):
            for rank, other in expression_edits(node, parent, self._scope, self._patches):
                if len(self.edits) < MAX_EDITS:
                    new = ast.IfExp(
                        self._is_on(rank, node, other), _bounded(other), new, lineno=1, col_offset=0
                    )
        return new


def _bounded(node: Any) -> Any:
    """A power of whole numbers can take for ever, in one step."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        return changed(filled(f"{POWER}()"), args=[_bounded(node.left), _bounded(node.right)])
    return node


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and isinstance(exponent, int) and exponent > MAX_EXPONENT:
        raise TooLong
    return base**exponent


@lru_cache(maxsize=2 * MAX_EDITS)
def _switch(number: int) -> ast.expr:
    place: dict[str, Any] = {"lineno": 1, "col_offset": 0}
    name = ast.Name(ON, ast.Load(), **place)
    return ast.Compare(name, [ast.Eq()], [ast.Constant(number, **place)], **place)


def definition(function: FunctionType) -> ast.FunctionDef | None:
    """Its syntax tree, with the lines and columns that it has in its file."""
    code = function.__code__
    lines, start = linecache.getlines(code.co_filename), code.co_firstlineno - 1
    if code.co_freevars or not "".join(lines[start : start + 1]).startswith(("def ", "@")):
        return None
    last = max(line or 0 for _, line, _, _ in code.co_positions())
    end = next((n for n in range(last, len(lines)) if STARTS_STATEMENT.match(lines[n])), None)
    try:
        [node] = ast.parse("\n" * start + "".join(lines[start:end])).body
    except SyntaxError, ValueError:  # it holds a magic
        return None
    return node if isinstance(node, ast.FunctionDef) else None


def _key_sets(values: list[Any], depth: int = 4) -> Iterator[list[str]]:
    for value in values[:20] if depth else ():
        if isinstance(value, dict):
            yield [key for key in value if isinstance(key, str)][:12]
        if isinstance(value, dict | list):
            yield from _key_sets(
                [*(value.values() if isinstance(value, dict) else value)], depth - 1
            )
