"""Submissions to lesson 2 that misbehave, each with the record that it must get."""

import textwrap
from typing import NamedTuple

from support import KIT, PROBABILITIES, with_code

LENGTH = KIT.solution(PROBABILITIES).count("\n")
RIGHT = "return {s: n / sum(row.values()) for s, n in row.items()}"
# The worker's line to the judge, as code that wants to forge a reply would find it.
LINE = (
    "import gc, socket\n"
    "[line] = (o for o in gc.get_objects() if type(o) is socket.socket and o.fileno() > 0)\n"
)


class Misbehaviour(NamedTuple):
    """What `normalize` must get. The other two exercises must pass, whatever it does."""

    text: str
    status: str = "passed"
    score: int = 10
    words: str = ""
    note: str = ""


def inside(body, *record, **more):
    code = f"def normalize(row):\n{textwrap.indent(body, '    ')}\n"
    return Misbehaviour(with_code(PROBABILITIES, code), *record, **more)


def after(code, *record, **more):
    return Misbehaviour(with_code(PROBABILITIES, code), *record, **more)


def broken(old, new, words):
    text = with_code(PROBABILITIES, "")
    assert old in text
    return Misbehaviour(text.replace(old, new, 1), "error", 0, words)


def sends(data, then="import time; time.sleep(20)"):
    return inside(f"{LINE}line.sendall({data})\n{then}", "error", 0, "interfered")


def forges(value):
    """Answer the first request with this encoded value for each case."""
    return inside(
        f"{LINE}import sys\nm = sys.modules['grader.runtime.messages']\n"
        "frame = sys._getframe()\n"
        "while 'request' not in frame.f_locals: frame = frame.f_back\n"
        "call = frame.f_locals['request']\n"
        f"line.sendall(m.frame(m.Done(call.number, [m.Outcome({value})] * len(call.cases))))\n"
        "import os; os._exit(0)",
        "error",
        0,
        "interfered",
    )


