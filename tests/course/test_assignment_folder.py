"""Which attempt counts, whose it is, and how the folder keeps it."""

import json
import shutil
import subprocess

import nbformat
import pytest
from support import (
    COUNTING,
    GREEDY,
    KIT,
    PROBABILITIES,
    as_notebook,
    program,
    solved,
    with_code,
    write,
    zipped,
)

from grader.course.run import Request, run_class
from grader.errors import BadInput
from grader.intake.attempts import attempt_at
from grader.intake.matching import Matching

HEADER = "learner,exercise,value,reason\n"
ONE, TWO = f"a/{COUNTING}.py", f"a/{PROBABILITIES}.py"
FIRST, SECOND = KIT.solution(COUNTING), KIT.solution(PROBABILITIES)
WRONG = with_code(COUNTING, "def vocabulary(text): return 0")
LACKING = FIRST.replace("def vocabulary", "def other") + "from helpers import vocabulary\n"
HELPER = "def vocabulary(text): return sorted(set(text))"


class Folder:
    def __init__(self, root):
        self.root, self.out, self.runs = root, root / "out", 0

    def __call__(self, files=None, *lessons, path=None, **named):
        self.runs += 1
        path = write(self.root / f"download{self.runs}", files) if files else path
        write(self.root, {f"{name}.txt": text for name, text in named.items()})
        named = {name: self.root / f"{name}.txt" for name in named}
        request = Request(self.out, path, [*map(str, lessons)], named, {"seed": 1})
        results, remarks = run_class(request)
        self.said, self.learners = " ".join(remarks), {one.id: one for one in results.learners}
        return " ".join(f"{one.id}:{one.score}/{one.max_score}" for one in results.learners)

    def doubts(self, id):
        return " ".join(self.learners[id].doubts)


@pytest.fixture
def run(tmp_path, warm_pool):
    return Folder(tmp_path)


SEQUENCES = {
    "lessons-sent-apart": ([{ONE: FIRST}, {TWO: SECOND}], 60),
    "worse-work-counts": ([{ONE: FIRST}, {ONE: WRONG}], 20),
    "stubs": ([{ONE: FIRST}, {ONE: KIT.stub(COUNTING), TWO: SECOND}], 60),
    "an-empty-file": ([{ONE: FIRST}, {ONE: ""}], 30),
    "an-older-download": ([{ONE: WRONG}, {ONE: FIRST}, {ONE: WRONG.replace("\n", "\r\n")}], 30),
    "an-alias-is-work": ([{ONE: FIRST}, {ONE: "vocabulary = lambda t: sorted(set(t))"}], 10),
    "a-star-is-work": ([{ONE: WRONG}, {ONE: "from mine import *", "a/mine.py": FIRST}], 30),
    "a-helper-alone": (
        [{ONE: LACKING, "a/helpers.py": "def vocabulary(t): return 0"}, {"a/helpers.py": HELPER}],
        30,
    ),
    "a-forgotten-helper": ([{ONE: LACKING}, {"a/helpers.py": HELPER}], 30),
    "an-earlier-helper": ([{ONE: WRONG, "a/helpers.py": HELPER}, {ONE: LACKING}], 30),
    "one-name-twice": ([{"a/hw.py": FIRST}, {"a/hw.py": SECOND}], 60),
    "an-unreadable-lesson": ([{ONE: FIRST}, {ONE: b"\0"}], None),
    "a-write-up": ([{ONE: FIRST}, {f"a/{COUNTING}.pdf": "%PDF"}], 30),
    "a-damaged-zip": ([{ONE: FIRST, TWO: SECOND}, {"a.zip": "junk"}], 60),
    "a-damaged-zip-and-a-gap": ([{ONE: FIRST}, {"a.zip": "junk"}], None),
    "after-a-damaged-zip": ([{"a.zip": "junk"}, {ONE: FIRST}], 30),
}


@pytest.mark.parametrize("name", SEQUENCES)
def test_the_latest_attempt_that_holds_a_lesson_counts(run, name):
    downloads, score = SEQUENCES[name]
    assert [run(files, 1, 2) for files in downloads][-1] == f"a:{score}/60" == run()
    assert ("could not be read" in run.doubts("a")) == ("damaged" in name)


def test_no_stub_is_work(tmp_path):
    for id in KIT.ids:
        write(tmp_path / "py", {f"{id}.py": KIT.stub(id)})
        write(tmp_path / "ipynb", {f"{id}.ipynb": as_notebook(id, KIT.stub(id))})
    for folder in ("py", "ipynb"):
        stubs = Matching(KIT, *attempt_at(tmp_path / folder).files())
        assert [id for id in KIT.ids if stubs.find(id, set()).is_work()] == []


