"""However an answer is written, it stays out of the stub."""

import ast

import pytest

from grader.kit.stubs import make_stub

HIDING_PLACES = [
    "def f(x): return SECRET",
    'def f(x): "Spéc: é."; return SECRET  # SECRET',
    "def f(x: dict = {1: 2},\n      y=3):  # SECRET\n    # SECRET\n    return 1\n    # SECRET",
    "def f(x):\n\t@SECRET(lambda: 1)\n\tdef g(): pass\n\treturn g",
    "\f\nasync def f(x):\n    'a\u2028b'\n    return SECRET",
    "class A:\n    def __init__(self): SECRET\n    @property\n    def f(self):\n        SECRET",
    "class A:\n    class B:\n        async def f(self): SECRET",
    "class A:\n    @staticmethod\n    def _helper():\n        return SECRET",
    "class A:\n    key = lambda self: SECRET",
    "class A: key = lambda self: SECRET",
    "if a:\n    def f(x): return SECRET\nelif b:\n    _x = SECRET\nelse:\n    f = SECRET",
    "try:\n    from fast import SECRET as f\nexcept ImportError:\n    def f(x): return SECRET",
    "with a:\n    for b in c:\n        def g(): SECRET",
    "match a:\n    case 1:\n        def g(): SECRET",
    "f = lambda x: SECRET",
    "f: Callable = partial(SECRET, 1)",
    "def f(x):\n    pass\nf = SECRET",
    "a = 1; f = SECRET; _b = SECRET",
    "_a, _b = SECRET",
    "TABLE = {'é': lambda x: (SECRET\n + 1)}",
    "if __name__ == '__main__':\n    print(SECRET)",
    "if '__main__' == __name__: SECRET\nelse:\n    a = 1",
]


@pytest.mark.parametrize("solution", HIDING_PLACES)
def test_no_answer_is_left_and_the_rest_stays(solution):
    stub = make_stub(f"BEFORE = 1\n{solution}\nAFTER = 2", [], ["f"])
    ast.parse(stub)
    assert "SECRET" not in stub
    assert stub.startswith("BEFORE = 1\n") and stub.endswith("\nAFTER = 2\n")


def test_what_is_provided_stays_whole():
    kept = "class A:\n    def _f(self): return 1\nkey = lambda x: 2\nclass B:\n    def g(self): 3\n"
    stub = make_stub(f'{kept}    def h(self):\n        "Spec."\n        4', ["A", "key", "B.g"])
    assert stub == f'{kept}    def h(self):\n        "Spec."\n        raise NotImplementedError\n'
