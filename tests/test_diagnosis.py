"""Naming a mistake, by the catalogue, by a general pattern, or not at all."""

import re

import pytest
from support import GREEDY, KIT, PROBABILITIES, ROOT, by_name, with_code

from grader.submission import Cell, Source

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
    ],
)
def test_what_fits_only_some_inputs_is_not_named(judge, name, body):
    result = result_of(judge, name, body)
    assert (result.score < 10, result.mistake) == (True, None)


def test_explaining_changes_no_score(judge):
    work = KIT.as_submission(**{PROBABILITIES: with_code(PROBABILITIES, TIE)})
    plain = judge.grade(work, KIT.ids[:3], shown=lambda results: [])
    explained = judge.grade(work, KIT.ids[:3])
    assert [e.score for e in plain.exercises] == [e.score for e in explained.exercises]
    assert by_name(plain)["most_likely"].mistake is None
    assert by_name(explained)["most_likely"].mistake == "tie-by-insertion-order"


@pytest.mark.parametrize("graded", [[GREEDY], [PROBABILITIES, GREEDY]])
def test_a_root_cause_is_named(judge, graded):
    work = KIT.as_submission(**{PROBABILITIES: with_code(PROBABILITIES, TIE)})
    result = by_name(judge.grade(work, graded))["greedy_generate"]
    assert (result.caused_by, result.mistake, result.failure) == ("most_likely", None, None)


def test_a_fault_of_its_own_is_not_blamed_on_another(judge):
    own = "def greedy_generate(table, start, length):\n    return most_likely(table[start])"
    texts = {PROBABILITIES: with_code(PROBABILITIES, TIE), GREEDY: with_code(GREEDY, own)}
    result = by_name(judge.grade(KIT.as_submission(**texts), [GREEDY]))["greedy_generate"]
    assert result.caused_by is None
    assert "most_likely, which fails too" in result.message


@pytest.mark.parametrize("path", WRONG_ANSWERS, ids=lambda path: path.stem)
def test_every_wrong_answer_written_blind_loses_points(judge, path):
    text = path.read_text(encoding="utf-8")
    answers = re.findall(r"^def ((\w+?)__\w+)", text, re.MULTILINE)
    assert answers
    for answer, name in answers:
        code = with_code(path.stem, f"from wrong import {answer} as {name}")
        work = KIT.as_submission(**{path.stem: code})
        work.modules["wrong"] = Source("wrong.py", (Cell(text),))
        result = by_name(judge.grade(work, [path.stem], shown=lambda results: []))[name]
        assert result.score < result.max_score, answer


def test_the_catalogue_covers_every_exercise():
    exercises = [exercise for id in KIT.ids for exercise in KIT.lesson(id).exercises]
    assert all(exercise.mistakes and len(exercise.hints) in (2, 3) for exercise in exercises)