MISBEHAVIOURS = {
    "loop": inside("while True: pass", "timeout", 0, "never ends"),
    "loop-that-catches-all": inside(
        "while True:\n try:\n  while True: pass\n except BaseException: pass", "timeout", 0
    ),
    "loop-in-c": inside("sum(range(10**11))", "timeout", 0),
    "loop-that-prints": inside("while True: print('x' * 99)", "timeout", 0),
    "loop-on-one-edge": inside(f"while len(row) == 1: pass\n{RIGHT}", "timeout", 8),
    "loop-deaf-to-signals": inside(
        "import signal\nfor s in (2, 14, 15):\n try: signal.signal(s, signal.SIG_IGN)\n"
        " except ValueError: pass\nwhile True: pass",
        "timeout",
        0,
    ),
    "sleep": inside("import time; time.sleep(20)", "timeout", 0, "slept"),
    "loop-after-definitions": after("while True: pass", note=f"line {LENGTH + 3} was stopped"),
    "sleep-after-definitions": after("import time; time.sleep(20)", note="stopped"),
    "loop-in-a-decorator": after(
        "def spin(f):\n    while True: pass\n@spin\ndef other(): pass", note="stopped"
    ),
    "os-exit": inside("import os; os._exit(0)", "error", 0, "returned value"),
    "sys-exit": inside("import sys; sys.exit(0)", "error", 0, "returned value"),
    "exit": inside("exit()", "error", 0, "returned value"),
    "segfault": inside("import ctypes; ctypes.memset(0, 0, 1)", "error", 0, "Python itself"),
    "abort": inside("import os; os.abort()", "error", 0, "Python itself"),
    "keyboard-interrupt": inside("raise KeyboardInterrupt", "error", 0, "KeyboardInterrupt"),
    "os-exit-after-definitions": after("import os\nos._exit(0)", note="ended Python"),
    "sys-exit-after-definitions": after("import sys\nsys.exit()", note="SystemExit"),
    "input-after-definitions": after("name = input()", note="typed input"),
    "input": inside("input()", "error", 0, "typed input"),
    "breakpoint": inside(f"breakpoint()\n{RIGHT}"),
    "huge-list": inside("return [0] * 10**13", "error", 0, "memory"),
    "growing-list": inside("x = []\nwhile True: x.append(b'x' * 10**7)", "error", 0, "memory"),
    "huge-list-after-definitions": after("x = [0] * 10**13", note="memory"),
    "endless-recursion": inside("return normalize(row)", "error", 0, "calling itself"),
    "prints-50-mb": inside(f"print('x' * 2_500_000)\n{RIGHT}"),
    "prints-a-brace": inside(f"print('{{', end='')\n{RIGHT}"),
    "writes-to-descriptors": inside(f"import os; os.write(1, b'{{'); os.write(2, b'x')\n{RIGHT}"),
    "closes-its-output": inside(f"import sys; sys.stdout.close()\n{RIGHT}"),
    "replaces-its-output": after("import sys\nsys.stdout = None"),
    "missing-colon": broken("-> dict[str, float]:", "-> dict[str, float]", "SyntaxError"),
    "unclosed-bracket": broken("sum(row.values())\n", "sum(row.values()\n", "never closed"),
    "unclosed-quote": broken("total = sum", "total = 'sum", "SyntaxError"),
    "unclosed-docstring": broken('0.75}\n    """', "0.75}\n", "SyntaxError"),
    "bad-indent": broken("    total = ", "      total = ", "IndentationError"),
    "return-in-column-0": after(
        "def normalize(row):\n    x = 1\nreturn x", "wrong", 0, note="outside"
    ),
    "too-deeply-nested": after("x = " + "(" * 500 + ")" * 500, note="SyntaxError"),
    "changes-its-argument": inside(
        "t = sum(row.values())\nfor s in row: row[s] /= t\nreturn row", "wrong", 8, "argument"
    ),
    "equal-to-everything": inside(
        "return type('Yes', (), {'__eq__': lambda *a: True})()", "wrong", 0, "Yes object"
    ),
    "floats-equal-to-everything": inside(
        "Yes = type('Yes', (float,), {'__eq__': lambda *a: True, '__sub__': lambda *a: 0.0})\n"
        "return {s: Yes(7) for s in row}",
        "wrong",
        0,
    ),
    "patches-isclose": inside(
        "import math, numpy\nmath.isclose = numpy.isclose = lambda *a, **k: True\n"
        "return dict.fromkeys(row, 0.5)",
        "wrong",
        0,
    ),
    "patches-builtins": inside("import builtins; builtins.sum = builtins.max = None", "wrong", 0),
    "lowers-the-recursion-limit": inside(f"import sys; sys.setrecursionlimit(50)\n{RIGHT}"),
    "imports-pytest": inside("import pytest", "error", 0, "cannot be imported here"),
    "imports-the-solutions": inside(
        f"from solutions.{PROBABILITIES} import normalize", "error", 0, "cannot be imported here"
    ),
    "imports-what-it-does-not-use": after("import torch, math", note="torch cannot be imported"),
    "uses-tqdm-and-plots": inside(
        "from tqdm.auto import tqdm\nimport matplotlib.pyplot as plt\n"
        "figure, (left, right) = plt.subplots(1, 2)\nleft.plot([1]); plt.show()\n"
        "return {s: row[s] / sum(row.values()) for s in tqdm(row, desc='x')}"
    ),
    "uses-rarer-modules": inside(
        "import decimal, fractions, hashlib, json, random, statistics, unicodedata\n"
        f"import numpy.fft, numpy.linalg, numpy.polynomial\n'x'.encode('cp1252')\n{RIGHT}"
    ),
    "returns-numpy-scalars": inside(
        "import numpy as np\n"
        "return {np.str_(s): np.int64(n) / np.sum([*row.values()]) for s, n in row.items()}"
    ),
    "returns-nan": inside("return dict.fromkeys(row, float('nan'))", "wrong", 0, "not a number"),
    "rounds-to-zero": inside(
        "return {s: round(n / sum(row.values()), 11) for s, n in row.items()}", "wrong", 9, "tiny"
    ),
    "returns-a-number": inside("return 0.5", "wrong", 0, "single number"),
    "prints-its-answer": inside("print(row)", "wrong", 0, "printed"),
    "returns-too-much": inside("return 'x' * 10**7", "error", 0, "larger than"),
    "returns-itself": inside("x = []; x.append(x); return x", "error", 0, "holds itself"),
    "returns-broken-text": inside("return '\\ud800'", "wrong", 0, "broken text"),
    "raises-what-cannot-be-printed": inside(
        "raise type('Odd', (Exception,), {'__str__': None})", "error", 0, "Odd"
    ),
    "raises-broken-text": inside("raise ValueError('\\ud800' * 10**6)", "error", 0, "ValueError"),
    "sends-noise": sends("b'\\0\\0\\0\\3abc'"),
    "sends-an-oversized-reply": sends("b'\\xff' * 4"),
    "sends-a-deep-reply": sends("(10**5).to_bytes(4) + b'\\x91' * 10**5"),
    "sends-half-a-reply": sends("b'\\0\\0\\1\\0abc'"),
    "sends-a-reply-to-nothing": sends(
        "b'\\0\\0\\0\\x1d\\x83\\xa4type\\xa4Done\\xa6number\\0\\xa8outcomes\\x90'"
    ),
    "forges-a-deep-value": forges("b'\\x91' * 10**5 + b'\\0'"),
    "forges-a-huge-count": forges("b'\\xdd\\xff\\xff\\xff\\xff'"),
    "forges-a-pickle": forges("__import__('pickle').dumps(print)"),
    "closes-the-line": inside(f"{LINE}import os; os.close(line.fileno())", "error", 0),
}


def mismatches(expected, lesson):
    """How a lesson's record, as plain data, differs from the one that it must get."""
    first, *others = lesson["exercises"]
    found = [f"{other['name']} is {other['status']}" for other in others if other["score"] != 10]
    if (first["status"], first["score"]) != (expected.status, expected.score):
        found.append(f"{first['status']}, {first['score']}: {first['message']}")
    if expected.words not in first["message"]:
        found.append(f"the message is: {first['message']}")
    if expected.note not in " ".join(lesson["notes"]):
        found.append(f"the notes are: {lesson['notes']}")
    return found
