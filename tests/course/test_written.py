"""Marking written answers in written.csv."""

import csv
import shutil
import subprocess

import pytest
from support import KIT, PROBABILITIES, program, write

from grader.course.run import Request, run_class
from grader.errors import BadInput

pytestmark = pytest.mark.usefixtures("warm_pool")
CODE = KIT.solution(PROBABILITIES)
SETTINGS = "lessons = [2]\n[questions]\n2 = 5\n"


def work(first="", second="", code=CODE):
    places = (
        f'r"""[Your answer to question {number} of {PROBABILITIES}]\n{text}\n"""\n'
        for number, text in enumerate([first, second], 1)
    )
    return code + "".join(places)


def run(out, **texts):
    download = out.parent / "download"
    shutil.rmtree(download, ignore_errors=True)
    write(download, {f"{id}/{PROBABILITIES}.py": text for id, text in texts.items()})
    files = {"settings": out.parent / "course.toml"}
    results, _ = run_class(Request(out, download if texts else None, files=files))
    return {learner.id: learner for learner in results.learners}


def scores(out, **texts):
    return [learner.score for learner in run(out, **texts).values()]


def rows(out):
    with (out / "written.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(out, table, **form):
    with (out / "written.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, table[0], **form)
        writer.writeheader()
        writer.writerows(table)


def mark(out, *points, **cells):
    table = rows(out)
    for row, given in zip(table, points):
        row |= {} if given is None else {"points": given, **cells}
    save(out, table, lineterminator="\n")


@pytest.fixture
def out(tmp_path):
    write(tmp_path, {"course.toml": SETTINGS})
    run(tmp_path / "out", **{"007": work("=1+1 is\n\nwhy", "No."), "s2": work("Rows differ.")})
    return tmp_path / "out"


def test_the_sheet_lists_answers_by_question_and_marks_count(out):
    shown = [(row["question"][-1], row["learner"], row["answer"]) for row in rows(out)]
    assert shown == [
        ("1", "007", "'=1+1 is ¶  ¶ why"),
        ("1", "s2", "Rows differ."),
        ("2", "007", "No."),
    ]
    assert rows(out)[0]["model_answer"] == KIT.lesson(PROBABILITIES).answers[0]
    learner = run(out)["s2"]
    assert (learner.status, learner.max_score) == ("needs_review", 40)
    assert [(x.status, x.score) for x in learner.exercises[3:]] == [("ungraded", None), ("todo", 0)]
    mark(out, 5, 0, 2, comment="Why?")
    assert scores(out) == [37, 30]
    assert run(out)["007"].exercises[-1].message == "Why?"


def test_a_sheet_as_a_spreadsheet_saves_it_is_read_and_left_alone(out):
    mark(out, "5,0", 1, 2, comment="- one;=two\nthree")
    table = [row | {"learner": "7", "answer": "#NAME?", "by": "B"} for row in rows(out)]
    save(out, table[::-1], delimiter=";")
    assert scores(out) == [37, 31]
    save(out, rows(out)[::-1], delimiter=";")  # the run has recorded these marks
    saved = (out / "written.csv").read_bytes()
    assert scores(out) == [37, 31]
    assert (out / "written.csv").read_bytes() == saved
    assert run(out, s3=work("New."))["s2"].exercises[3].message == "- one;=two\nthree"
    assert [(row["learner"], row["by"]) for row in rows(out)[:2]] == [("007", "B"), ("s2", "B")]
    assert len((out / "written.csv").read_bytes().splitlines()) == 5
    assert run(out)["s2"].exercises[3].message == "- one;=two\nthree"


def test_only_a_changed_answer_is_marked_again_and_no_mark_is_lost(out):
    mark(out, 5, 4, 2)
    assert scores(out, s2=work("Rows\n   differ.")) == [37, 34]
    assert scores(out, s2=work()) == [37, 34]
    assert scores(out, s2=work("Changed.", code=KIT.stub(PROBABILITIES))) == [37, None]
    mark(out, None, 1)
    assert scores(out) == [37, 31]
    shutil.rmtree(out / "handins" / "007")
    assert scores(out, s2=work("Rows differ.", code=CODE + "# again\n")) == [34]
    assert [row["points"] for row in rows(out) if row["state"]] == ["5", "1", "2"]


def test_a_mark_is_scaled_when_the_points_change(out):
    mark(out, 5, 4)
    write(out.parent, {"course.toml": SETTINGS.replace("= 5", "= 10")})
    assert scores(out) == [None, 38]
    assert [row["max_points"] for row in rows(out)] == ["5", "5", "10"]


def test_adjustments_name_questions_and_count_their_points(out):
    rules = "learner,exercise,value,reason\ns2,2.question_1,3,oral\n007,total,40,oral\n"
    write(out, {"adjustments.csv": rules})
    assert scores(out) == [40, 33]


def test_a_group_is_marked_once(tmp_path):
    roster = "id,name,group\ns1,Learner A,g\ns2,Learner B,g\n"
    write(tmp_path, {"course.toml": SETTINGS, "roster.csv": roster})
    out = write(tmp_path / "out", {"assignment.toml": 'roster = "../roster.csv"\n'})
    run(out, g=work("Ours."))
    assert [row["learner"] for row in rows(out)] == ["s1 s2"]
    mark(out, 4)
    assert scores(out) == [34, 34]


@pytest.mark.parametrize(
    "cells", [{"points": "6"}, {"points": "2.5"}, {"points": "-1"}, {"key": ""}, {"max_points": ""}]
)
def test_a_bad_row_is_named_and_nothing_is_lost(out, cells):
    mark(out, None, 1, **cells)
    saved = (out / "written.csv").read_bytes()
    with pytest.raises(BadInput, match=r"written\.csv, line 3:"):
        run(out, s3=work("New."))
    assert (out / "written.csv").read_bytes() == saved


def merged(out, first, second):
    """Two markers start from the folder as it is, and each makes their change."""

    def git(*args):
        who = ["-c", "user.name=Marker", "-c", "user.email=marker@example.org"]
        subprocess.run([program("git"), *who, *args], cwd=out, check=True, capture_output=True)

    git("init", "-b", "first")
    git("add", ".")
    git("commit", "-m", "Grade")
    git("branch", "second")
    first()
    git("commit", "-am", "Mark")
    git("switch", "second")
    second()
    git("commit", "-am", "Mark")
    git("merge", "first", "-m", "Merge")


@pytest.mark.parametrize("form", [{"lineterminator": "\n"}, {"delimiter": ";"}])
def test_two_markers_merge_in_git(out, form):
    merged(
        out,
        lambda: mark(out, 5, None, 2),
        lambda: (mark(out, None, 3), save(out, rows(out), **form)),
    )
    assert scores(out) == [37, 33]
    assert [row["points"] for row in rows(out)] == ["5", "3", "2"]


@pytest.mark.parametrize("runs", [(), (0,), (0, 1)])
def test_revisions_of_neighbouring_rows_merge_whoever_has_run_since(out, runs):
    def revise(marker, *points):
        mark(out, *points, comment="=Seen\nagain")
        if marker in runs:
            run(out)

    mark(out, 5, 5, 2, comment="-Good")
    run(out)
    merged(out, lambda: revise(0, 3), lambda: revise(1, None, 1))
    assert len(rows(out)) == 5
    assert scores(out) == [35, 31]
    assert [row["points"] for row in rows(out)] == ["3", "1", "2"]


def test_a_mark_that_is_put_back_is_newer_than_the_one_between(out):
    for points in (5, 4):
        mark(out, points, 5, 2)
        run(out)
    merged(out, lambda: mark(out, 5), lambda: mark(out, None, 1))
    assert scores(out) == [37, 31]


def test_two_revisions_of_one_mark_stop_the_run(out):
    mark(out, 5, 5, 2)
    run(out)
    merged(out, lambda: (mark(out, 3), run(out)), lambda: mark(out, 1))
    with pytest.raises(BadInput, match="line 3: Line 2 is the same answer"):
        run(out)


def adjust(out, *lines, start="", end="\n"):
    text = start + end.join(["learner,exercise,value,reason,attempt", *lines, ""])
    write(out, {"adjustments.csv": text.encode()})


@pytest.mark.parametrize("form", [{}, {"start": "\ufeff", "end": "\r\n"}])
def test_two_markers_add_adjustments(out, form):
    mark(out, 5, 5, 2)
    merged(out, lambda: adjust(out, "007,total,minus 1", **form), lambda: adjust(out, "s2,total,9"))
    assert scores(out) == [36, 9]


def test_a_bonus_that_a_merge_leaves_beside_its_revision_does_not_count_twice(out):
    old = "s2,total,plus 1,Typo"
    adjust(out, old)
    merged(out, lambda: adjust(out, "s2,total,plus 2,Typo"), lambda: adjust(out, old, "007,2,9"))
    with pytest.raises(BadInput, match="An earlier line has adjusted total for s2"):
        run(out)


@pytest.mark.parametrize("name", ["adjustments.csv", "written.csv"])
def test_a_merge_conflict_is_named(out, name):
    header = (out / name).read_bytes().splitlines(keepends=True)[0]
    write(out, {name: header + b"<<<<<<< HEAD\na,b\n=======\nc,d\n>>>>>>> second\n"})
    with pytest.raises(BadInput, match=f"{name}, line 2, holds a merge conflict"):
        run(out)
