"""An author's kit that was written for release 0.1.0 opens whole."""

import shutil

import pytest
from support import ROOT, checked, grade, write

LESSON = "ex01_sums.py"
MISTAKE = (
    "\ndef running_totals(numbers):\n    return [sum(numbers[:n]) for n in range(len(numbers))]\n"
)


@pytest.fixture
def kit(tmp_path):
    return shutil.copytree(ROOT / "tests/frozen/0.1.0/kit", tmp_path / "kit")


def test_it_is_sound_as_it_stands(kit):
    grade("kit", "check", "--kit", kit)


def test_it_scores_work_and_names_its_known_mistake(kit, tmp_path):
    right = (kit / "solutions" / LESSON).read_text("utf-8")
    write(tmp_path, {f"right/{LESSON}": right, f"wrong/{LESSON}": right + MISTAKE})
    assert checked(tmp_path / "right", "--kit", kit, "--seed", 1)["score"] == 15
    [lesson] = checked(tmp_path / "wrong", "--kit", kit)["lessons"]
    first = lesson["exercises"][0]
    assert (first["score"], first["mistake"]) == (0, "total-before-adding")


def test_its_handout_grades_with_no_solutions_at_hand(kit, tmp_path):
    right, handout = (kit / "solutions" / LESSON).read_text("utf-8"), tmp_path / "handout"
    grade("handout", handout, "--kit", kit)
    shutil.rmtree(kit)
    assert "max(running_totals" not in (handout / "exercises" / LESSON).read_text("utf-8")
    own_engine = {"PYTHONPATH": str(handout)}
    assert "0/15" in grade(cwd=handout, env=own_engine).stdout.split()
    write(handout, {f"exercises/{LESSON}": right})
    assert "15/15" in grade(cwd=handout, env=own_engine).stdout.split()
