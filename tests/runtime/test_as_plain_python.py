"""Right code that plain Python runs gets full marks."""

import subprocess
import sys
import textwrap

import pytest
from support import COUNTING, KIT, PROBABILITIES, with_code, write

from grader.intake.attempts import attempt_at

SHARE = "def share(row):\n    return {s: n / sum(row.values()) for s, n in row.items()}\n"
RAISES = "def raises(f):\n    try: f()\n    except Exception: return True\n"
IN_PYTHON = f"import {PROBABILITIES} as m; assert m.normalize(dict(a=3)) == dict(a=1)"


def lesson(top, holds="True", id=PROBABILITIES):
    """A lesson whose first exercise is right only if `holds` is true while it runs."""
    name = KIT.exercise_names[id][0]
    checked = f"_right = {name}\ndef {name}(x):\n    assert {holds}\n    return _right(x)\n"
    return with_code(id, f"{RAISES}{textwrap.dedent(top)}\n{checked}")


def case(top, holds="True", **files):
    helpers = {f"{name}.py": text for name, text in files.items()}
    return {f"{PROBABILITIES}.py": lesson(top, holds)} | helpers


def helped(top, function, files):
    return case(top, f"{function}(dict(a=2)) == dict(a=1)") | files


MODES = {
    "seterr": ("import numpy as np\nnp.seterr(all='raise')", "raises(lambda: np.log(0))"),
    "warnings": (
        "import warnings\nwarnings.simplefilter('error')",
        "raises(lambda: warnings.warn('x'))",
    ),
    "recursion": (
        "import sys\nsys.setrecursionlimit(9000)\ndef down(n): return n and down(n - 1)",
        "not raises(lambda: down(6000))",
    ),
    "print-options": (
        "import numpy as np\nnp.set_printoptions(precision=1)",
        "str(np.array([0.123])) == '[0.1]'",
    ),
    "decimal": (
        "import decimal\ndecimal.getcontext().prec = 2",
        "str(decimal.Decimal(1) / 3) == '0.33'",
    ),
}
CASES = {name: case(*mode) for name, mode in MODES.items()} | {
    "annotations": case("def f(x: int): pass", "f.__annotations__ == {'x': int}"),
    "singledispatch": case(
        "from functools import singledispatch\n@singledispatch\ndef f(x): return 0\n"
        "@f.register\ndef _(x: dict): return 1",
        "f(x)",
    ),
    "many-lines": case("n = 0\n" + "n += 1\n" * 26_000, "n == 26_000"),
    "dataclass": case(
        "import dataclasses, typing\n@dataclasses.dataclass(frozen=True, slots=True)\n"
        "class P:\n    a: 'int'\n    b: typing.ClassVar[int] = 2",
        "dataclasses.asdict(P(1)) == {'a': 1} and typing.get_type_hints(P)['a'] is int",
    ),
    "pickle": case("import pickle\nclass P: pass", "type(pickle.loads(pickle.dumps(P()))) is P"),
    "enum": case("import enum\nE = enum.Enum('E', 'A B')", "E(2) is E.B"),
    "cache": case("import functools\n@functools.cache\ndef f(n): return []", "f(1) is f(1)"),
    "logging": case(
        "import logging\nlogging.basicConfig(level='DEBUG')", "logging.info('%s', x) is None"
    ),
    "future": case(
        "import typed",
        "typed.f.__annotations__ == {'x': 'int'}",
        typed="from __future__ import (\n    annotations,\n)\ndef f(x: int): pass",
    ),
    "docstring": case("import told", "told.__doc__ == 'Hi'", told='"""Hi"""'),
    "star": case(
        "b = 0\nfrom some import *", "(_a, b) == (1, 0)", some="__all__ = ['_a']\n_a = b = 1"
    ),
    "circular": case(
        "import hen",
        "hen.f() == 4",
        hen="import egg\nN = 4\ndef f(): return egg.g()",
        egg="import hen\ndef g(): return hen.N",
    ),
    "main-guard": case("ran = False\nif __name__ == '__main__':\n    ran = True", "not ran"),
    "match": case("match [1, 2]:\n    case [a, *b]: pass", "b == [2]"),
    "submodules": case(
        "import numpy.linalg as la, os.path as p, collections.abc\n"
        "from numpy.lib import stride_tricks",
        "la.norm([3, 4]) == 5 and p.basename('a/b') == 'b' and stride_tricks.as_strided",
    ),
    "file": case(
        "import os, pathlib\nHERE = os.path.dirname(os.path.abspath(__file__))\n"
        "THERE = pathlib.Path(__file__).resolve().parent",
        "HERE == str(THERE)",
    ),
    "redirect": case(
        "import contextlib, io\ndef said():\n"
        "    with contextlib.redirect_stdout(io.StringIO()) as out: print(1)\n"
        "    return out.getvalue()",
        "said() == '1\\n'",
    ),
    "clocks": case(
        "import datetime, time, timeit\nt = time.perf_counter()",
        "time.perf_counter() >= t and datetime.datetime.now() and timeit.timeit(number=9)+1",
    ),
    "lock": case(
        "import threading\nlock = threading.Lock()", "lock.acquire() and not lock.release()"
    ),
    "optional-import": case("try:\n    import nowhere\nexcept ImportError:\n    k = 1", "k"),
    "own-module": case("import sys\nk = 3", "sys.modules[__name__].k == 3"),
    "sys-path": helped(
        "import os, sys\nsys.path.append(os.path.join(os.path.dirname(__file__), 'lib'))\n"
        "import parts",
        "parts.share",
        {"lib/parts.py": SHARE},
    ),
    "two-helpers-of-one-name": helped(
        "from left.tools import same\nfrom right.tools import share",
        "same(share)",
        {"left/tools.py": "def same(f): return f", "right/tools.py": SHARE},
    ),
    "a-submodule-named-as-a-library": helped(
        "import mine.random", "mine.random.share", {"mine/random.py": SHARE}
    ),
    "relative-imports": helped(
        "from mine import share",
        "share",
        {
            "mine/__init__.py": "from .deep.a import share",
            "mine/deep/a.py": "from ..b import share",
            "mine/b.py": SHARE,
        },
    ),
    "a-function-named-as-its-module": helped(
        "from mine import share",
        "share",
        {"mine/__init__.py": "from .share import share", "mine/share.py": SHARE},
    ),
    "importlib": helped(
        "from importlib import import_module\nparts = import_module('par' + 'ts')",
        "parts.share",
        {"parts.py": SHARE},
    ),
    "importlib-with-a-package": helped(
        "import importlib\nparts = importlib.import_module('.parts', 'mine')",
        "parts.share",
        {"mine/__init__.py": "", "mine/parts.py": SHARE},
    ),
    "importlib-by-a-submodule": helped(
        "import importlib.util\nparts = importlib.import_module('parts')",
        "parts.share",
        {"parts.py": SHARE},
    ),
    "dunder-import": helped("parts = __import__('parts')", "parts.share", {"parts.py": SHARE}),
    "a-helper-that-hides-a-library": helped(
        "from fractions import share", "share", {"fractions.py": SHARE}
    ),
}


