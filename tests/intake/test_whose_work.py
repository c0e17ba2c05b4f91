"""An id comes from the platform's part of a name or the roster, and no entry is lost."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import COUNTING, GREEDY, KIT, with_code, write, zipped

from grader.course.handins import HandIns
from grader.course.roster import learners_of, read_roster
from grader.errors import BadInput
from grader.intake.attempts import attempt_at
from grader.intake.downloads import download_at
from grader.intake.together import put_together

FILE, WORK = f"{COUNTING}.py", KIT.solution(COUNTING) + "# mine\n"
TIME, LATER = "2027-01-01-09-00-00", "2027-01-08-09-00-00"
CLONES = "lm-hw-1_submissions_2027/lm-hw-1-"


def learners(folder, *downloads, roster=""):
    people = read_roster(write(folder, {"r.csv": roster}) / "r.csv") if roster else []
    for number, files in enumerate(downloads):
        handins = HandIns(folder / "out")
        known = {one.id for one in handins.attempts} | {id for one in people for id in one.ids}
        path = write(folder, {f"{number}-all.zip": zipped(files)}) / f"{number}-all.zip"
        handins.add(download_at(path, folder / "out", KIT.ids, known).attempts)
    return {one.id: one for one in learners_of(HandIns(folder / "out").attempts, people)}


def submission(learner):
    matchings = [one.matching(KIT) for one in learner.attempts]
    return put_together(learner.id, matchings, KIT.ids, {}).submission


def gradescope(id, time):
    facts = f"  :submitters:\n  - :sid: '{id}'\n  :created_at: {time[:10]} 09:00:00 Z\n"
    return f"submission_{id}:\n{facts}"


# What each platform puts before a learner's file, and the files that it adds.
LAYOUTS = {
    "canvas": lambda id, time: (f"learner{id}_{id}_9{id}{time[9]}0_", {}),
    "moodle": lambda id, time: (f"Learner {id}_{id}_assignsubmission_file/", {}),
    "flat-moodle": lambda id, time: (f"Learner {id}_{id}_assignsubmission_file_", {}),
    "blackboard": lambda id, time: (
        f"HW_one_{id}_attempt_{time}_",
        {f"HW_one_{id}_attempt_{time}.txt": f"Name: Learner ({id})\n"},
    ),
    "no-receipts": lambda id, time: (f"HW 1_{id}_attempt_{time}_", {}),
    "gradescope": lambda id, time: (
        f"submission_{id}/",
        {"submission_metadata.yml": gradescope(id, time)},
    ),
    "classroom50": lambda id, time: (f"{CLONES}{id}/", {}),
    "folders": lambda id, time: (f"{id}/", {}),
}


def download(layout, time, work):
    files = {}
    for id, own in work.items():
        prefix, added = LAYOUTS[layout](id, time)
        files |= {name: files.get(name, "") + text for name, text in added.items()}
        slash = "_" if layout == "canvas" else "/"
        files |= {prefix + name.replace("/", slash): text for name, text in own.items()}
    return files


PREFIXES = [layout("2222", LATER)[0] for layout in LAYOUTS.values()]
PIECES = st.sampled_from([*PREFIXES, "2222_", f"2222_attempt_{LATER}_", "99999999_", "LATE_", "x_"])
ENDINGS = [FILE, f"2222_attempt_{LATER}.txt", "submission_metadata.yml", "scores.csv", "text.html"]
NAMES = st.builds(
    lambda a, b: "".join(a) + b, st.lists(PIECES, max_size=2), st.sampled_from(ENDINGS)
)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=25)
@given(names=st.lists(NAMES, min_size=1, max_size=4), is_alone=st.booleans())
def test_no_file_names_change_a_classmates_id_or_mark(tmp_path_factory, layout, names, is_alone):
    """A mark follows from the submission alone, so the same submission is the same mark."""
    wrong = with_code(COUNTING, "def vocabulary(text): return 0")
    own = {name: "Name: B (2222)\n" if name.endswith(".txt") else wrong for name in names}
    first = download(layout, TIME, {"1111": {FILE: WORK}, "2222": {FILE: WORK}})
    others = {} if is_alone else {"3333": {FILE: WORK}}
    second = download(layout, LATER, {"1111": own} | others)
    found = learners(tmp_path_factory.mktemp("class"), first, second)
    assert sorted(found) == ["1111", "2222", *others]
    for id in ("2222", *others):
        assert (len(found[id].attempts), found[id].doubts) == (1, [])
        assert submission(found[id]).modules[COUNTING].cells[0].text == WORK


@pytest.mark.parametrize("id", ["a_b", "a-b", "b"])
@pytest.mark.parametrize("layout", ["blackboard", "no-receipts", "classroom50", "folders"])
def test_one_learner_alone_has_the_same_id(tmp_path, layout, id):
    first = download(layout, TIME, {one: {FILE: WORK} for one in ("a_b", "a-b", "b")})
    found = learners(tmp_path, first, download(layout, LATER, {id: {FILE: f"{WORK}#"}}))
    assert [one.id for one in found.values() if one.attempts[1:]] == [id] and len(found) == 3


@pytest.mark.parametrize(
    ("names", "roster", "ids"),
    [
        (["team_101_1113_9000005_"], "", ["1113"]),
        (["team_101_1113_9000005_", "a_101_9000001_"], "", ["101", "1113"]),
        (["year_2027_1113_9000005_"], "id\n1113", ["1113"]),
        (["a_101_9000001_20270104_"], "id\n101", ["101"]),
        (["a_1111_9000001_20270104_"], "", ["1111"]),
        ([f"lab_2_1234567_attempt_{TIME}_"], "", ["1234567"]),
        ([f"lab_two_s001_attempt_{TIME}_"], "id\ns001", ["s001"]),
        (["Team 9_44_assignsubmission_file/"], "id,name\n44,Learner A", ["Team 9 (44)"]),
        (["#1/", "~a/", "e\u0301/"], "id\né", ["#1", "~a", "é"]),
    ],
)
def test_whose_a_name_is(tmp_path, names, roster, ids):
    found = learners(tmp_path, {name + FILE: WORK for name in names}, roster=roster)
    assert [id for id, one in found.items() if one.attempts] == ids


def test_moodle_groups_are_not_taken_for_the_learners_with_their_numbers(tmp_path):
    files = {f"Team {n}_{43 + n}_assignsubmission_file/{FILE}": f"{WORK}#{n}" for n in (1, 2)}
    found = learners(tmp_path, files, roster="id,group\n44,Team_2\n45,Team_1\n46,Team_1")
    assert [one.name[-1] for learner in found.values() for one in learner.attempts] == [*"211"]


@pytest.mark.parametrize(
    "roster",
    [
        'ID,Name in full,Mail,Status,Note,Maximum\nTeilnehmer/in1111,A,,x,,"10,00"',
        "```csv\nid,name\n1111.0,A\n```\n",
        f"Identifier,Full name,Online text\nParticipant 1111,A,{'x' * 140_000}",
    ],
    ids=range(3),
)
def test_a_roster_as_it_is_really_saved(tmp_path, roster):
    found = learners(tmp_path, {f"1111/{FILE}": WORK}, roster=roster)
    assert [(id, one.name, one.doubts) for id, one in found.items()] == [("1111", "A", [])]


def test_every_entry_is_a_row_or_is_named(tmp_path):
    names = ["a.tar.bz2", "b.pdf", "c.png", "d.py", "d.pdf", ".e.py", "list.csv", ".DS_Store"]
    found = download_at(write(tmp_path, dict.fromkeys(names, "x")), tmp_path / "o", KIT.ids, {"c"})
    assert sorted(one.id for one in found.attempts) == [*"abcd"]
    assert found.passed_over == [".e.py", "d.pdf", "list.csv"]


def test_a_learners_zip_is_not_opened_as_a_class(tmp_path):
    write(tmp_path, {"a.zip": zipped({f"b/{FILE}": WORK})})
    with pytest.raises(BadInput, match="other learners' work"):
        download_at(tmp_path / "a.zip", tmp_path / "o", KIT.ids, {"a", "b"})


def test_a_download_is_not_taken_for_one_learners_zip(tmp_path):
    name, files = "gradebook_101_20271_HW.zip", download("blackboard", TIME, {"a": {FILE: WORK}})
    path = write(tmp_path, {name: zipped(files)}) / name
    assert [one.id for one in download_at(path, tmp_path / "o", KIT.ids, ()).attempts] == ["a"]


def test_names_in_utf_8_without_the_flag(tmp_path):
    packed = zipped({f"zzb/{FILE}": WORK}).replace(b"zzb/", "éb/".encode())
    path = write(tmp_path, {"all.zip": packed}) / "all.zip"
    assert [one.id for one in download_at(path, tmp_path / "o", KIT.ids, ()).attempts] == ["éb"]


def test_a_changed_late_mark_is_picked_up(tmp_path):
    names = [f"a_LATE_1111_9000001_{FILE}", f"a_1111_9000001_{FILE}"]
    found = learners(tmp_path, *({name: WORK} for name in names))
    assert [one.late for one in found["1111"].attempts] == [False]


@pytest.mark.parametrize(
    ("files", "graded"),
    [
        ({f"tests/{FILE}": WORK}, f"tests/{FILE}"),
        ({f"tests/{FILE}": WORK, FILE: f"{WORK}x = 1"}, FILE),
        ({f"solutions/{FILE}": WORK, FILE: KIT.stub(COUNTING)}, f"solutions/{FILE}"),
        ({f"solutions/{FILE}": WORK, f"exercises/{FILE}": KIT.stub(COUNTING)}, None),
        ({"#1.py": WORK}, "#1.py"),
        *(({name: WORK}, None) for name in ("report.pdf", "work.tar.xz", "work", ".work.py")),
    ],
    ids=range(9),
)
def test_work_that_is_there_is_graded_or_needs_a_look(tmp_path, files, graded):
    work = attempt_at(write(tmp_path, files)).read(KIT)
    if graded:
        assert work.modules[COUNTING].path == graded
    else:
        assert next(iter(files)) in work.unusable[COUNTING].reason


def test_a_clones_own_tests_are_not_work(tmp_path):
    write(tmp_path, {f"exercises/{FILE}": KIT.stub(COUNTING), "tests/answers.py": WORK})
    assert attempt_at(tmp_path).read(KIT).modules[COUNTING].path == f"exercises/{FILE}"


def test_a_changed_group_is_picked_up(tmp_path):
    alone = download("gradescope", TIME, {"1": {FILE: WORK}})
    both = gradescope("1", TIME).replace("  :created", "  - :sid: '2'\n  :created")
    found = learners(tmp_path, alone, alone | {"submission_metadata.yml": both})
    assert [one.group for learner in found.values() for one in learner.attempts] == ["1 + 2"] * 2


@pytest.mark.parametrize("name", ["notes.py", f"{GREEDY}_notes.py"])
@pytest.mark.parametrize("parameters", ["prompt", "*anything"])
@pytest.mark.parametrize("is_later", [False, True])
@pytest.mark.parametrize("text", [KIT.solution(GREEDY), "from mine import *"], ids=range(2))
def test_a_stray_file_never_takes_a_lessons_place(tmp_path, name, parameters, is_later, text):
    real, stray = {f"a/{GREEDY}.py": text}, {f"a/{name}": f"def generate({parameters}): return 1"}
    found = learners(tmp_path, *([real, stray] if is_later else [real | stray]))
    assert submission(found["a"]).modules[GREEDY].path == f"{GREEDY}.py"


def test_every_helper_that_may_be_imported_is_there_and_no_other(tmp_path):
    imports = "from a.utils import x\nfrom b import (  # mine (all)\n utils, math)\n# my notes\n"
    helpers = ["a/utils.py", "b/__init__.py", "b/math.py", "b/utils.py"]
    write(tmp_path, {FILE: imports + WORK} | dict.fromkeys([*helpers, "notes.py"], ""))
    for path in (tmp_path, tmp_path / FILE):
        modules = attempt_at(path).read(KIT).modules.values()
        assert sorted(source.path for source in modules) == [*helpers, FILE]


def test_a_long_name_is_cut(tmp_path):
    write(tmp_path, {"a.zip": zipped({"-" * 60_000 + "x.py": WORK})})
    assert len(attempt_at(tmp_path / "a.zip").read(KIT).modules[COUNTING].path) == 255
