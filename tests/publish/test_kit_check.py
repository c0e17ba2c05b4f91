"""`grade kit check` finds each way in which a kit can be unsound."""

import shutil

import pytest
from support import PROBABILITIES, ROOT, checked, grade, refused, write

SOLUTION, CHECKS = f"solutions/{PROBABILITIES}.py", f"tests/lessons/{PROBABILITIES}.py"
STUB = f"exercises/{PROBABILITIES}.py"


@pytest.fixture
def kit(tmp_path):
    for name in (SOLUTION, CHECKS, "tests/lessons/common.py", "corpora/cat_and_dog.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    grade("kit", "stubs", "--kit", tmp_path)
    return tmp_path


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_a_sound_kit_passes(kit):
    assert ": sound" in grade("kit", "check", "--kit", kit, "--seeds", 3).stdout


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (SOLUTION, "max(sorted(row),", "max(row,", "solution of most_likely does not pass"),
        (SOLUTION, "    0.75\n", "    0.7\n", "example in the docstring"),
        (SOLUTION, "def most_likely", "def extra():\n    pass\ndef most_likely", "has no checks"),
        (CHECKS, "    answers=", "    prepares_for='3',\n    answers=", "prepares for 3"),
        (STUB, "row: Row", "counts: Row", "does not match the solution"),
        (CHECKS, "max(row, key=row.get)", "max(sorted(row), key=row.get)", "gets full marks"),
        (
            CHECKS,
            "    return max(row, key=row.get)",
            "    return '' if min(row) + max(row) == 'kt' else max(row, key=row.get)",
            "loses more under seed",
        ),
    ],
)
def test_a_fault_is_named(kit, file, old, new, words):
    edit(kit / file, old, new)
    assert words in " ".join(grade("kit", "check", "--kit", kit, code=1).stdout.split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "added", "words"),
    [
        (CHECKS, "del lesson", "needs a line"),
        (CHECKS, "normalize.hints = 'Divide.'", "list of hints"),
        (CHECKS, "normalize.tolerance = 1e-9", "needs a tolerance"),
        (CHECKS, "lesson.provided = ['normalize']", "its stub is solved"),
        (CHECKS, "import random\nnormalize.fresh = lambda *_: Case({'a': random.random()})", "rng"),
        (SOLUTION, "def broken(:", "line"),
        (SOLUTION, "_HALF = 0.5\nQUARTER = _HALF / 2", "stub uses _HALF"),
        ("solutions/util.py", "", "each file in solutions/ is a lesson"),
        (f"demos/{PROBABILITIES}.py", "", "cannot be loaded"),
    ],
)
def test_an_authors_slip_is_named(kit, file, added, words):
    write(kit, {file: (ROOT / file).read_text("utf-8") + added if added else ""})
    assert words in " ".join(grade("kit", "check", "--kit", kit, code=1).stdout.split())


def test_a_stray_copy_of_a_solution_stops_a_handout(kit):
    shutil.copy(kit / SOLUTION, kit / "corpora/old.bak")
    assert "old.bak holds the solution" in refused("handout", kit / "handout", "--kit", kit)
    assert not (kit / "handout").exists()


def test_making_stubs_never_overwrites_work(kit):
    edit(kit / STUB, "raise NotImplementedError", "return 'mine'")
    assert "someone's work" in refused("kit", "stubs", "--kit", kit)
    assert "mine" in (kit / STUB).read_text(encoding="utf-8")


def test_a_missing_data_file_is_the_graders_fault(kit):
    (kit / "corpora/cat_and_dog.txt").unlink()
    learner = checked(kit / "solutions", "--kit", kit, code=3)
    assert (learner["status"], learner["score"]) == ("needs_review", None)
    for exercise in learner["lessons"][0]["exercises"]:
        assert exercise["status"] == "ungraded"
        assert "cat_and_dog.txt" in exercise["message"]


def test_a_new_kit_is_sound_and_can_grow(tmp_path):
    grade("kit", "new", tmp_path / "kit")
    grade("kit", "new", tmp_path / "kit", "--lesson", "sorting")
    assert "has a lesson on sorting" in refused(
        "kit", "new", tmp_path / "kit", "--lesson", "sorting"
    )
    assert grade("kit", "check", "--kit", tmp_path / "kit").stdout.count(": sound") == 2
    grade("--kit", tmp_path / "kit", "handout", tmp_path / "handout")
    assert "20/20" in grade("--kit", tmp_path / "kit", "check", tmp_path / "kit/solutions").stdout
