"""One handout over a term: more lessons, corrections, and learners who only run `git pull`."""

import json
import shutil
import tomllib
from itertools import count
from pathlib import Path

import pytest
from support import (
    COUNTING,
    KIT,
    PROBABILITIES,
    ROOT,
    checked,
    contents,
    grade,
    linux_only,
    refused,
    solved,
    write,
)

from grader.errors import BadInput
from grader.kit.live import LiveKit
from grader.kit.locate import open_kit
from grader.kit.recorded import RecordedKit
from grader.learner.workspace import Upkeep
from grader.publish.handout import make_handout
from grader.publish.needs import demo_needs
from grader.publish.scaffold import new_lesson

COMMIT = "git add -A; git -c user.name=A -c user.email=a@example.org commit -qm Work"
PULL = "git -c user.name=A -c user.email=a@example.org pull -q --no-rebase"
FIRST, SECOND = "ex01_first", "ex02_second"


@pytest.fixture
def kit(tmp_path):
    """Two small lessons, each with a typo."""
    for topic in ("first", "second"):
        solution, _ = new_lesson(tmp_path / "kit", topic)
        solution.write_text(solution.read_text().replace('"""', '"""Teh ', 1))
    return tmp_path / "kit"


def correct(kit):
    for path in kit.glob("solutions/*.py"):
        path.write_text(path.read_text().replace("Teh ", "The "))


def make(kit, folder, *lessons, settings="", notebooks=False):
    return make_handout(open_kit(kit, settings), [*lessons], notebooks, folder)


@pytest.mark.slow
@linux_only
def test_git_pull_is_all_that_a_learner_needs(tmp_path, kit, shell):
    ours, theirs = tmp_path / "handout", tmp_path / "their clöne"
    make(kit, ours, "1")
    shell(f"git init -q; {COMMIT}; git clone -q . '{theirs}'", ours)
    shell("python3 -m venv --without-pip env", tmp_path)
    install = f"python3 -m pip --python '{tmp_path}/env' install -q ."
    shell(install, theirs)
    run = "../env/bin/grade"
    work = (kit / f"solutions/{FIRST}.py").read_text().replace("Teh ", "Teh (a note) ")
    write(theirs, {f"exercises/{FIRST}.py": work, "README.md": "Learner A"})
    assert "Hand in" in shell(f"{run} pack; {COMMIT}", theirs)

    make(kit, ours, "2")
    shell(COMMIT, ours)
    said = shell(f"{PULL}; {run} pack", theirs)
    assert f"no code for {SECOND}" in said and "Hand in" not in said
    [learner] = json.loads(shell(f"{run} -l 1 --json", theirs))["learners"]
    assert learner["score"] == learner["max_score"] > 0

    correct(kit)
    assert make(kit, ours).counted == [SECOND]
    shell(COMMIT, ours)
    assert f"Replaced exercises/{SECOND}.py" in shell(f"{PULL}; {run}", theirs)
    cell = "from grader import check; check(lambda numbers: [], 'running_totals')"
    assert '+"""The ' in shell(f'../../env/bin/python -c "{cell}"', theirs / "exercises")
    for command in ("-l 1", "-l 1", "update"):
        assert '+"""The ' in shell(f"{run} {command}", theirs)
    assert "spec changed" not in shell(f"{run} -l 1; {run} update", theirs)
    assert (theirs / f"exercises/{FIRST}.py").read_text() == work
    assert (theirs / f"exercises/{SECOND}.py").read_text() == LiveKit(kit).stub(SECOND)

    shutil.copytree(theirs, tmp_path / "copy")
    assert "pip install ." in shell(f"{run} pack", tmp_path / "copy", code=2)
    moved = theirs.rename(tmp_path / "moved")
    assert "no longer in" in shell(run, moved, code=1)
    shell(install, moved)
    assert SECOND in shell(run, moved)