def test_an_earlier_attempt_is_named_and_can_be_picked(run):
    for text in (WRONG, FIRST, WRONG):
        run({ONE: text}, 1)
    assert "For a, this download holds an earlier attempt" in run.said
    [file] = run.out.glob("handins/a/001-*/*.py")
    for pick in (file.relative_to(run.out), f"{file.parent.name}/{file.name}"):
        write(run.out, {"adjustments.csv": f"{HEADER}a,1,{pick},asked for it"})
        assert run() == "a:20/30"


def test_two_copies_wait_for_a_pick_and_later_work_is_flagged(run):
    assert run({ONE: FIRST, "a/counting (1).py": WRONG}, 1) == "a:None/30"
    write(run.out, {"adjustments.csv": f"{HEADER}a,1,counting (1).py,"})
    assert run() == "a:20/30" == run({ONE: FIRST})
    assert "later attempt" in run.doubts("a")


def test_an_override_does_not_lower_mended_work_and_is_flagged(run):
    write(run.out, {"adjustments.csv": f"{HEADER}a,vocabulary,5,half credit"})
    assert (run({ONE: WRONG}, 1), run.doubts("a")) == ("a:25/30", "")
    assert run({ONE: FIRST}) == "a:30/30"
    assert "Later work earns 10" in run.doubts("a")


def test_a_mended_lesson_mends_those_that_import_it(run):
    run(solved(GREEDY, folder="a/") | {TWO: f"{SECOND}\ndef most_likely(row): return 0"}, 2, 3)
    assert run({TWO: SECOND}) == "a:50/50"


def test_an_added_lesson_is_marked_from_the_first_attempt(run):
    assert run({ONE: FIRST, TWO: SECOND}, 1) == "a:30/30"
    assert run(solved(PROBABILITIES, folder="b/"), 2) == "a:60/60 b:30/60"


def test_edited_settings_always_apply(run):
    assert run({ONE: FIRST}, 1, 2) == "a:30/60"
    assert run(settings="lessons = [1]") == "a:30/30"
    assert run(None, 3) == "a:30/50"
    write(run.root, {"settings.txt": "lessons = [2]"})
    assert run() == "a:0/50"
    assert f"{PROBABILITIES}, {GREEDY}" in run.said


def test_all_lessons_are_written_out_and_comments_stay(run):
    write(run.out, {"assignment.toml": "\ufeff# mine\r\nseed = 5 # why\r\n"})
    run({ONE: FIRST})
    text = (run.out / "assignment.toml").read_text()
    assert "# mine\nseed = 1 # why" in text and KIT.ids[-1] in text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sead = 1", "unknown field `sead`"),
        ("\nseed = ", "line 2|end of document"),
        ("lessons = [99]", "assignment.toml: There is no lesson 99"),
        ("time_limit = 0", "time_limit"),
        ("roster = 'gone.csv'", "gone.csv, which is gone"),
    ],
)
def test_a_bad_assignment_file_is_explained(run, text, words):
    write(run.out, {"assignment.toml": text})
    with pytest.raises(BadInput, match=words):
        run({ONE: FIRST})


@pytest.mark.parametrize("lost", ["assignment.toml", "handins/a/*/attempt.json"])
def test_a_lost_part_of_the_truth_stops_the_run(run, lost):
    run({ONE: FIRST}, 1)
    next(run.out.glob(lost)).unlink()
    with pytest.raises(BadInput, match="Restore it"):
        run()


@pytest.mark.parametrize(
    ("name", "content", "id"),
    [
        ("a.py", FIRST, "a"),
        ("a.zip", zipped({f"work/{COUNTING}.py": FIRST}), "a"),
        (f"learner_LATE_1111_9000001_{COUNTING}.py", FIRST, "1111"),
        ("learner_1111_9000001_work.zip", zipped({f"work/{COUNTING}.py": FIRST}), "1111"),
        ("hw_2027_101_all.zip", zipped({ONE: FIRST, f"b/{COUNTING}.py": WRONG}), "a"),
    ],
    ids=range(5),
)
def test_one_file_will_do(run, name, content, id):
    run({ONE: WRONG}, 1)
    assert f"{id}:30/30" in run(path=write(run.root, {name: content}) / name)


