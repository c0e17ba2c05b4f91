"""Finding a learner's lessons among their files."""

import io
import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    COUNTING,
    GREEDY,
    KIT,
    PROBABILITIES,
    checked,
    grade,
    refused,
    solved,
    with_code,
    write,
    zipped,
)

from grader.intake.attempts import attempt_at

SOFTMAX = KIT.lesson_id("10")
RIGHT, STUB = KIT.solution(SOFTMAX) + "# mine\n", KIT.stub(SOFTMAX)
OTHER = with_code(SOFTMAX, "def softmax(logits):\n    return logits")
FILE = f"{SOFTMAX}.py"


@pytest.fixture
def graded(judge, tmp_path):
    def grade(files, ids=(SOFTMAX,)):
        return judge.grade(attempt_at(write(tmp_path, files)).read(KIT), ids)

    return grade


@pytest.mark.parametrize(
    "name",
    [
        *("ex10_softmax (1).py", "ex10_softmax-2.py", "EX10_Softmax.py", "softmax.py"),
        *("ex10_softmax.py.txt", "Copy of ex10 softmax.py", "ex10.py", "homework.py"),
        *("ex10_softmax-00000000-0000-4000-8000-000000000000.py", "ex09_table_size.py"),
    ],
)
def test_a_renamed_file_is_graded_with_a_note(graded, name):
    learner = graded({name: RIGHT})
    assert (learner.score, learner.lessons[0].file) == (30, name)
    assert f"{name} was graded as {SOFTMAX}." in learner.notes


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({FILE: STUB, "ex10_softmax (1).py": RIGHT}, "ex10_softmax (1).py"),
        ({FILE: STUB.replace("\n", "\r\n"), "answers.py": RIGHT}, "answers.py"),
        ({FILE: RIGHT, "backup/ex10_softmax.py": RIGHT.replace("\n", "\r\n")}, None),
        ({FILE: RIGHT, "scratch.py": OTHER}, FILE),
        ({FILE: "from softmax import *", "softmax.py": RIGHT}, None),
        (
            {FILE: RIGHT}
            | dict.fromkeys([f"._{FILE}", f"__MACOSX/{FILE}", f"{FILE}~", f"#{FILE}#"], OTHER)
            | dict.fromkeys([f".ipynb_checkpoints/{FILE}", f"env/lib/{FILE}"], OTHER)
            | {"env/pyvenv.cfg": "", "conftest.py": "raise SystemExit", "random.py": "1 / 0"},
            FILE,
        ),
        ({FILE: "\ufeff" + RIGHT}, FILE),
        ({FILE: RIGHT.replace("\n", "\r\n")}, FILE),
        ({FILE: f"# coding: cp1252\n# é\n{RIGHT}".encode("cp1252")}, FILE),
    ],
    ids=range(9),
)
def test_the_work_is_found(graded, files, chosen):
    learner = graded(files)
    assert learner.score == 30
    assert learner.lessons[0].file == chosen or chosen is None


def test_one_file_may_hold_several_lessons(graded):
    ids = [COUNTING, PROBABILITIES, GREEDY]
    assert graded({"all.py": "\n".join(solved(*ids).values())}, ids).score == 80


@pytest.mark.parametrize(
    "line",
    [
        f"from {PROBABILITIES} import most_likely",
        f"from exercises.{PROBABILITIES} import most_likely",
        f"from .{PROBABILITIES} import most_likely",
        f"from . import {PROBABILITIES} as p; most_likely = p.most_likely",
        f"import exercises.{PROBABILITIES}; most_likely = exercises.{PROBABILITIES}.most_likely",
        "from helpers import most_likely",
        "from tools.deeper import most_likely",
    ],
)
def test_a_learners_own_imports_work(graded, line):
    original = f"from {PROBABILITIES} import most_likely"
    files = solved(PROBABILITIES, folder="exercises/")
    files |= {"exercises/helpers.py": "from tools.deeper import *", "tools/deeper.py": original}
    files[f"exercises/{GREEDY}.py"] = KIT.solution(GREEDY).replace(original, line)
    assert graded(files, [GREEDY]).score == 20


def test_one_file_is_graded_with_the_files_it_imports_and_no_others(tmp_path):
    write(tmp_path, solved(COUNTING, PROBABILITIES, GREEDY))
    lessons = checked(tmp_path / f"{GREEDY}.py")["lessons"]
    assert [lesson["score"] for lesson in lessons[:3]] == [0, 30, 20]


@given(st.data())
def test_a_damaged_zip_is_read_or_explained(tmp_path_factory, data):
    damaged = bytearray(zipped({"a/b.zip": zipped({"x.py": "y"}), "é/ex10.py": "def f(): pass"}))
    for _ in range(3):
        damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    folder = write(tmp_path_factory.getbasetemp(), {"damaged.zip": bytes(damaged)})
    assert "The grader failed" not in str(attempt_at(folder / "damaged.zip").read(KIT))