def test_an_instructors_grade_takes_nothing_from_a_clone(tmp_path):
    make(None, tmp_path, "1")
    planted = ["grader/__init__.py", f"grader/builtin/recorded/{COUNTING}.pickle"]
    write(tmp_path, dict.fromkeys(planted, "raise SystemExit(9)"))
    write(tmp_path, solved(COUNTING, folder="exercises/") | {f".grade/stubs/{COUNTING}.txt": ""})
    before = contents(tmp_path)
    assert checked("-l", 1, "--seed", 1, cwd=tmp_path)["score"] == 30
    grade(cwd=tmp_path)
    for command in (["update"], ["reset", 1], ["pack"]):
        assert "is a handout" in refused(*command, cwd=tmp_path)
    assert contents(tmp_path) == before


def test_the_same_handout_again_writes_nothing(tmp_path):
    def times():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*") if path.is_file()}

    grade("handout", tmp_path, "-l", 3, env={"PYTHONHASHSEED": "1"})
    before = times()
    grade("handout", tmp_path, env={"PYTHONHASHSEED": "2"})
    assert times() == before


def test_an_update_keeps_earlier_points_and_the_instructors_files(tmp_path, kit):
    folder = tmp_path / "handout"
    make(kit, folder, settings="lessons = [1]\n[points]\ndefault = 7", notebooks=True)
    project = (folder / "pyproject.toml").read_text().replace('"msgspec', '"jupyterlab", "msgspec')
    own = {"README.md": "Ours", "grader/ours.py": "", f"exercises/{FIRST}.ipynb": "{}"}
    write(folder, own | {"pyproject.toml": project + "# ours\n"})
    shutil.rmtree(folder / ".github")
    before = contents(folder)
    assert not make(kit, folder, "2").reinstall
    after = contents(folder)
    assert {Path(name).name for name in before if before[name] != after[name]} <= {
        *("course.json", "handout.json", "README.md", "pyproject.toml")
    }
    assert after["README.md"] == b"Ours" and not (folder / ".github").exists()
    assert b"jupyterlab" in after["pyproject.toml"] and b"# ours" in after["pyproject.toml"]
    assert f"exercises/{SECOND}.ipynb" in after
    recorded = RecordedKit(folder / "grader/builtin")
    assert [recorded.lesson(id).exercises[0].points for id in recorded.ids] == [7, 10]


def test_a_later_assignment_does_not_publish_earlier_model_answers(tmp_path):
    make(None, tmp_path, settings="lessons = [1]\n[questions]\n1 = 2")
    make(None, tmp_path, settings="lessons = [2]")
    recorded = RecordedKit(tmp_path / "grader/builtin")
    assert not any(recorded.lesson(COUNTING).answers)
    assert all(recorded.lesson(PROBABILITIES).answers)
    assert recorded.stub(COUNTING) == (tmp_path / f"exercises/{COUNTING}.py").read_text("utf-8")


def test_a_lesson_that_is_given_later_replaces_only_a_stub(tmp_path, kit):
    folder = tmp_path / "handout"
    second = kit / f"solutions/{SECOND}.py"  # or the first would give it away
    second.write_text(second.read_text().replace("    return ", "    return [] + "))
    make(kit, folder, "1")
    make(kit, folder, settings="lessons = [2]\ngiven = [1]")
    worked = write(shutil.copytree(folder, tmp_path / "b"), {f"exercises/{FIRST}.py": "x = 1\n"})
    for home, text in [(folder, LiveKit(kit).solution(FIRST)), (worked, "x = 1\n")]:
        assert Upkeep(home, RecordedKit(home / "grader/builtin")).follow([SECOND])
        assert (home / f"exercises/{FIRST}.py").read_text() == text
    with pytest.raises(BadInput, match="given it out solved"):
        make(kit, folder, "1")
    with pytest.raises(BadInput, match="same --kit"):
        make(None, folder, "1")


