"""Naming a mistake, by the catalogue, by a general pattern, or not at all."""

import math
import os
import re
from dataclasses import replace

import pytest
from support import COUNTING, COURSE, KIT, PROBABILITIES, ROOT, by_name, submission, with_code

from grader.grading import show_none
from grader.runtime.source import Cell, Source

WRONG_ANSWERS = sorted((ROOT / "tests/answers/wrong").glob("*.py"))
TIE = "def most_likely(row):\n    return max(row, key=row.get)"


def result_of(judge, name, body):
    """Grade an exercise whose body may use `right`, the right answer, and `a`, its arguments."""
    id = KIT.exercise(name).lesson
    code = f"solved = {name}\ndef {name}(*a, **k):\n    right = solved(*a, **k)\n    {body}"
    return by_name(judge.grade(KIT.as_submission(**{id: with_code(id, code)}), [id]))[name]


@pytest.mark.parametrize(
    ("name", "body", "mistake", "words"),
    [
        ("factored_logits", "return -right", "sign", "wrong sign"),
        ("factored_logits", "return right * 0.6931471805599453", "factor-ln-2", "ln 2"),
        ("factored_logits", "return right * 2.5", "factor", "2.5 times"),
        ("factored_logits", "return right * len(a[0])", "factor-n", "first argument"),
        ("factored_logits", "return right[::-1]", "reversed", "reverse order"),
        ("factored_logits", "return right[1:]", "off-by-one", "first item"),
        ("table_cells", "return right + 1", "off-by-one", "too large"),
        ("gradient", "return right.T", "transposed", "rows and columns"),
        ("text_perplexity", "return round(right, 3)", "rounded", "3 decimals"),
        ("most_likely", "pass", "returned-none", "None"),
        ("most_likely", "a[0].clear(); return right", "changed-argument", "copy"),
    ],
)
def test_a_general_pattern_is_named(judge, name, body, mistake, words):
    result = result_of(judge, name, body)
    assert result.mistake == mistake
    assert words in result.message


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("factored_logits", "return right * (2 if len(right) < 4 else 3)"),
        ("most_likely", "return max(a[0], key=a[0].get) if len(a[0]) != 4 else right"),
        ("conditional_probability", "return {}['oops']"),
        ("normalize", "return a[0] / 2"),
        ("factored_parameters", "return int(float(right))"),
    ],
)
def test_what_fits_only_some_inputs_is_not_named(judge, name, body):
    result = result_of(judge, name, body)
    assert (result.score < 10, result.mistake) == (True, None)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("linear", "return right.round(6)"),
        ("log_probability", "return solved([p and p + 1e-12 for p in a[0]])"),
        ("top_tokens", "return list(dict(right).items())"),
        ("sample_generate", "return right.strip()"),
        ("unseen_steps", "return solved(*(x.lower() if isinstance(x, str) else x for x in a))"),
        ("top_p", "return right.round(6)"),
        ("causal_mask", "return right.astype(int)"),
        ("apply_temperature", "return solved(a[0], a[1] * (a[1] > 0.01))"),
    ],
)
def test_a_near_miss_loses_points(judge, name, body):
    assert result_of(judge, name, body).score < 10


def test_a_call_that_is_wrong_only_after_others_says_so(judge):
    code = "def vocabulary(text, seen=set()):\n    seen.update(text)\n    return sorted(seen)"
    work = KIT.as_submission(**{COUNTING: with_code(COUNTING, code)})
    assert by_name(judge.grade(work, [COUNTING]))["vocabulary"].mistake == "kept-state"


@pytest.mark.parametrize("body", ["{0}\n    return 1", "best = max(row)\n    {0}"])
def test_a_raise_that_was_left_in_is_pointed_out(judge, body):
    code = f"def most_likely(row):\n    {body.format('raise NotImplementedError')}"
    result = by_name(judge.grade(submission(**{PROBABILITIES: code}), [PROBABILITIES]))
    assert "Delete that line" in result["most_likely"].message


def test_explaining_changes_no_score(judge):
    work = KIT.as_submission(**{PROBABILITIES: with_code(PROBABILITIES, TIE)})
    plain = judge.grade(work, COURSE[:3], shown=lambda results: [])
    explained = judge.grade(work, COURSE[:3])
    assert [e.score for e in plain.exercises] == [e.score for e in explained.exercises]
    assert by_name(plain)["most_likely"].mistake is None
    assert by_name(explained)["most_likely"].mistake == "tie-by-insertion-order"


@pytest.mark.slow
@pytest.mark.parametrize("path", WRONG_ANSWERS, ids=lambda path: path.stem)
def test_every_wrong_answer_loses_points_and_about_the_same(judge, path):
    """With THOROUGH=1, under 100 seeds."""
    text = path.read_text(encoding="utf-8")
    answers = re.findall(r"^def ((\w+?)__\w+)", text, re.MULTILINE)
    assert answers
    for answer, name in answers:
        code = with_code(path.stem, f"from wrong import {answer} as {name}")
        work, exercise = KIT.as_submission(**{path.stem: code}), KIT.exercise(name)
        work.modules["wrong"] = Source("wrong.py", (Cell(text),))
        seeds = range(100 if os.environ.get("THOROUGH") else 2)
        scores = [replace(judge, seed=x).grade(work, [exercise], show_none).score for x in seeds]
        assert max(scores) < exercise.points, answer
        assert max(scores) - min(scores) <= math.ceil(4 / (1 + len(exercise.edges))), answer


def test_the_catalogue_covers_every_exercise():
    exercises = [exercise for id in KIT.ids for exercise in KIT.lesson(id).exercises]
    assert all(exercise.mistakes and len(exercise.hints) in (2, 3, 4) for exercise in exercises)