def test_a_zipped_clone_scores_as_its_exercises_alone(tmp_path):
    clone = {f"exercises/{FILE}": RIGHT, f"exercises/{COUNTING}.py": KIT.stub(COUNTING)}
    for folder in ("solutions/", ".venv/lib/site-packages/grader/builtin/solutions/", ".git/x/"):
        clone |= solved(folder=folder)
    clone |= {f".venv/lib/{number}.py": "" for number in range(5000)}
    files = {f"My Work/kit/{name}": text for name, text in clone.items()}
    link = zipfile.ZipInfo("My Work/kit/.venv/bin/python")
    link.external_attr = stat.S_IFLNK << 16
    write(tmp_path, {"é work.zip": zipped(files | {link: "python3"})})
    assert checked(tmp_path / "é work.zip")["score"] == 30


def test_the_kits_solutions_are_never_taken_for_work(graded):
    assert graded(solved(SOFTMAX, folder="solutions/")).lessons[0].score == 0


def test_backslashes_in_a_zip_are_folders(graded):
    assert graded({"a.zip": zipped({f"work\\{FILE}": RIGHT})}).score == 30


def with_link():
    link = zipfile.ZipInfo(FILE)
    link.external_attr = stat.S_IFLNK << 16
    return zipped({link: "elsewhere"})


def claiming_to_be_huge():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(FILE, RIGHT)
        archive.writestr("data.bin", "x")
        archive.getinfo("data.bin").file_size = 2**31 - 2
    return packed.getvalue()


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth else {FILE: RIGHT})


UNGRADED = {
    "two-copies": (lambda: {FILE: RIGHT, "softmax.py": OTHER}, f"{FILE} and softmax.py"),
    "utf-16": (lambda: {FILE: RIGHT.encode("utf-16")}, "UTF-16"),
    "not-utf-8": (lambda: {FILE: f"{RIGHT}# é".encode("cp1252")}, "not UTF-8"),
    "too-large": (lambda: {FILE: RIGHT + "#" * 2**20}, "1 MB"),
    "a-pdf": (lambda: {f"{SOFTMAX}.pdf": "%PDF"}, "document"),
    "a-rar": (lambda: {"work.rar": "Rar!"}, "Use a zip"),
    "a-cut-zip": (lambda: {"a.zip": zipped({FILE: RIGHT})[:-30]}, "cut off"),
    "a-way-out": (lambda: {"a.zip": zipped({FILE: RIGHT, "x/../../y.py": ""})}, "leads outside"),
    "a-root": (lambda: {"a.zip": zipped({zipfile.ZipInfo("/y.py"): ""})}, "leads outside"),
    "a-link": (lambda: {"a.zip": with_link()}, "link"),
    "huge": (lambda: {"a.zip": claiming_to_be_huge()}, "1 GB"),
    "zips-in-zips": (lambda: {"a.zip": nested(3)}, "3 deep"),
    "deep": (lambda: {"a.zip": zipped({"d/" * 30 + FILE: RIGHT})}, "20 deep"),
    "many-files": (lambda: {"a.zip": zipped({f"{n}.py": "" for n in range(501)})}, "500"),
}


@pytest.mark.parametrize("name", UNGRADED)
def test_what_cannot_be_marked_fairly_is_ungraded_with_its_reason(graded, name):
    make, words = UNGRADED[name]
    learner = graded(make())
    assert (learner.status, learner.score) == ("needs_review", None)
    assert words in learner.exercises[0].message


def test_a_console_that_is_not_utf_8(tmp_path):
    text = with_code(SOFTMAX, "def softmax(logits):\n    print('Ġ')")
    folder = write(tmp_path / "my work é", {FILE: text})
    plain = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0"}
    assert "\\u0120" in grade("check", folder, "-l", 10, env=plain).stdout
    assert checked(folder, "-l", 10, env=plain)["score"] == 20


def test_pack_takes_the_lessons_and_what_they_import(tmp_path):
    files = {f"exercises/{FILE}": f"import mine\n{RIGHT}", "exercises/mine.py": "", "other.py": ""}
    write(tmp_path, files)
    for _ in range(2):
        assert "Score: 30/" in grade("pack", cwd=tmp_path).stdout
    assert zipfile.ZipFile(tmp_path / "submission.zip").namelist() == sorted(files)[:2]
    write(tmp_path, {f"exercises/{FILE}": OTHER, "mine.zip": "kept"})
    assert checked(cwd=tmp_path)["score"] == checked(tmp_path)["score"] == 20
    assert "not made by" in refused("pack", "--out", "mine.zip", cwd=tmp_path)
