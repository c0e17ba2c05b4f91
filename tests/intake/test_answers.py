"""Points for questions, the places for their answers, and reading what people type there."""

import pickle
import random
import shutil
import zipfile

import pytest
from support import KIT, PROBABILITIES, as_notebook, grade, notebook, write

from grader.errors import BadInput
from grader.intake.attempts import attempt_at
from grader.kit.locate import open_kit
from grader.kit.notebook import lesson_cells
from grader.kit.questions import PLACES, questions_in
from grader.kit.recorded import record
from grader.learner.guidance import questions_answered
from grader.learner.workspace import Upkeep

ASKING = open_kit(None, "[questions]\n2 = 5")
STUB, CODE, FILE = ASKING.stub(PROBABILITIES), KIT.solution(PROBABILITIES), f"{PROBABILITIES}.py"
BLANK = STUB[STUB.index(PLACES) :]
FIRST, SECOND = (f"[Your answer to question {n} of {PROBABILITIES}]" for n in (1, 2))
TITLE = f'r"""[Question 1 of {PROBABILITIES}, 5 points]\n'
FILLED = BLANK.replace(FIRST, f"{FIRST}\nOne.").replace(SECOND, f"{SECOND}\nTwo.")


def read(folder, files):
    return attempt_at(write(folder, files)).read(ASKING)


def code_in(work):
    lines = "\n".join(cell.text for cell in work.modules[PROBABILITIES].cells).split("\n")
    return [line for line in lines if line and not line.startswith("#")]


@pytest.mark.parametrize(
    ("table", "points"),
    [
        ("2 = 5", {1: 5, 2: 5}),
        ("2.question_2 = 3", {2: 3}),
        ('"probabilities.1" = 1\n2 = 4', {1: 1, 2: 4}),
        ('2 = 4\n"2.question_1" = 0', {2: 4}),
    ],
)
def test_the_settings_give_points(table, points):
    questions = open_kit(None, f"[questions]\n{table}").lesson(PROBABILITIES).questions
    assert {one.number: one.points for one in questions} == points


@pytest.mark.parametrize(
    "line", ["99 = 1", "2.question_3 = 1", "2.x = 1", "2 = -1", "2 = 1\n02 = 2"]
)
def test_bad_settings_are_refused(line):
    with pytest.raises(BadInput, match="questions"):
        open_kit(None, f"[questions]\n{line}")


def test_every_lesson_can_ask_its_questions(tmp_path):
    kit = open_kit(None, "[questions]\n" + "\n".join(f"{id} = 1" for id in KIT.ids))
    for notebooks in (False, True):
        upkeep = Upkeep(tmp_path / str(notebooks), kit)
        upkeep.create(notebooks)
        answers = attempt_at(upkeep.folder).read(kit).answers
        for id in KIT.ids:
            assert len(questions_in(kit.stub(id))) == len(KIT.lesson(id).answers)
            assert answers[id] == dict.fromkeys(range(1, len(KIT.lesson(id).answers) + 1), "")
        assert "untouched" in upkeep.reset(PROBABILITIES)


def test_any_prose_comes_back_and_never_reaches_the_code(tmp_path):
    pieces = ['"', "'", '"""', "'''", "\\", "\\N", "C:\\Users", "#", "> so", "é", "(", " ", "\n"]
    pieces += ["\n\n", "word", "P = 0.5", "\nimport os", "\ndef normalize(row): pass"]
    rng, plain = random.Random(1), code_in(read(tmp_path, {FILE: CODE}))
    for _ in range(200):
        typed = "So " + "".join(rng.choices(pieces, k=8)) + " it is."
        text = (CODE + FILLED.replace("One.", typed)).replace("\n", rng.choice(["\n", "\r\n"]))
        if '"""' not in map(str.rstrip, typed.split("\n")):
            work = read(tmp_path, {FILE: text})
            assert work.answers[PROBABILITIES][1].split() == typed.split()
            assert (work.answers[PROBABILITIES][2], code_in(work)) == ("Two.", plain)


