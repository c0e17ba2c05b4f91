"""A class as its platform gives it, and the roster beside it."""

import pytest
from support import (
    GREEDY,
    KIT,
    PROBABILITIES,
    TIE,
    as_notebook,
    grade,
    refused,
    results_in,
    write,
    zipped,
)

from grader.course.handins import HandIns
from grader.course.roster import learners_of, read_roster
from grader.intake.downloads import download_at

WORK = {f"{PROBABILITIES}.py": TIE, f"{GREEDY}.py": KIT.solution(GREEDY)}
NOTEBOOKS = {f"{name[:-3]}.ipynb": as_notebook(name[:-3], text) for name, text in WORK.items()}
STUBS = {f"{PROBABILITIES}.py": KIT.stub(PROBABILITIES)}
GRADESCOPE = """\
submission_1:
  :submitters:
  - :name: Learner A
    :sid: 0012
    :email: a@example.invalid
  - :name: Learner B
    :email: b@example.invalid
  :created_at: 2027-01-01 09:00:00.000000000 Z
"""


def under(prefix, files=WORK):
    return {prefix + name: content for name, content in files.items()}


# Each layout, and the id, name and late mark of every learner in it.
DOWNLOADS = {
    "folders": (under("a/") | under("b/", NOTEBOOKS), [("a", "", False), ("b", "", False)]),
    "zips-and-clones": (
        {"class/a.zip": zipped(under("work/"))}
        | under("class/b/exercises/")
        | {"class/b/.git/HEAD": ""},
        [("a", "", False), ("b", "", False)],
    ),
    "canvas": (
        under("learnera_1111_9000001_")
        | {"team_12_LATE_2222_9000003_work-1.zip": zipped(NOTEBOOKS)}
        | under("LATE_anon_aB3dE_9000004_"),
        [("1111", "learnera", False), ("2222", "team_12", True), ("anon_aB3dE", "", True)],
    ),
    "moodle": (
        under("Learner A_3333_assignsubmission_file_/")
        | under("Learner A_4444_assignsubmission_file/")
        | under("Learner C_5555_assignsubmission_file_")
        | {"Learner C_5555_assignsubmission_onlinetext_/text.html": ""},
        [("3333", "Learner A", False), ("4444", "Learner A", False), ("5555", "Learner C", False)],
    ),
    "gradescope": (
        under("export/submission_1/") | {"export/submission_metadata.yml": GRADESCOPE},
        [("0012", "Learner A", False), ("b@example.invalid", "Learner B", False)],
    ),
    "blackboard": (
        under("Home_work 1_a_one_attempt_2027-01-01-09-05-00_", STUBS)
        | under("Home_work 1_a_one_attempt_2027-01-02-08-00-00_")
        | {"Home_work 1_a_one_attempt_2027-01-02-08-00-00.txt": "Name: Learner A (a_one)\n"}
        | under("Home_work 1_b_one_attempt_2027-01-01-09-05-00_"),
        [("a_one", "Learner A", False), ("b_one", "", False)],
    ),
    "classroom50": (
        under("lm-hw-1_submissions_20270101/lm-hw-1-a-b/exercises/")
        | under("lm-hw-1_submissions_20270101/lm-hw-1-group-2/exercises/")
        | {"lm-hw-1_submissions_20270101/scores.csv": ""},
        [("a-b", "", False), ("group-2", "", False)],
    ),
}


@pytest.mark.parametrize("name", DOWNLOADS)
def test_one_set_of_answers_gets_one_score_in_every_download(tmp_path, name):
    files, expected = DOWNLOADS[name]
    write(tmp_path, {"download.zip": zipped(files)})
    grade("class", tmp_path / "download.zip", "--out", tmp_path / "out", "-l", 2, "-l", 3)
    learners = results_in(tmp_path / "out").values()
    assert [(one["id"], one["name"], one["late"]) for one in learners] == expected
    assert {one["score"] for one in learners} == {48}


def learners_in(folder, files, roster=None):
    handins = HandIns(folder / "out")
    handins.add(download_at(write(folder / "class", files), folder / "out", KIT.ids, ()).attempts)
    people = read_roster(write(folder, {"r.csv": roster}) / "r.csv") if roster else []
    return {one.id: one for one in learners_of(HandIns(folder / "out").attempts, people)}


