"""Timing a learner's functions must not change what they can do."""

import inspect
import sys

import pytest
from support import KIT

from grader.learner.pace import Pace

HELPER = "def helper(n):\n    return product(n)\n"
SOFTMAX = "def softmax(n):\n    return product(n)\n"
PRODUCT = "def product(n, *, last=1):\n    return {}(n - 1) if n else last\n"


@pytest.mark.parametrize("step", ["product", "helper", "softmax"])
def test_any_recursion_is_one_timed_call_and_goes_as_deep_as_before(step):
    exec(HELPER + SOFTMAX + PRODUCT.format(step), names := {})
    product, pace = names["product"], Pace(KIT, ())
    code, room = product.__code__, sys.getrecursionlimit() - len(inspect.stack(0)) - 100
    with pace:
        for name in ("product", "softmax"):
            pace.follow(KIT.exercise(name), names[name])
        for depth in (room // 2, 3):
            assert product(depth) == 1
            assert pace._latest[KIT.exercise("product")].args == (depth,)
    assert product.__code__ is code and product(2) == 1