def test_a_run_that_is_interrupted_again_and_again_ends_the_same(tmp_path, kit, monkeypatch):
    folder, replace = tmp_path / "handout", Path.replace

    def failing(path, target):
        if folder in path.parents and next(writes) in stops:
            raise KeyboardInterrupt
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", failing)
    for lesson, stops in [("1", (0, 3, 40)), ("2", (1, 3, 5))]:
        writes = count()
        for _ in stops:
            with pytest.raises(KeyboardInterrupt):
                make(kit, folder, lesson)
        make(kit, folder, lesson)
        make(kit, tmp_path / "whole", lesson)
        assert contents(folder) == contents(tmp_path / "whole")


def test_a_handout_in_the_first_releases_layout_is_updated(tmp_path):
    project = """[project]\nname = "lmkata"\ndependencies = ["pytest>=8"]
[tool.hatch.build.targets.wheel]\npackages = ["grader"]"""
    gone = ["grader/worker/main.py", "grader/builtin/corpora/gpt2_logits.npz"]
    kept = ["README.md", f"exercises/{COUNTING}.py", "grader/notes.md"]
    old = dict.fromkeys([*gone, *kept, f"grader/builtin/recorded/{COUNTING}.pickle"], "old")
    assert make(None, write(tmp_path, old | {"pyproject.toml": project}), "2").reinstall
    now = contents(tmp_path)
    assert not now.keys() & gone and {now[name] for name in kept} == {b"old"}
    assert RecordedKit(tmp_path / "grader/builtin").stub(COUNTING) == KIT.stub(COUNTING)
    assert b"build_hook" in now["pyproject.toml"] and b"pytest" not in now["pyproject.toml"]


def test_a_handout_holds_only_what_its_lessons_need(tmp_path):
    make(None, tmp_path, "1")
    names = {Path(name).name for name in contents(tmp_path)}
    assert not names & {"gpt2_logits.npz", "stories.txt", "models.py", f"{PROBABILITIES}.py"}
    assert not (tmp_path / "grader/course").exists() and not (tmp_path / "grader/publish").exists()
    needed = tomllib.loads((tmp_path / "pyproject.toml").read_text())["project"]["dependencies"]
    assert not [line for line in needed if line.startswith(("pytest", "pyyaml", "jinja2"))]
    write(tmp_path / "exercises", solved(COUNTING))
    inside = {"cwd": tmp_path, "env": {"PYTHONPATH": str(tmp_path)}}
    for command in (
        ["demo", 1],
        ["hint"],
        ["debug", "vocabulary", "--trace"],
        ["pack"],
        ["init", "w", "--notebooks"],
    ):
        grade(*command, **inside)
    assert "not in this copy" in refused("class", "--out", "marks", **inside)


@pytest.mark.parametrize(
    ("lesson", "file"),
    [("7", "stories_held_out.txt"), ("13", "gpt2_tokens.json"), ("17", "model_files.py")],
)
def test_a_demo_gets_the_files_that_it_reaches(lesson, file):
    assert file in [path.name for path in demo_needs(ROOT, KIT.select([lesson]))]


def test_a_handout_from_another_kit_takes_the_built_in_lessons_only_when_asked(tmp_path):
    for folder in ("solutions", "tests/lessons", "corpora"):
        shutil.copytree(ROOT / folder, tmp_path / "ours" / folder)
    spec = tmp_path / f"ours/solutions/{COUNTING}.py"
    spec.write_text(spec.read_text("utf-8").replace('"""', '"""Corrected. ', 1), "utf-8")
    make(tmp_path / "ours", tmp_path / "h", "1")
    before = contents(tmp_path / "h")
    assert not any(str(tmp_path).encode() in content for content in before.values())
    assert "--kit built-in" in refused("handout", "h", cwd=tmp_path)
    assert contents(tmp_path / "h") == before
    assert "the built-in kit" in grade("handout", "h", "--kit", "built-in", cwd=tmp_path).stdout
    assert "Corrected." not in open_kit(tmp_path / "h/grader/builtin").stub(COUNTING)
    assert make(None, tmp_path / "h").counted == [COUNTING]
