"""The handout, the autograders and the CI examples, each run as it would be where it goes."""

import ast
import json
import pickle
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
import zlib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from support import (
    COUNTING,
    GREEDY,
    KIT,
    PROBABILITIES,
    ROOT,
    TIE,
    grade,
    linux_only,
    program,
    refused,
    results_in,
    solved,
    write,
)

from grader.intake.attempts import attempt_at
from grader.kit.recorded import RecordedKit, record
from grader.publish.bundles import copy_engine, template
from grader.runtime.source import Outline

pytestmark = linux_only
PLANTED = dict.fromkeys(["pip.py", "venv.py", "grader/__init__.py"], "raise SystemExit(9)")


def scripts(steps):
    return [step["run"] for step in steps if "run" in step]


def test_a_handout_works_from_its_own_workflow_and_holds_no_reference(tmp_path, shell):
    folder = tmp_path / "handout"
    grade("handout", folder, "-l", 3)
    assert sorted(path.stem for path in (folder / "exercises").iterdir()) == [PROBABILITIES, GREEDY]
    write(folder / "exercises", solved(PROBABILITIES, GREEDY))
    workflow = folder / ".github/workflows/check.yml"
    [script] = scripts(yaml.safe_load(workflow.read_text())["jobs"]["check"]["steps"])
    assert script.removesuffix(" --all") in (folder / "README.md").read_text()
    said = " ".join(shell(script, folder, GITHUB_STEP_SUMMARY=str(tmp_path / "summary")).split())
    assert "Only the public checks" in said
    write(folder / "exercises", {f"{PROBABILITIES}.py": TIE})
    assert "stands first in the dict" in " ".join(shell(".venv/bin/grade -l 2", folder).split())
    assert "Advisory score: 20/20" in (tmp_path / "summary").read_text()
    assert "Hint 1" in shell(".venv/bin/grade hint -l 2", folder)
    assert "the " in shell(".venv/bin/grade demo 3", folder)
    assert "not in this copy" in shell(".venv/bin/grade compare normalize", folder)
    for args in ("--seed 1", "demo 3 --reference", "compare normalize --solution", "kit check"):
        assert "not in this copy" in shell(f".venv/bin/grade {args}", folder, code=2)
    shutil.rmtree(folder / "exercises")
    installed = [*folder.glob("grader/**/*"), *folder.glob(".venv/lib/*/*/grader/**/*")]
    everything = b"".join(path.read_bytes() for path in installed if path.is_file())
    assert b"max(sorted(row)" not in everything and b"key=row.get" not in everything
    assert not [path for path in installed if path.name in ("solutions", "lessons")]
    subprocess.run([program("actionlint"), workflow], check=True)


@pytest.mark.slow
def test_recorded_cases_pass_every_right_answer_and_hold_no_code(judge, tmp_path):
    blind = attempt_at(ROOT / "tests/answers/beginner").read(KIT)
    record(KIT, KIT.ids, tmp_path, {})
    judge.kit, judge.seed = RecordedKit(tmp_path), None
    for work in (blind, KIT.as_submission()):
        assert [e.name for e in judge.grade(work).exercises if e.status != "passed"] == []
    for id in KIT.ids:
        checks = pickle.loads((tmp_path / f"recorded/{id}.checks").read_bytes())
        kept = b"".join(map(zlib.decompress, checks.values()))
        bodies = Outline(KIT.as_submission().modules[id]).bodies
        for name in KIT.exercise_names[id]:
            assert bodies[name].strip().rpartition("\n")[2].encode() not in kept


def test_a_handout_never_overwrites(tmp_path):
    assert "nothing was written" in refused("handout", write(tmp_path, {"mine": ""}))


def test_gradescope(tmp_path, shell):
    write(tmp_path, {"course.toml": "lessons = [2]\n[points]\nnormalize = 5"})
    grade("export", "gradescope", "--settings", "course.toml", cwd=tmp_path)
    root = tmp_path / "autograder"
    archive = zipfile.ZipFile(tmp_path / "autograder.zip")
    archive.extractall(root / "source")
    assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    (root / "results").mkdir()
    shell("bash source/setup.sh; install source/run_autograder .", root)

    def results(files):
        shutil.rmtree(root / "submission", ignore_errors=True)
        write(root / "submission", files | PLANTED)
        shell("./run_autograder", root)
        return json.loads((root / "results/results.json").read_text())

    tests = results({f"{PROBABILITIES}.py": TIE})["tests"]
    assert [(test["score"], test["max_score"]) for test in tests] == [(5, 5), (10, 10), (8, 10)]
    assert "stands first" in tests[2]["output"] and tests[2]["output_format"] == "text"
    unreadable = results({f"{PROBABILITIES}.py": b"\0"})
    assert "UTF-16" in unreadable["output"] and "score" not in unreadable["tests"][0]
    assert "No lesson was found" in results({})["output"]


