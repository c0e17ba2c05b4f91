"""Filling in the gradebooks of Canvas and Moodle."""

import csv
import io

import pytest
from support import KIT, PROBABILITIES, TIE, grade, refused, write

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
    (header, points, *rows), said = exported(course, "canvas", CANVAS, "--column", "homework 1")
    assert ",".join(header) == "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (2222)"
    assert points[5:] == ["10.00"]
    assert rows == [["'=A, Learner", "1111", "007", "a", "S", "9.33"]]
    assert "2222 (needs review), 3333 (excused), 5555 (no row" in said


def test_canvas_with_semicolons_and_decimal_commas(course):
    text = "\ufeffStudent;ID;Section;HW (2)\r\nPoints Possible;;;1.000,00\r\nA;1111;S;\r\n"
    assert exported(course, "canvas", text, delimiter=";")[0][-1] == ["A", "1111", "S", "933,33"]


def test_moodle_gets_only_what_it_needs_so_its_feedback_stays(course):
    rows, said = exported(course, "moodle", MOODLE)
    assert rows == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 1111", "Learner A", "18.67", "-"],
    ]
    assert "unless you tick" in said


def test_moodle_in_another_language(course):
    text = "ID,Name,Bewertung,Bestwertung,Geändert,Kommentar\n"
    text += 'Teilnehmer/in1111,A,,"20,000","4. Januar 2027, 09:00",=3+3\n'
    rows, _ = exported(course, "moodle", text, "--column", "Bewertung")
    assert rows[1] == ["Teilnehmer/in1111", "18,67", "4. Januar 2027, 09:00"]


@pytest.mark.parametrize(
    ("maximum", "grade"), [("100.000", "93.33"), ("7.125", "6.650"), ('"1,000.00"', "933.33")]
)
def test_moodles_maximum_may_have_any_decimals(course, maximum, grade):
    assert exported(course, "moodle", MOODLE.replace("20.00", maximum))[0][1][2] == grade


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_split_names_stay_text_and_a_byte_order_mark_is_as_it_came(course, mark):
    header = "LastName,FirstName,ID,SIS Login ID,Section,=HW (2)\n"
    text = f"{mark}{header}Points Possible,,,,,30\n+A,@B,1111,-a,S;=3+3,\n"
    rows, _ = exported(course, "canvas", text)
    assert (rows[0][-1], rows[2]) == ("'=HW (2)", ["'+A", "'@B", "1111", "'-a", "S;'=3+3", "28.00"])
    assert (course / "out/canvas-upload.csv").read_bytes().startswith(f"{mark}LastName".encode())


def test_columns_that_were_moved_are_found_by_name(course):
    text = "Grade,ID number,Identifier,Maximum Grade\n,77,Participant 1111,20\n"
    assert exported(course, "moodle", text)[0][1][0] == "18.67"
    text = "HW (2),ID,Section,Student\n10,,,Points Possible\n,1111,S,A\n"
    assert exported(course, "canvas", text)[0][2] == ["A", "1111", "S", "9.33"]


def test_an_anonymous_download_is_named_as_the_cause(tmp_path):
    write(tmp_path, {f"c/anon_x7Yz2_9000001_{PROBABILITIES}.py": TIE, "book.csv": CANVAS})
    grade("class", "c", "--out", "out", "-l", 2, cwd=tmp_path)
    said = refused("export", "canvas", "out", "book.csv", "--column", "Quiz", cwd=tmp_path)
    assert "graded anonymously" in said


@pytest.mark.parametrize(
    ("platform", "text", "words"),
    [
        ("canvas", CANVAS, "Quiz (1); Homework 1 (2222)"),
        ("canvas", MOODLE, "as Canvas gives"),
        ("moodle", MOODLE.replace("1111", "9"), "no grade to write"),
        ("moodle", MOODLE.replace("20.00", "Pass or fail"), "maximum"),
        ("moodle", MOODLE.replace("20.00", '"0\n1\n2"'), "on a scale"),
        ("canvas", 'Student,ID,Section,HW (2)\nPoints Possible,,,"1,000"', "thousands or decimals"),
    ],
)
def test_a_gradebook_that_does_not_fit_is_explained(course, platform, text, words):
    write(course, {"book.csv": text})
    assert words in refused("export", platform, "out", "book.csv", cwd=course)


def test_a_moodle_groups_mark_goes_to_its_members_and_not_to_its_number(tmp_path):
    works = {"Team A_44": KIT.solution(PROBABILITIES), "Team B_45": TIE}
    write(tmp_path, {f"c/{who}_assignsubmission_file/work.py": works[who] for who in works})
    rows = "\n45,A,Team_A,,30\n7,B,Team B,,30\n8,C,Team_A,,30\n44,D,Team C,,30"
    english, german = "Identifier,Name,Group,Grade,Maximum Grade", "ID,Name,Gruppe,Note,Bestwertung"
    marks = [["45", "30.00"], ["7", "28.00"], ["8", "30.00"]]
    grade("class", "c", "--out", "out", "-l", 2, cwd=tmp_path)
    assert exported(tmp_path, "moodle", german + rows, "--column", "Note")[0][1:] == marks
    assert exported(tmp_path, "moodle", english + rows)[0][1:] == marks
    book = english + rows.replace("_", " ")
    write(tmp_path, {"book.csv": book})
    grade("class", "c", "--out", "out", "--roster", "book.csv", cwd=tmp_path)
    assert exported(tmp_path, "moodle", book)[0][1:] == marks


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
    assert exported(tmp_path, "moodle", MOODLE)[0][1][2] == "10.00"
    write(tmp_path, {"out/adjustments.csv": "learner,exercise,value"})
    grade(*regrade, cwd=tmp_path)
    assert not (tmp_path / "out/moodle-upload.csv").exists()
    write(tmp_path, {"out/results.json": "{"})
    [kept] = tmp_path.glob("out/handins/1111/*/*.py")
    kept.write_text(KIT.solution(PROBABILITIES), encoding="utf-8")
    assert exported(tmp_path, "moodle", MOODLE)[0][1][2] == "20.00"


def test_a_refusal_names_everyone_who_was_left_out_and_nothing_else(course):
    write(course, {"book.csv": MOODLE.replace("1111", "9")})
    done = grade("export", "moodle", "out", "book.csv", cwd=course, code=2)
    assert all(id in done.stderr for id in ("1111", "2222", "3333", "5555"))
    assert "\\n" not in done.stderr and "Graded" not in done.stdout + done.stderr
