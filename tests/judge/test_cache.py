"""A kept result is used only while nothing that it depends on has changed."""

import pytest
from support import COUNTING, GREEDY, KIT, PROBABILITIES, submission

from grader.judge.cache import Cache


def key(text, **others):
    return Cache(KIT).keys(submission(**{GREEDY: text}, **others), [GREEDY])[GREEDY]


@pytest.mark.parametrize(
    "text",
    [
        f"from . import (\n    {PROBABILITIES},\n)",
        f"import \\\n    {PROBABILITIES}",
        "import importlib\nm = importlib.import_module('ex02_' + 'probabilities')",
        "import helpers",
    ],
)
def test_a_lesson_depends_on_what_it_imports_in_any_way(text):
    helper = {"helpers": f"from {PROBABILITIES} import *"} if "helpers" in text else {}
    keys = {key(text, **helper, **{PROBABILITIES: other}) for other in ("x = 1", "x = 2")}
    assert len(keys | {key(text, **helper)}) == 3


def test_it_does_not_depend_on_the_other_lessons():
    text = KIT.solution(GREEDY)
    assert key(text, **{COUNTING: "x = 1"}) == key(text, **{COUNTING: "x = 2"})