@pytest.mark.slow
def test_classroom50(tmp_path, shell):
    grade("export", "classroom50", "--out", tmp_path / "bundle", "-l", 2)
    published = [path for path in (tmp_path / "bundle").rglob("*") if path.is_file()]
    everything = b"".join(map(Path.read_bytes, published))
    assert b"max(sorted(row)" not in everything and b"key=row.get" not in everything
    assert "seed" not in (tmp_path / "bundle/autograder.py").read_text()
    assert 'requires-python = ">=3.14"' in (tmp_path / "bundle/lmkata/pyproject.toml").read_text()
    forged = {"result.json": '{"score": 30}', f"exercises/{PROBABILITIES}.py": TIE}
    clone = write(tmp_path / "clone", forged | PLANTED)
    given = {"CLASSROOM": "lm", "ASSIGNMENT": "hw", "SUBMISSION_TAG": "submit/1", "OWNER": "a"}
    shell("python3 ../bundle/autograder.py", clone, COMMIT_URL="c", RELEASE_URL="r", **given)
    result = json.loads((clone / "result.json").read_text())
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", result.pop("datetime"))
    assert [test["score"] for test in result.pop("tests")] == [10, 10, 8]
    assert result == {
        "schema": "classroom50/result/v1",
        "classroom": "lm",
        "assignment": "hw",
        "submission": "submit/1",
        "owner": "a",
        "commit": "c",
        "release": "r",
        "review": "c",
        "assignment_type": "individual",
        "score": 28,
        "max-score": 30,
    }


@pytest.mark.slow
def test_classroom50_is_told_why_work_was_not_graded(tmp_path):
    write(tmp_path, {f"{PROBABILITIES}.py": b"\0"} | solved(COUNTING))
    done = grade("check", tmp_path, "-l", 1, "-l", 2, "--format", "classroom50")
    result = json.loads(done.stdout)
    assert (result["score"], result["max-score"]) == (30, 60)
    assert result["tests"][-1]["score"] == 0 and "UTF-16" in result["tests"][-1]["test-name"]


@pytest.mark.slow
def test_classroom50_gets_a_result_even_if_the_grader_cannot_start(tmp_path):
    grade("export", "classroom50", "--out", tmp_path / "bundle", "-l", 2)
    clone = write(tmp_path / "clone", {"result.json/in-the-way": ""})
    script = tmp_path / "bundle/autograder.py"
    no_python = f"import runpy, sys; sys.executable = 'gone'; runpy.run_path({str(script)!r})"
    subprocess.run([sys.executable, "-c", no_python], cwd=clone, check=True)
    result = json.loads((clone / "result.json").read_text())
    assert (result["score"], result["max-score"]) == (0, 30)
    assert "gone" in result["tests"][0]["test-name"]
    assert "could not run" in (clone / "release-body.md").read_text()


@pytest.mark.slow
def test_classroom50_takes_no_seed(tmp_path):
    assert "publishes" in refused("export", "classroom50", "--seed", 1, cwd=tmp_path)


@pytest.fixture
def repository(tmp_path):
    (tmp_path / "lmkata").symlink_to(ROOT)
    shutil.copy(ROOT / "examples/course.toml", tmp_path)
    return write(tmp_path, solved(COUNTING, folder="submissions/a b/"))


@pytest.mark.slow
def test_the_action_grades_a_class(repository, shell):
    workflow = yaml.safe_load((ROOT / "examples/ci/github.yml").read_text())
    given = workflow["jobs"]["grade"]["steps"][1]["with"] | {"seed": "424242"}
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {
        name: given.get(name, one.get("default", "")) for name, one in action["inputs"].items()
    }
    runner = {"RUNNER_TEMP": str(repository / "temp"), "GITHUB_ACTION_PATH": str(ROOT)}
    for step in action["runs"]["steps"][1:]:
        env = {
            name: inputs[re.search(r"inputs\.(\w+)", v)[1]]
            for name, v in step.get("env", {}).items()
        }
        assert "424242" not in shell(step["run"], repository, **runner, **env)
    assert results_in(repository / "results")["a b"]["score"] == 40
    assert "Set the secret" in shell(step["run"], repository, 1, **runner, **env | {"SEED": ""})


def test_the_github_workflow_passes_actionlint(repository):
    write(
        repository, {".github/workflows/grade.yml": (ROOT / "examples/ci/github.yml").read_text()}
    )
    (repository / ".git").mkdir()
    subprocess.run([program("actionlint")], cwd=repository, check=True)


@pytest.mark.slow
def test_the_gitlab_job_grades_a_class(repository, shell):
    job = yaml.safe_load((ROOT / "examples/ci/gitlab.yml").read_text())["grade"]
    assert "40/70" in shell("\n".join(job["script"]), repository, GRADE_SEED="7")
    assert (repository / job["artifacts"]["reports"]["junit"]).is_file()


def test_flags_stay_text_in_each_script():
    flags = ["--lesson=a b", "$(x) `y`; 'z\"", "{{ 1 }} <flags>\\", "é😀\n"]
    words = shlex.split(template("gradescope_run", flags=flags), comments=True)
    assert words[words.index("gradescope") + 1 :][: len(flags)] == flags
    body = ast.parse(template("classroom50", flags=flags, points=1, variables={})).body
    assert ast.literal_eval(next(s.value for s in body if isinstance(s, ast.Assign))) == flags


def test_a_copy_of_the_engine_needs_what_the_project_needs(tmp_path):
    """It fails too if the project was not installed again after its dependencies changed."""
    copy_engine(tmp_path)
    ours, copy = (
        tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
        for folder in (ROOT, tmp_path)
    )
    assert {*map(Requirement, copy["dependencies"])} == {*map(Requirement, ours["dependencies"])}
    for field in ("name", "version", "requires-python", "scripts"):
        assert copy[field] == ours[field]
