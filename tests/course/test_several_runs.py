"""One output folder, used for a resubmission or for one week after another."""

import pytest
from support import COUNTING, PROBABILITIES, grade, refused, results_in, solved, write

HEADER = "learner,exercise,value,reason\n"
BOOK = "Student,ID,Section,HW (1)\nPoints Possible,,,10\nA,a,S,\nB,b,S,\nC,c,S,\n"


@pytest.fixture
def run(tmp_path):
    """Week 1 has been graded. a hands in both weeks, b only the first and c only the second."""
    write(tmp_path / "one", solved(COUNTING, folder="a/") | solved(COUNTING, folder="b/"))
    write(tmp_path / "two", solved(PROBABILITIES, folder="a/") | solved(PROBABILITIES, folder="c/"))

    def run(folder, *flags):
        grade("class", folder, "--out", "out", *flags, cwd=tmp_path)
        learners = results_in(tmp_path / "out").items()
        return " ".join(f"{id}:{one['score']}/{one['max_score']}" for id, one in learners)

    assert run("one", "-l", 1) == "a:30/30 b:30/30"
    return run


def test_marks_stand_when_their_work_is_not_in_the_download(run, tmp_path):
    assert run("two", "-l", 1, "-l", 2) == "a:60/60 b:30/60 c:30/60"
    assert "handed in earlier" in (tmp_path / "out/feedback/b.html").read_text(encoding="utf-8")


def test_forgetting_to_choose_lessons_adds_none(run):
    assert run("one") == "a:30/30 b:30/30"


def test_settings_take_a_lesson_out_again(run, tmp_path):
    run("two", "-l", 2)
    write(tmp_path, {"course.toml": "lessons = [1]"})
    assert run("one", "--settings", "course.toml") == "a:30/30 b:30/30 c:None/30"


def test_a_late_submission_can_be_graded_alone(run, tmp_path):
    write(tmp_path, solved(COUNTING, folder="late/c/") | {"roster.csv": "id\na\nb\nc\nd"})
    assert run("late", "--roster", "roster.csv") == "a:30/30 b:30/30 c:30/30 d:None/30"


def test_an_absent_learner_keeps_what_the_platform_said(tmp_path):
    names = ("all/a_LATE_1111_9000001_", "all/b_2222_9000002_", "again/b_2222_9000003_")
    write(tmp_path, {f"{name}{COUNTING}.py": "def vocabulary(t): pass" for name in names})
    for folder in ("all", "again"):
        grade("class", folder, "--out", "out", "-l", 1, cwd=tmp_path)
    absent = results_in(tmp_path / "out")["1111"]
    assert (absent["status"], absent["platform"], absent["late"]) == ("graded", "canvas", True)


def test_a_roster_drops_a_learner(run, tmp_path):
    write(tmp_path, {"roster.csv": "id\na\nc"})
    assert run("two", "-l", 2, "--roster", "roster.csv") == "a:60/60 c:30/60"


def test_a_learner_under_another_of_their_ids_keeps_their_marks(run, tmp_path):
    write(tmp_path, solved(PROBABILITIES, folder="mail/bee/") | {"r.csv": "id,username\na\nb,bee"})
    assert run("mail", "-l", 2, "--roster", "r.csv") == "a:30/60 b:60/60"


def test_a_former_groups_marks_do_not_stand(run, tmp_path):
    write(tmp_path, solved(PROBABILITIES, folder="teams/x/") | solved(COUNTING, folder="teams/y/"))
    for group, expected in (("x", "30/60"), ("y", "30/60"), ("", "None/60")):
        write(tmp_path, {"r.csv": f"id,group\na,\nd,{group}"})
        assert f"d:{expected}" in run("teams", "-l", 1, "-l", 2, "--roster", "r.csv")


def test_a_damaged_resubmission_costs_no_earlier_mark(run, tmp_path):
    assert "a:None" in run(write(tmp_path / "bad", {"a.zip": "junk"}))
    assert "a:60/60" in run("two", "-l", 1, "-l", 2)


def test_two_copies_wait_for_a_pick_and_the_pick_stands(run, tmp_path):
    write(tmp_path, {"one/a/counting (1).py": "def vocabulary(t): return []"})
    assert "a:None" in run("one", "-l", 1, "-l", 2)
    assert "a:None" in run("two")
    write(tmp_path, {"out/adjustments.csv": f"{HEADER}a,1,{COUNTING}.py,"})
    assert "a:60/60" in run("one")
    assert "a:60/60" in run("two")


def test_a_lost_store_loses_no_mark_and_repeats_no_adjustment(run, tmp_path):
    write(tmp_path, {"out/adjustments.csv": f"{HEADER}b,vocabulary,-50%,\nb,1,-20%,"})
    before = run("two", "-l", 1, "-l", 2)
    (tmp_path / "out/store.sqlite").unlink()
    assert run("two") == before == "a:60/60 b:20/60 c:30/60"


def test_a_lesson_with_no_mark_yet_is_graded_when_it_comes(run, tmp_path):
    run("two", "-l", 2)
    write(tmp_path, solved(COUNTING, folder="two/c/"))
    assert "c:60/60" in run("two", "-l", 2)


def test_marks_made_under_other_points_do_not_count(run, tmp_path):
    write(tmp_path, {"course.toml": "[points]\nvocabulary = 20"})
    assert run("two", "-l", 2, "--settings", "course.toml") == "a:None/70 b:None/70 c:30/70"
    assert run("one", "-l", 1) == "a:70/70 b:40/70 c:30/70"


def test_an_adjusted_total_does_not_take_in_another_week(run, tmp_path):
    write(tmp_path, {"out/adjustments.csv": f"{HEADER}a,total,-10%,late"})
    assert run("one") == "a:27/30 b:30/30"
    assert "Name a lesson" in refused("class", "two", "--out", "out", "-l", 2, cwd=tmp_path)
    write(tmp_path, {"out/adjustments.csv": f"{HEADER}a,1,-10%,late\na,vocabulary,0,copied"})
    assert run("two", "-l", 2) == "a:48/60 b:30/60 c:30/60"


def test_an_export_asks_which_week_counts(run, tmp_path):
    run("two", "-l", 2)
    export = ("export", "canvas", "out", "book.csv")
    assert f"-l {PROBABILITIES}" in refused(*export, cwd=write(tmp_path, {"book.csv": BOOK}))
    grade(*export, "-l", 2, cwd=tmp_path)
    rows = (tmp_path / "out/canvas-upload.csv").read_text(encoding="utf-8").split()
    assert rows[-2:] == ["A,a,S,10.00", "C,c,S,10.00"]