@pytest.mark.parametrize("name", [*DOWNLOADS][2:])
def test_an_unpacked_download_is_recognised_too(tmp_path, name):
    files, expected = DOWNLOADS[name]
    assert sorted(learners_in(tmp_path, files)) == [id for id, _, _ in expected]


def test_every_attempt_is_kept_in_the_platforms_order(tmp_path):
    attempts = learners_in(tmp_path, DOWNLOADS["blackboard"][0])["a_one"].attempts
    assert [one.time for one in attempts] == ["2027-01-01T09:05:00", "2027-01-02T08:00:00"]


def test_gradescopes_times_are_compared_across_a_change_of_clocks(tmp_path):
    first = GRADESCOPE.replace("09:00:00.000000000 Z", "01:50:00.000000000 -07:00")
    second = GRADESCOPE.replace("09:00:00.000000000 Z", "01:10:00.000000000 -08:00")
    files = under("submission_1/") | under("submission_2/", STUBS)
    files["submission_metadata.yml"] = first + second.replace("submission_1", "submission_2")
    attempts = learners_in(tmp_path, files)["0012"].attempts
    assert [one.time[11:16] for one in attempts] == ["08:50", "09:10"]
    assert attempts[0].group == "0012 + b@example.invalid"


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "", "a.ipynb": "", "a/x.py": ""},
        {"a_2027_101_hw.py": "", "b_2027_101_hw.py": "", "c_2027_101_hw.py": ""},
    ],
)
def test_two_learners_are_never_merged(tmp_path, files):
    assert len(learners_in(tmp_path, files)) == 3


def test_a_bad_zip_is_refused_and_the_class_goes_on(tmp_path):
    work = write(tmp_path / "class", under("a/") | {"b.zip": zipped({"../x.py": ""})})
    assert "leads outside" in grade("class", work, "--out", tmp_path / "out", "-l", 2).stdout
    assert [one["score"] for one in results_in(tmp_path / "out").values()] == [28, None]
    assert not list(tmp_path.rglob("x.py"))


def test_one_learners_folder_is_not_taken_for_a_class(tmp_path):
    assert "grade check" in refused("class", write(tmp_path / "a", WORK), "--out", tmp_path / "o")


@pytest.mark.parametrize(
    "roster",
    [
        'id,name\n007,"Ñ, 学生"\nb,B\n',
        "\ufeffID;Name\r\n007;Ñ, 学生\r\n\r\nb;B\r\n;\r\n",
        "Class list\n\n Username \tFull name\n007 \tÑ, 学生\nb\tB",
        'Student,ID,Section\n    Points Possible,,\n"Ñ, 学生",007,1\nB,b,1\n',
        'Identifier,Full name\nParticipant 007,"Ñ, 学生"\nb,B\n',
        'username,name,role\n007,"Ñ, 学生",student\nb,B,\nt,T,teacher\n',
    ],
)
def test_a_roster_adds_those_who_handed_in_nothing(tmp_path, roster):
    found = learners_in(tmp_path, under("007/") | under("z/"), roster)
    assert [(id, one.name, len(one.attempts)) for id, one in found.items()] == [
        ("007", "Ñ, 学生", 1),
        ("b", "B", 0),
        ("z", "", 1),
    ]
    assert found["z"].doubts == ["Not on the roster."]


def test_a_groups_mark_goes_to_each_member(tmp_path):
    work = write(tmp_path / "class", under("Team A_44_assignsubmission_file/"))
    write(tmp_path, {"r.csv": "id,group\n1,Team A\n44,Team A\n3,Team B\n"})
    grade("class", work, "--out", tmp_path / "out", "-l", 2, "--roster", tmp_path / "r.csv")
    scores = {id: (one["status"], one["score"]) for id, one in results_in(tmp_path / "out").items()}
    assert scores == {"1": ("graded", 28), "44": ("graded", 28), "3": ("missing", None)}


@pytest.mark.parametrize(
    ("roster", "words"),
    [
        ("a\nb\n", "header row"),
        ("id,name\n1,A\n1,B\n", "line 3"),
        ("id,name\n1,Ñ\n".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_bad_roster_is_explained(tmp_path, roster, words):
    write(tmp_path, under("class/a/") | {"r.csv": roster})
    assert words in refused("class", "class", "--out", "out", "--roster", "r.csv", cwd=tmp_path)