@pytest.mark.parametrize(
    "places",
    [
        FILLED.replace(FIRST, ""),
        FILLED.replace(FIRST, f"{FIRST}\n{FIRST}"),
        FILLED.replace(f"{FIRST}\n", f"{FIRST} "),
        FILLED.replace(f"{FIRST}\nOne.", f"One.\n{FIRST}"),
        FILLED.replace('\n"""\n', "\n"),
        FILLED.replace('.\n\n\n"""', '."""'),
        FILLED.replace('r"""', 'r"""\n'),
        FILLED.replace("\n", "\n# ") + "\n",
        FILLED + FILLED + BLANK,
        f"{FIRST}\nOne.\n{SECOND}\nTwo.\n",
    ],
)
@pytest.mark.parametrize("is_last", [True, False])
def test_a_damaged_place_loses_neither_answer_nor_code(tmp_path, places, is_last):
    cut = len(CODE) if is_last else CODE.index("def normalize")
    work = read(tmp_path, {FILE: CODE[:cut] + places + CODE[cut:]})
    assert work.answers == {PROBABILITIES: {1: "One.", 2: "Two."}}
    namespace = {}
    exec(work.modules[PROBABILITIES].cells[0].text, namespace)
    assert namespace["normalize"]({"a": 2}) == {"a": 1}


def test_the_title_can_go(tmp_path):
    work = read(tmp_path, {FILE: CODE + FILLED.replace(TITLE, "")})
    assert work.answers == {PROBABILITIES: {1: "One.", 2: "Two."}}
    assert code_in(work) == code_in(read(tmp_path, {FILE: CODE}))


def test_a_notebook_is_answered_in_or_under_the_text_cell(tmp_path):
    *cells, first, second = lesson_cells(STUB, [])
    copies = [first, ("markdown", first[1] + "Draft."), ("code", first[1] + "It's so.")]
    below = [("markdown", "Under it."), ("markdown", "More."), "x = 1", ("markdown", "A note.")]
    work = read(tmp_path, {f"{PROBABILITIES}.ipynb": notebook(*cells, *copies, second, *below)})
    assert work.answers == {PROBABILITIES: {1: "Draft.\n\nIt's so.", 2: "Under it.\n\nMore."}}
    assert "It's so." not in code_in(work)


def test_copies_differ_by_their_answers_unless_one_is_blank(tmp_path):
    copy = f"{PROBABILITIES} (1).py"
    work = read(tmp_path, {FILE: CODE + BLANK, copy: CODE + FILLED})
    assert (work.unusable, work.answers[PROBABILITIES][1]) == ({}, "One.")
    work = read(tmp_path, {FILE: CODE + FILLED.replace("One.", "Another.")})
    assert "different answers" in work.unusable[PROBABILITIES].reason


def test_answers_alone_are_work_that_an_update_leaves(tmp_path):
    Upkeep(tmp_path, ASKING).create(ids=[PROBABILITIES])
    text = STUB.replace(BLANK, FILLED)
    write(tmp_path, {f"exercises/{FILE}": text})
    list(Upkeep(tmp_path, open_kit(None, "[questions]\n2 = 6")).update())
    assert (tmp_path / "exercises" / FILE).read_text(encoding="utf-8") == text
    shutil.rmtree(tmp_path / ".grade")
    assert not list(Upkeep(tmp_path, ASKING).update())


def test_a_model_answer_is_neither_recorded_nor_shown(tmp_path):
    kit = open_kit(None, "[questions]\n2.1 = 5")
    record(kit, [PROBABILITIES], tmp_path, {})
    recording = pickle.loads((tmp_path / "recorded" / f"{PROBABILITIES}.pickle").read_bytes())
    assert recording.lesson.answers == ["", KIT.lesson(PROBABILITIES).answers[1]]
    for copy in (kit, open_kit(tmp_path)):
        shown = " ".join(line.text for line in questions_answered(copy, PROBABILITIES))
        assert '"table" has it' in shown
        assert "different rows" not in shown


def test_pack_takes_every_answer_and_names_the_unanswered(tmp_path):
    answers = as_notebook(PROBABILITIES, STUB).replace(f"{FIRST}**", f"{FIRST}** Mine.")
    files = {f"exercises/{FILE}": CODE, f"exercises/{PROBABILITIES}.ipynb": answers}
    write(tmp_path, files | {"course.toml": "lessons = [2]\n" + ASKING.settings})
    said = " ".join(grade("pack", "--settings", "course.toml", cwd=tmp_path).stdout.split())
    assert f"10 more points. Still unanswered: question 2 of {PROBABILITIES}." in said
    assert "30/30" in said
    assert set(zipfile.ZipFile(tmp_path / "submission.zip").namelist()) == set(files)
