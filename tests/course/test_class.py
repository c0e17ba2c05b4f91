"""`grade class`, from a folder of submissions to its output files."""

import csv
import json

import pytest
from support import COUNTING, PROBABILITIES, ROOT, grade, refused, results_in, solved, write

TWO = ("-l", "1", "-l", "2")


def rows_in(folder):
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def work(tmp_path):
    files = solved(COUNTING, PROBABILITIES, folder="whole/") | solved(COUNTING, folder="half/")
    return write(tmp_path / "class", files | {"none/notes.txt": "", ".DS_Store": ""})


def test_each_learner_gets_a_row(work, tmp_path):
    grade("class", work, "--out", tmp_path / "out", *TWO)
    rows = [(r["id"], r["status"], r["score"], r["max_score"]) for r in rows_in(tmp_path / "out")]
    assert rows == [
        ("half", "graded", "30", "60"),
        ("none", "missing", "", "60"),
        ("whole", "graded", "60", "60"),
    ]


def test_a_drawn_seed_is_kept_and_not_printed(work, tmp_path):
    seeds = []
    for out in ("first", "first", "second"):
        done = grade("class", work, "--out", tmp_path / out, *TWO)
        seeds.append(json.loads((tmp_path / out / "results.json").read_bytes())["seed"])
        assert str(seeds[-1]) not in done.stdout + done.stderr
    assert seeds[0] == seeds[1] != seeds[2]


def test_the_output_folder_may_lie_among_the_submissions(work):
    for _ in range(2):
        grade("class", ".", "--out", "marks", *TWO, cwd=work)
    assert list(results_in(work / "marks")) == ["half", "none", "whole"]


def test_an_output_folder_that_cannot_be_written_is_refused(work, tmp_path):
    write(tmp_path, {"file": "mine"})
    assert "cannot be written" in refused("class", work, "--out", tmp_path / "file" / "out")


def test_someone_elses_grades_are_not_replaced(work, tmp_path):
    write(tmp_path, {"grades.csv": "mine"})
    assert "would be replaced" in refused("class", work, "--out", tmp_path)
    assert (tmp_path / "grades.csv").read_text() == "mine"


def test_a_section_and_a_name_that_comes_twice_need_a_look(tmp_path):
    files = {"x.py": ""} | solved(COUNTING, folder="x/")
    files |= solved(COUNTING, folder="section/a/") | solved(COUNTING, folder="section/b/")
    said = grade("class", write(tmp_path / "class", files), "--out", tmp_path / "out", *TWO).stdout
    assert "several folders (a, b)" in said and "nearly this name" in said


def test_two_lessons_under_each_others_names_are_both_graded(tmp_path):
    texts = solved(COUNTING, PROBABILITIES)
    write(tmp_path / "class/a", dict(zip(texts, reversed(texts.values()))))
    assert "60/60" in grade("class", tmp_path / "class", "--out", tmp_path / "out", *TWO).stdout


def test_ids_stay_text(tmp_path):
    for id in ("007", "Ñ, 学生", "=1+1", "a;=2"):
        write(tmp_path / "class" / id, solved(COUNTING))
    grade("class", tmp_path / "class", "--out", tmp_path / "out", "-l", "1")
    assert [row["id"] for row in rows_in(tmp_path / "out")] == ["007", "'=1+1", "a;'=2", "Ñ, 学生"]
    assert b'\n"007",' in (tmp_path / "out" / "grades.csv").read_bytes()


def test_the_example_class_gives_what_the_readme_shows(tmp_path):
    done = grade("class", ROOT / "examples/class", "--out", tmp_path, "-l", 1, "-l", 2)
    table = done.stdout.partition("\n\n")[0]
    assert table in (ROOT / "README.md").read_text(encoding="utf-8")
