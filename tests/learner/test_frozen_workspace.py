"""A workspace that release 0.1.0 wrote opens whole, whatever the lessons' texts say today."""

import json
import shutil

import pytest
from support import COUNTING, GREEDY, KIT, PROBABILITIES, ROOT, contents, grade


@pytest.fixture
def workspace(tmp_path):
    return shutil.copytree(ROOT / "tests/frozen/0.1.0/workspace", tmp_path / "workspace")


def scores(workspace):
    [learner] = json.loads(grade("check", ".", "--json", cwd=workspace).stdout)["learners"]
    return {lesson["id"]: (lesson["score"], lesson["file"]) for lesson in learner["lessons"]}


def test_its_work_keeps_its_scores(workspace):
    found = scores(workspace)
    for id, score in {COUNTING: 30, PROBABILITIES: 0, GREEDY: 0}.items():
        assert found[id] == (score, f"exercises/{id}.py")
    assert "Next: normalize" in grade(cwd=workspace).stdout


def test_the_hint_that_was_taken_still_counts(workspace):
    assert "Hint 2 of" in grade("hint", "normalize", cwd=workspace).stdout
    assert "Hint 1 of" in grade("hint", "most_likely", cwd=workspace).stdout


def test_its_backup_outlasts_another_reset(workspace):
    before = contents(workspace / ".grade/backups")
    assert [b"# A first try." in text for text in before.values()] == [True]
    work = (workspace / f"exercises/{COUNTING}.py").read_bytes()
    grade("reset", 1, cwd=workspace)
    after = contents(workspace / ".grade/backups")
    assert before.items() < after.items() and work in after.values()


def test_update_keeps_the_work_and_brings_every_stub_up_to_date(workspace):
    first = workspace / f"exercises/{COUNTING}.py"
    work, backups = first.read_bytes(), contents(workspace / ".grade/backups")
    said = " ".join(grade("update", cwd=workspace).stdout.split())
    assert f"its new text is in .grade/stubs/{COUNTING}.txt" in said
    assert (workspace / f".grade/stubs/{COUNTING}.txt").read_text("utf-8") == KIT.stub(COUNTING)
    assert (first.read_bytes(), contents(workspace / ".grade/backups")) == (work, backups)
    for id in {*KIT.ids} - {COUNTING}:
        assert (workspace / f"exercises/{id}.py").read_text("utf-8") == KIT.stub(id)
    assert scores(workspace)[COUNTING][0] == 30


def test_the_first_seventeen_lessons_keep_their_points():
    assert sum(KIT.lesson(KIT.lesson_id(str(number))).points for number in range(1, 18)) == 780
