"""Which lessons of a handout count, and which it holds solved."""

import shutil

import pytest
from support import GREEDY, KIT, PROBABILITIES, ROOT, checked, grade, refused, solved, write

from grader.kit.locate import given_with, open_kit


def test_a_given_lesson_stays_solved_and_never_counts(tmp_path):
    write(tmp_path, {"c.toml": "lessons = [3]\ngiven = true\n[points]\ndefault = 7"})
    said = " ".join(grade("handout", "h", "--settings", "c.toml", cwd=tmp_path).stdout.split())
    assert f"holds the solutions of {PROBABILITIES}" in said and "no solutions" not in said
    readme = (tmp_path / "h/grader/README.md").read_text()
    assert f"solved, and do not count: {PROBABILITIES}" in readme
    inside = {"cwd": tmp_path / "h", "env": {"PYTHONPATH": str(tmp_path / "h")}}
    given = tmp_path / f"h/exercises/{PROBABILITIES}.py"
    assert "up to date" in grade("update", **inside).stdout
    given.write_text("spoilt")
    assert "given solution" in grade("reset", 2, **inside).stdout
    assert given.read_text("utf-8") == KIT.solution(PROBABILITIES)
    assert [checked(**inside)[key] for key in ("score", "max_score")] == [0, 14]
    assert checked("-l", 2, **inside)["score"] == 21
    write(tmp_path / "h/exercises", solved(GREEDY))
    assert "14/14" in grade("pack", **inside).stdout
    write(tmp_path, solved(PROBABILITIES, GREEDY, folder="class/s001/"))
    marking = ("class", "class", "--out", "out", "--settings", "c.toml")
    assert "14/14" in grade(*marking, cwd=tmp_path).stdout
    assert "cannot count" in refused(*marking, "-l", 2, cwd=tmp_path)


@pytest.mark.parametrize(
    ("settings", "chosen", "given"),
    [
        ("given = true", ["7"], ["2", "6"]),
        ("given = true", ["6", "7"], ["2"]),
        ("given = true\nlessons = [6, 7]", ["7"], ["2"]),
        ("given = [2]", None, ["2"]),
    ],
)
def test_what_counts_in_the_course_is_never_given(settings, chosen, given):
    kit = open_kit(settings=settings)
    assert given_with(kit, kit.select(chosen)) == kit.select(given)


@pytest.mark.parametrize(
    "command", [["handout", "h"], ["export", "gradescope"], ["export", "classroom50"]]
)
def test_no_lesson_is_both_given_and_counted(tmp_path, command):
    write(tmp_path, {"c.toml": "given = [2]"})
    assert "cannot count" in refused(*command, "--settings", "c.toml", "-l", 2, cwd=tmp_path)


@pytest.mark.parametrize("copy", ["renamed", "commented"])
def test_a_given_lesson_may_not_hold_a_counted_solution(tmp_path, copy):
    kit = shutil.copytree(ROOT / "tests/frozen/0.1.0/kit", tmp_path / "kit")
    text = {
        "renamed": "def _peak(xs):\n    return max(running_totals(xs))",
        "commented": "#     return max(running_totals(numbers))",
    }[copy]
    checks = "from grader.kit import Lesson\nlesson = Lesson('Tools')"
    write(kit, {"solutions/ex00_tools.py": text, "tests/lessons/ex00_tools.py": checks})
    write(tmp_path, {"c.toml": "given = [0]"})
    said = refused("handout", "h", "--kit", kit, "--settings", "c.toml", cwd=tmp_path)
    assert "ex00_tools holds the solution of largest_total" in said