def test_the_roster_is_applied_anew(run):
    run({ONE: FIRST}, 1, 2)
    assert run(solved(PROBABILITIES, folder="mail/"), roster="id\na") == "a:30/60 mail:30/60"
    assert run.doubts("mail") == "Not on the roster."
    write(run.out, {"adjustments.csv": f"{HEADER}mail,total,-10%,"})
    assert run(roster="id,username\na,mail") == "a:54/60"
    assert run.doubts("a") == ""


def test_a_group_is_as_the_roster_says_now(run):
    run({f"x/{COUNTING}.py": FIRST, f"y/{COUNTING}.py": WRONG}, 1)
    for group, score in (("x", 30), ("y", 20), ("", None)):
        assert f"d:{score}/30" in run(roster=f"id,group\nd,{group}")


def test_any_member_may_upload_for_a_canvas_group(run):
    run({f"teama_1111_9001_{COUNTING}.py": WRONG}, 1, roster="id,group\n1111,Team A\n2222,Team A")
    assert run({f"teama_2222_9002_{COUNTING}.py": FIRST}) == "1111:30/30 2222:30/30"


@pytest.mark.parametrize(
    ("first", "id", "second", "words"),
    [
        (FIRST, "A (1)", WRONG, "nearly that of"),
        (FIRST, "other", FIRST, "came earlier from a"),
        (KIT.stub(COUNTING), "other", KIT.stub(COUNTING), ""),
    ],
    ids=range(3),
)
def test_a_renamed_folder_is_flagged(run, first, id, second, words):
    run({ONE: first}, 1)
    run({f"{id}/{COUNTING}.py": second})
    doubts = run.doubts("a") + run.doubts(id)
    assert words in doubts and bool(words) == bool(doubts)


def test_names_cannot_act_on_the_folder(run):
    names = ["attempt.json/x.py", "X.py", "nul.py", "conftest.py", "é" * 300 + ".py", "-rf .py"]
    names += [".gitignore", ".git/config", "b/.gitattributes", "b/a:b\n.py", "2+X.py"]
    work = zipped(dict.fromkeys(names, "# mine") | {f"{'d' * 300}/{COUNTING}.py": FIRST})
    assert run({"A.zip": work, "a.zip": work, "con.zip": work}, 1).count("30/30") == 3
    paths = [path.relative_to(run.out).as_posix() for path in run.out.glob("handins/*/*/*")]
    assert len({path.lower() for path in paths}) == len(paths) == 3 * 10
    assert all(
        x.isascii() and len(x) < 120 and "/." not in x and "/con" not in x[20:] for x in paths
    )


def test_a_notebook_is_kept_without_outputs(run):
    document = json.loads(as_notebook(COUNTING, FIRST))
    for outputs in (["printed"], ["printed again"]):
        document["cells"][-1]["outputs"] = outputs
        assert run({f"a/{COUNTING}.ipynb": json.dumps(document)}, 1) == "a:30/30"
    [kept] = run.out.glob("handins/a/*/*.ipynb")
    nbformat.validate(json.loads(kept.read_bytes()))
    assert b'"printed' not in kept.read_bytes()


def test_the_folder_may_lie_deep_among_the_submissions(run):
    run.out = run.root / "class/marks/week1"
    work = write(run.root / "class", {ONE: FIRST})
    assert run(None, 1, path=work) == run(path=work) == "a:30/30"


def git(folder, *words):
    options = ["user.name=Instructor", "user.email=i@example.invalid", "core.autocrlf=true"]
    flags = [word for option in options for word in ("-c", option)]
    command = [program("git"), *flags, *map(str, words)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Grade")


def test_clones_stay_clean_read_their_own_files_and_merge(tmp_path, warm_pool):
    ours, theirs = Folder(tmp_path / "ours"), Folder(tmp_path / "theirs")
    ours({ONE: WRONG}, settings="lessons = [1, 2]", roster="id\na\nb")
    git(ours.root, "init")
    commit(ours.root)
    git(tmp_path, "clone", ours.root, theirs.root)
    assert theirs(path=theirs.root / "download1") == ours() == "a:20/60 b:None/60"
    assert git(theirs.root, "status", "-s") == git(ours.root, "status", "-s") == b""
    for clone, files in ((ours, {ONE: FIRST}), (theirs, {TWO: SECOND})):
        clone(path=write(tmp_path / f"to-{clone.root.name}", files | {"b.py": WRONG}))
        commit(clone.root)
    git(theirs.root, "pull", "--no-rebase", "--no-edit")
    shutil.rmtree(ours.root)
    assert theirs() == "a:60/60 b:20/60"