def marks(judge, folder, lessons=(PROBABILITIES,)):
    learner = judge.grade(attempt_at(folder).read(KIT), lessons)
    faults = [one.message for one in learner.exercises if one.status != "passed"]
    notes = [note for one in learner.lessons for note in one.notes if "more than once" not in note]
    return learner.score, faults + notes


@pytest.mark.parametrize("name", CASES)
def test_what_python_runs_gets_full_marks(judge, tmp_path, name):
    subprocess.run([sys.executable, "-Bc", IN_PYTHON], cwd=write(tmp_path, CASES[name]), check=True)
    assert marks(judge, tmp_path) == (30, [])


@pytest.mark.parametrize(
    ("top", "holds"),
    [
        ("from tqdm import tqdm, trange", "len(tqdm(x)) == len(x) and len(trange(3)) == 3"),
        ("import pdb\npdb.set_trace()", "[pdb.set_trace()]"),
    ],
)
def test_bars_and_debuggers_cost_nothing(judge, tmp_path, top, holds):
    assert marks(judge, write(tmp_path, case(top, holds))) == (30, [])


@pytest.mark.parametrize("imports", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_a_mode_reaches_only_the_lessons_that_import_it(judge, tmp_path, mode, imports):
    top, holds = MODES[mode]
    first, _, *rest = top.split("\n")
    second = "\n".join([first, *rest, f"import {COUNTING}" * imports])
    files = {
        f"{COUNTING}.py": lesson(top, holds, COUNTING),
        f"{PROBABILITIES}.py": lesson(second, f"bool({holds}) is {imports}"),
    }
    assert marks(judge, write(tmp_path, files), [COUNTING, PROBABILITIES]) == (60, [])
