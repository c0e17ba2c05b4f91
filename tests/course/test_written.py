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


@pytest.mark.parametrize("form", [{"lineterminator": "\n"}, {"delimiter": ";"}])
def test_two_markers_merge_in_git(out, form):
    def git(*args):
        who = ["-c", "user.name=Marker", "-c", "user.email=marker@example.org"]
        subprocess.run([program("git"), *who, *args], cwd=out, check=True, capture_output=True)

    git("init", "-b", "first")
    git("add", ".")
    git("commit", "-m", "Grade")
    git("branch", "second")
    mark(out, 5, None, 2)
    git("commit", "-am", "Mark")
    git("switch", "second")
    mark(out, None, 3)
    save(out, rows(out), **form)
    git("commit", "-am", "Mark")
    git("merge", "first", "-m", "Merge")
    assert scores(out) == [37, 33]
    assert [row["points"] for row in rows(out)] == ["5", "3", "2"]
    save(out, [*rows(out), rows(out)[0] | {"points": "1"}])
    with pytest.raises(BadInput, match="line 5: Line 2 is the same answer"):
        run(out)
