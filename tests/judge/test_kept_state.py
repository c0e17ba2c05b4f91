"""What one exercise's calls leave behind changes no other exercise's mark."""

import textwrap
from dataclasses import replace

import pytest
from support import COUNTING, GREEDY, KIT, PROBABILITIES, by_name, linux_only, submission, with_code

from grader.judge.run import IN_TURN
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
    patient = replace(judge, seed=None, limits=Limits(seconds=60))  # time must not run out first
    [lesson] = patient.grade(work, [KIT.exercise("vocabulary")]).lessons
    assert lesson.score == 10
    assert lesson.notes == [f"{COUNTING}.py, line 3 was skipped, because it used too much memory."]


MEMO = """
import copy, functools, numpy
def frozen(value):
    if isinstance(value, numpy.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, dict | list | tuple):
        return tuple(map(frozen, value.items() if isinstance(value, dict) else value))
    return value if callable(value) else repr(value)
def memo(function, key):
    kept = {{}}
    def remembering(*args, **kwargs):
        if (found := frozen(key(*args, **kwargs))) not in kept:
            kept[found] = copy.deepcopy(function(*args, **kwargs))
        return copy.deepcopy(kept[found])
    return remembering
{name} = memo({name}, lambda {key})
"""
CARELESS = [
    ("most_likely", "row: [*row]", "row, which was {"),
    ("greedy_cycle", "table, start: table", "start, which was '"),
    ("greedy_generate", "table, start, n: ([*table], start, n)", "table"),
    ("unseen_steps", "table, length, text: (length, text)", "table"),
    ("cross_entropy", "probabilities, base=2: probabilities", "base, which was "),
    ("perplexity", "probabilities: sorted(set(probabilities))", "probabilities"),
    ("softmax", "logits: logits.tobytes()", "logits"),
    ("factored_logits", "embeddings, unembedding, id: (embeddings, id)", "unembedding"),
    ("embed_tokens", "*args, start=0: args", "start, which was "),
]


def with_memo(name, key):
    lesson = KIT.exercise(name).lesson
    return KIT.as_submission(**{lesson: with_code(lesson, MEMO.format(name=name, key=key))})


@pytest.mark.parametrize(("name", "key", "left_out"), CARELESS)
def test_a_memo_whose_key_leaves_something_out_is_told_what(judge, name, key, left_out):
    [result] = judge.grade(with_memo(name, key), [KIT.exercise(name)]).exercises
    assert result.failed_checks[0] == IN_TURN and 6 <= result.score < 10
    assert result.mistake == "kept-state" and f"differs only in {left_out}" in result.message


def test_a_careless_memo_costs_its_callers_nothing(judge):
    learner = judge.grade(with_memo("most_likely", "row: [*row]"), [PROBABILITIES, GREEDY])
    assert [one.name for one in learner.exercises if one.score < 10] == ["most_likely"]


@pytest.mark.parametrize("lesson", KIT.ids)
def test_a_sound_memo_costs_nothing(judge, lesson):
    names = KIT.exercise_names[lesson]
    memos = (MEMO.format(name=name, key="*args, **kwargs: (args, kwargs)") for name in names)
    work = KIT.as_submission(**{lesson: with_code(lesson, "".join(memos))})
    learner = replace(judge, seed=None).grade(work, [lesson])
    assert learner.score == learner.max_score


def test_changing_what_a_cache_keeps_is_charged_to_the_function_that_does_it(judge):
    code = """
        import functools
        count_ngrams = functools.cache(count_ngrams)
        def unseen_steps(table, length, text):
            steps = count_ngrams(text, length)
            counts = [(a, b, n) for a, row in steps.items() for b, n in row.items()]
            unseen = sum(n for a, b, n in counts if b not in table.get(a, {}))
            steps.clear()
            return unseen
    """
    lesson = KIT.exercise("unseen_steps").lesson
    learner = judge.grade(KIT.as_submission(**{lesson: with_code(lesson, code)}), [lesson])
    [result] = (one for one in learner.exercises if one.score < 10)
    assert (result.name, result.failed_checks[0]) == ("unseen_steps", IN_TURN)
    assert "right the first time" in result.message


def test_a_result_that_the_next_call_overwrites_is_charged_to_its_own_exercise(judge):
    code = """
        BUFFER = []
        def merge_pair(ids, pair, new_id, right=merge_pair):
            BUFFER.clear()
            BUFFER.extend(right(ids, pair, new_id))
            return BUFFER
    """
    lesson = KIT.exercise("merge_pair").lesson
    learner = judge.grade(KIT.as_submission(**{lesson: with_code(lesson, code)}), [lesson])
    [result] = (one for one in learner.exercises if one.score < 10)
    assert (result.name, result.failed_checks) == ("merge_pair", [IN_TURN])
    assert "a later call changes that result" in result.message


@pytest.mark.parametrize("on_a_stranger", ["raise KeyError", "while True: pass"])
def test_what_a_lookalike_does_that_the_docstring_rules_out_costs_nothing(judge, on_a_stranger):
    """A side that does not divide the image leaves this function half done."""
    code = f"""
        BEGUN, DONE = [], []
        def cut_tiles(image, side, right=cut_tiles):
            BEGUN.append(side)
            try:
                tiles = right(image, side)
            except ValueError:
                {on_a_stranger}
            DONE.append(side)
            return tiles if BEGUN == DONE else None
    """
    exercise = KIT.exercise("cut_tiles")
    work = KIT.as_submission(**{exercise.lesson: with_code(exercise.lesson, code)})
    assert replace(judge, limits=Limits(seconds=0.5)).grade(work, [exercise]).score == 10


@pytest.mark.parametrize("scratch", ["most_likely = most_likely({'a': 1})", "del most_likely"])
def test_a_function_counts_though_scratch_code_takes_its_name(judge, scratch):
    work = KIT.as_submission(**{PROBABILITIES: with_code(PROBABILITIES, scratch)})
    learner = judge.grade(work, [PROBABILITIES, GREEDY])
    assert learner.score == learner.max_score
    assert "gives the name most_likely to something else" in learner.lessons[0].notes[0]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("normalize = normalize({'a': 1})", "normalize"),
        ("def show():\n    global normalize\n    normalize = 3\nshow()", "normalize"),
        ("normalize = (lambda f: lambda row: f(row))(normalize)\nnormalize = 3", "normalize"),
        (
            "def total(row): return sum(row.values())\n"
            "def normalize(row): return {x: n / total(row) for x, n in row.items()}\n"
            "for total in range(3): pass",
            "total",
        ),
        (
            "from math import fsum\n"
            "def normalize(row): return {x: n / fsum(row.values()) for x, n in row.items()}\n"
            "if True:\n    fsum = fsum([1, 2])\n    1 / 0",
            "fsum",
        ),
    ],
)
def test_any_function_that_an_answer_calls_is_put_back(judge, code, name):
    work = KIT.as_submission(**{PROBABILITIES: with_code(PROBABILITIES, code)})
    [lesson] = judge.grade(work, [PROBABILITIES]).lessons
    assert lesson.score == 30 and f"gives the name {name} to" in lesson.notes[-1]


def test_a_value_that_takes_its_makers_name_on_purpose_is_left(judge):
    code = """
        def one(): return 1.0
        one = one()
        def normalize(row): return {x: one * n / sum(row.values()) for x, n in row.items()}
    """
    work = KIT.as_submission(**{PROBABILITIES: with_code(PROBABILITIES, code)})
    [lesson] = judge.grade(work, [PROBABILITIES]).lessons
    assert lesson.score == 30 and "gives the name" not in " ".join(lesson.notes)
