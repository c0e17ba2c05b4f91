"""Overrides, penalties, picks and settings."""

import pytest
from support import (
    COUNTING,
    KIT,
    PROBABILITIES,
    TIE,
    grade,
    refused,
    results_in,
    solved,
    write,
)

HEADER = "learner,exercise,value,reason\n"
COMMAND = ("class", "class", "--out", "out", "-l", 2)


@pytest.fixture
def course(tmp_path):
    files = {f"{id}/{PROBABILITIES}.py": TIE for id in ("007", "two")} | {"none/x.md": ""}
    write(tmp_path / "class", files | {"two/probabilities (1).py": KIT.solution(PROBABILITIES)})
    return tmp_path


def scores(course, *flags):
    grade(*COMMAND, *flags, cwd=course)
    return [learner["score"] for learner in results_in(course / "out").values()]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("", [28, None, None]),
        ("007,most_likely,10,appeal", [30, None, None]),
        ("007,total,-10%,late\n007,2.most_likely,10,appeal", [27, None, None]),
        ("007,TOTAL,-50%,late\nnone,total,-50%,late", [14, None, None]),
        ("none,total,0,no excuse\ntwo,total,12,oral exam", [28, 0, 12]),
        ("two,2,probabilities (1).py,asked them", [28, None, 30]),
    ],
)
def test_an_adjustment_changes_the_score(course, rows, expected):
    write(course, {"out/adjustments.csv": HEADER + rows})
    assert scores(course) == expected


def test_it_survives_regrading_is_made_once_and_shows_everywhere(course):
    write(course, {"mine.csv": HEADER + "007,most_likely,-50%,<late> again"})
    assert scores(course, "--adjustments", "mine.csv")[0] == 24
    assert scores(course, "--seed", 9)[0] == 24
    for name in ("grades.csv", "report.html", "feedback/007.html"):
        assert "8 became 4" in (course / "out" / name).read_text(encoding="utf-8")
    (course / "out/store.sqlite").unlink()
    grade("class", "--out", "out", cwd=course)
    assert results_in(course / "out")["007"]["score"] == 24


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("7,total,1,", "no learner 7"),
        ("007,most_likly,1,", "Did you mean most_likely"),
        ("007,most_likely,11,", "from 0 to 10"),
        ("007,total,8.5,", "whole points"),
        ("007,total,-2.5,", "whole points"),
        ("007,total,10%,", "minus sign"),
        ("007,softmax,1,", "not graded here"),
        ("007,total,1,\n007,total,2,", "line 3"),
    ],
)
def test_a_bad_adjustment_stops_the_run_with_its_line(course, rows, words):
    write(course, {"out/adjustments.csv": HEADER + rows})
    assert words in refused(*COMMAND, cwd=course)
    assert not (course / "out/grades.csv").exists()


def test_settings_choose_lessons_and_points(tmp_path):
    write(tmp_path, solved(COUNTING, PROBABILITIES, folder="class/a/"))
    for points, total in ((20, 30), (40, 50)):
        text = f"\ufefflessons = ['counting']\n[points]\ndefault = 5\nvocabulary = {points}"
        write(tmp_path, {"course.toml": text})
        done = grade("class", "class", "--out", "out", "--settings", "course.toml", cwd=tmp_path)
        assert f"{total}/{total}" in done.stdout
    forgotten = grade("class", "class", "--out", "out", cwd=tmp_path).stdout
    assert "50/50" in forgotten and "course.toml chooses" in forgotten


@pytest.mark.parametrize(
    ("text", "words"),
    [("lesson = [1]", "unknown field"), ("[points]\nx = 1", "no exercise x"), ("= 1", "line 1")],
)
def test_bad_settings_are_explained(course, text, words):
    write(course, {"course.toml": text})
    assert words in refused(*COMMAND, "--settings", "course.toml", cwd=course)
