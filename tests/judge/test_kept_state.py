"""What one exercise's calls leave behind changes no other exercise's mark."""

import textwrap
from dataclasses import replace

import pytest
from support import COUNTING, KIT, PROBABILITIES, by_name, linux_only, submission, with_code

from grader.runners.base import Limits

# Each gives `spoil()` and `is_spoilt()` a place to keep something.
PLACES = {
    "a dict": "D = {'a': {}}\ndef spoil(): D['a']['b'] = 1\ndef is_spoilt(): return D['a']",
    "a global": "N = 0\ndef spoil():\n global N\n N = 1\ndef is_spoilt(): return N",
    "a new global": "def spoil():\n global N\n N = 1\n"
    "def is_spoilt():\n try: return N\n except NameError: return 0",
    "a default": "def kept(x=[]): return x\ndef spoil(): kept().append(1)\nis_spoilt = kept",
    "a cache": "import functools\n@functools.cache\ndef is_spoilt(): return []\n"
    "def spoil(): is_spoilt().append(1)",
    "a closure": "def make():\n x = set()\n return lambda: x.add(1), lambda: x\n"
    "spoil, is_spoilt = make()",
    "an attribute": "def spoil(): spoil.done = 1\ndef is_spoilt(): return vars(spoil)",
    "a class": "class Box: n = 0\ndef spoil(): Box.n = 1\ndef is_spoilt(): return Box.n",
    "an object": "class Box: n = 0\nbox = Box()\ndef spoil(): box.n = 1\n"
    "def is_spoilt(): return box.n",
    "an array": "import numpy\nA = numpy.zeros(3)\ndef spoil(): A[2] = 1\n"
    "def is_spoilt(): return A.any()",
    "a long list": "L = [0] * 50_000\ndef spoil(): L[-1] = 1\ndef is_spoilt(): return L[-1]",
    "a helper": "import shelf\ndef spoil(): shelf.L.append(1)\ndef is_spoilt(): return shelf.L",
}
USERS = """
def normalize(row):
    spoil()
    return {symbol: count / sum(row.values()) for symbol, count in row.items()}
def most_likely(row):
    return None if is_spoilt() else max(sorted(row), key=row.get)
"""


@pytest.mark.parametrize("seed", [None, 7])
@pytest.mark.parametrize("place", PLACES)
def test_a_right_answer_passes_after_another_has_spoilt_what_it_reads(judge, place, seed):
    work = submission(**{PROBABILITIES: f"{PLACES[place]}\n{USERS}"}, shelf="L = []")
    results = by_name(replace(judge, seed=seed).grade(work, [PROBABILITIES]))
    assert (results["normalize"].score, results["most_likely"].score) == (10, 10)


@pytest.mark.parametrize("other", ["pass", "return 0", "return 1 / 0", "while True: pass"])
def test_a_mark_is_the_same_whatever_another_lesson_does(judge, other):
    """This function goes wrong after more calls than its public or its hidden checks make."""
    calls = sum(len(check.cases) for check in KIT.checks(KIT.exercise("normalize")))
    tiring = f"""
        def normalize(row, seen=[]):
            seen.append(row)
            return {{x: n / sum(row.values()) for x, n in row.items() if len(seen) <= {calls}}}
    """
    first = KIT.solution(COUNTING) if other == "pass" else f"def vocabulary(text):\n {other}"
    work = submission(**{COUNTING: first, PROBABILITIES: textwrap.dedent(tiring)})
    learner = replace(judge, limits=Limits(seconds=0.3)).grade(work, [COUNTING, PROBABILITIES])
    assert by_name(learner)["normalize"].score == 10


def test_a_failure_is_not_run_again_where_nothing_was_kept(judge, monkeypatch):
    started, launch = [], judge.runner._launch
    monkeypatch.setattr(judge.runner, "_launch", lambda: started.append(1) or launch())
    code = "ORDER = ['a']\ndef normalize(row):\n    return dict.fromkeys(ORDER, 0.5)"
    learner = replace(judge, seed=None).grade(submission(**{PROBABILITIES: code}), [PROBABILITIES])
    assert (by_name(learner)["normalize"].status, started) == ("wrong", [1])


def test_a_memo_in_an_earlier_exercise_is_named_where_only_its_caller_fails(judge):
    code = """
        KEPT = {}
        def normalize(row):
            shares = {symbol: count / sum(row.values()) for symbol, count in row.items()}
            return KEPT.setdefault(tuple(row), shares)
        def conditional_probability(table, context, symbol):
            return normalize(table[context]).get(symbol, 0.0) if context in table else 0.0
    """
    work = submission(**{PROBABILITIES: with_code(PROBABILITIES, code)})
    result = by_name(replace(judge, seed=77).grade(work, [PROBABILITIES]))[
        "conditional_probability"
    ]
    assert result.mistake == "kept-state" and "reference's normalize" in result.message


def test_state_that_scratch_code_began_is_still_named(judge):
    code = """
        COUNTS = {}
        def count_symbols(text):
            for symbol in text:
                COUNTS[symbol] = COUNTS.get(symbol, 0) + 1
            return COUNTS
        print(count_symbols("the cat"))
    """
    learner = judge.grade(submission(**{COUNTING: textwrap.dedent(code)}), [COUNTING])
    assert by_name(learner)["count_symbols"].mistake == "kept-state"


@linux_only
def test_scratch_code_that_fills_the_memory_bit_by_bit_leaves_none_of_it_behind(judge):
    code = """
        rows = []
        for _ in range(10_000):
            rows.append([0.0] * 10_000)
        def vocabulary(text):
            room = bytearray(50_000_000)
            return sorted(set(text))
    """
    work = submission(**{COUNTING: textwrap.dedent(code)})
    [lesson] = replace(judge, seed=None).grade(work, [KIT.exercise("vocabulary")]).lessons
    assert lesson.score == 10
    assert lesson.notes == [f"{COUNTING}.py, line 3 was skipped, because it used too much memory."]
