"""Filling in the gradebooks of Canvas and Moodle."""

import csv
import io

import pytest
from support import KIT, PROBABILITIES, grade, refused, with_code, write

TIE = with_code(PROBABILITIES, "def most_likely(row):\n    return max(row, key=row.get)")
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1),Homework 1 (2222),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,10.00,(read only)
"=A, Learner",1111,007,a,S,4,,80
"B, Learner",2222,1111,b,S,3,7.5,70
"C, Learner",3333,,c,S,3,EX,70
"D, Learner",4444,,d,S,3,6,70
"""
MOODLE = """\
Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 1111,Learner A,Submitted,,20.00,-,- good
Participant 2222,Learner B,Submitted,5.00,20.00,-,
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradebooks")
    works = {"a_1111": TIE, "b_2222": b"\0", "c_3333": TIE, "e_5555": KIT.solution(PROBABILITIES)}
    write(folder, {f"class/{who}_9000001_{PROBABILITIES}.py": text for who, text in works.items()})
    grade("class", "class", "--out", "out", "-l", 2, cwd=folder)
    return folder


def exported(course, platform, text, *flags, delimiter=","):
    write(course, {"book.csv": text})
    done = grade("export", platform, "out", "book.csv", *flags, cwd=course)
    filled = (course / f"out/{platform}-upload.csv").read_text(encoding="utf-8-sig")
    return list(csv.reader(io.StringIO(filled), delimiter=delimiter)), " ".join(done.stdout.split())


def test_canvas_gets_only_real_totals_scaled_to_its_maximum(course):
    (header, points, *rows), said = exported(course, "canvas", CANVAS, "--column", "Homework 1")
    assert (",".join(header), points[6]) == (CANVAS.partition("\n")[0], "10.00")
    assert rows == [["'=A, Learner", "1111", "007", "a", "S", "4", "9.33", "80"]]
    assert "2222 (needs review), 3333 (excused), 5555 (no row" in said


def test_canvas_with_semicolons_and_decimal_commas(course):
    text = "\ufeffStudent;ID;Section;HW (2)\r\nPoints Possible;;;1.000,00\r\nA;1111;S;\r\n"
    assert exported(course, "canvas", text, delimiter=";")[0][-1] == ["A", "1111", "S", "933,33"]


def test_moodle_keeps_its_feedback_and_existing_grades(course):
    _, *rows = exported(course, "moodle", MOODLE)[0]
    assert rows == [["Participant 1111", "Learner A", "Submitted", "18.67", "20.00", "-", "- good"]]


def test_moodle_in_another_language(course):
    text = 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in1111,A,,"20,00"\n'
    assert exported(course, "moodle", text, "--column", "Bewertung")[0][1][2] == "18,67"


def test_columns_that_were_moved_are_found_by_name(course):
    text = "Grade,ID number,Identifier,Maximum Grade\n,77,Participant 1111,20\n"
    assert exported(course, "moodle", text)[0][1][0] == "18.67"
    text = "HW (2),ID,Section,Student\n10,,,Points Possible\n,1111,S,A\n"
    assert exported(course, "canvas", text)[0][2][0] == "9.33"


@pytest.mark.parametrize(
    ("platform", "text", "words"),
    [
        ("canvas", CANVAS, "Quiz (1); Homework 1 (2222)"),
        ("canvas", MOODLE, "as Canvas gives"),
        ("moodle", MOODLE.replace("1111", "9"), "no grade to write"),
        ("moodle", MOODLE.replace("20.00", "Pass or fail"), "maximum"),
    ],
)
def test_a_gradebook_that_does_not_fit_is_explained(course, platform, text, words):
    write(course, {"book.csv": text})
    assert words in refused("export", platform, "out", "book.csv", cwd=course)


def test_a_moodle_groups_number_is_not_a_learners(tmp_path):
    works = {"Team A_44": KIT.solution(PROBABILITIES), "Team B_45": TIE}
    write(tmp_path, {f"c/{who}_assignsubmission_file/work.py": works[who] for who in works})
    book = "Identifier,Group,Grade,Maximum Grade\n45,Team A,,30\n7,Team B,,30"
    write(tmp_path, {"book.csv": book})
    grade("class", "c", "--out", "out", "-l", 2, cwd=tmp_path)
    assert "no grade to write" in refused("export", "moodle", "out", "book.csv", cwd=tmp_path)
    grade("class", "c", "--out", "out", "--roster", "book.csv", cwd=tmp_path)
    assert [row[2] for row in exported(tmp_path, "moodle", book)[0][1:]] == ["30.00", "28.00"]


def test_a_canvas_groups_name_is_matched_without_its_spaces(tmp_path):
    files = {f"c/teama_1111_9000001_{PROBABILITIES}.py": TIE}
    write(tmp_path, files | {"r.csv": "id,group\n1111,Team A\n2222,Team A"})
    done = grade("class", "c", "--out", "out", "-l", 2, "--roster", "r.csv", cwd=tmp_path)
    assert done.stdout.count("28/30") == 2


def test_outdated_marks_are_never_uploaded(tmp_path):
    write(tmp_path, {f"class/1111/{PROBABILITIES}.py": TIE})
    regrade = ("class", "class", "--out", "out", "-l", 2)
    grade(*regrade, cwd=tmp_path)
    exported(tmp_path, "moodle", MOODLE)
    write(tmp_path, {"out/adjustments.csv": "learner,exercise,value\n1111,total,15"})
    assert exported(tmp_path, "moodle", MOODLE)[0][1][3] == "10.00"
    write(tmp_path, {"out/adjustments.csv": "learner,exercise,value"})
    grade(*regrade, cwd=tmp_path)
    assert not (tmp_path / "out/moodle-upload.csv").exists()
    write(tmp_path, {"out/results.json": "{"})
    [kept] = tmp_path.glob("out/handins/1111/*/*.py")
    kept.write_text(KIT.solution(PROBABILITIES), encoding="utf-8")
    assert exported(tmp_path, "moodle", MOODLE)[0][1][3] == "20.00"
