"""`grade`, `grade check` and `grade init`, run as a person runs them."""

import json
import subprocess
import sys

import pytest
from support import (
    COUNTING,
    KIT,
    PROBABILITIES,
    ROOT,
    TIE,
    checked,
    grade,
    refused,
    solved,
    write,
)


def test_a_new_workspace_points_at_the_first_exercise(tmp_path):
    grade("init", tmp_path / "my work é")
    report = grade(cwd=tmp_path / "my work é" / "exercises").stdout
    assert report.count("Next:") == 1
    assert f"Next: count_symbols in exercises/{COUNTING}.py" in report


def test_a_passed_lesson_shows_its_answers(tmp_path):
    grade("init", tmp_path)
    assert "answered" not in grade(cwd=tmp_path).stdout
    write(tmp_path, solved(COUNTING, folder="exercises/"))
    report = " ".join(grade(cwd=tmp_path).stdout.split())
    assert all(answer in report for answer in KIT.lesson(COUNTING).answers)
    assert "Next: normalize" in report


def test_json_holds_the_record_and_nothing_else(tmp_path):
    write(tmp_path, {f"{PROBABILITIES}.py": TIE + "\nprint('{')"})
    record = json.loads(grade("check", tmp_path, "-l", "2", "--json", "--seed", 7).stdout)
    assert (record["format"], record["seed"]) == (1, 7)
    [learner] = record["learners"]
    assert (learner["status"], learner["score"], learner["max_score"]) == ("graded", 28, 30)
    assert learner["lessons"][0]["file"] == f"{PROBABILITIES}.py"


@pytest.mark.parametrize("name", ["2", "02", "probabilities", PROBABILITIES])
def test_a_lesson_goes_by_several_names(name):
    [lesson] = checked(ROOT / "solutions", "-l", name)["lessons"]
    assert lesson["id"] == PROBABILITIES


@pytest.mark.parametrize(("percent", "code"), [(93, 0), (94, 1)])
def test_fail_under(tmp_path, percent, code):
    write(tmp_path, {f"{PROBABILITIES}.py": TIE})
    done = grade("check", tmp_path, "-l", "2", "--fail-under", percent, code=code)
    assert "28/30" in done.stdout


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ((), "grade init"),
        (("check", "nowhere"), "no file or folder nowhere"),
        (("check", "."), "No lesson was found"),
        (("check", ROOT / "solutions", "-l", "sofmax"), "Did you mean softmax?"),
        (("check", ROOT / "solutions", "-l", "99"), "no lesson 99"),
        (("chek",), "Did you mean check?"),
        (("check", "--jsn"), "Did you mean --json?"),
        (("check", "--fail-under", "nan"), "not a number from 0 to 100"),
        (("--kit", ".", "init", "new"), "not a kit"),
        (("class", ".", "--out", "out"), "no submissions"),
        (("class", "nowhere", "--out", "out"), "nowhere"),
        (("class", "."), "--out"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(tmp_path, args, words):
    assert words in refused(*args, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_init_never_overwrites_work(tmp_path):
    write(tmp_path, {f"exercises/{COUNTING}.py": "mine"})
    assert "nothing was written" in refused("init", tmp_path)
    assert [path.read_text() for path in tmp_path.rglob("*.py")] == ["mine"]


def test_pytest_grades_a_submission_with_the_same_words(tmp_path):
    write(tmp_path, {f"{PROBABILITIES}.py": TIE, "conftest.py": "raise SystemExit"})
    lesson = f"tests/lessons/{PROBABILITIES}.py"
    command = [sys.executable, "-m", "pytest", lesson, "--submission", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "1 failed, 2 passed" in done.stdout
    assert "most_likely({'b': 2, 'a': 2})" in done.stdout
