"""What the grader's tests share."""

import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import textwrap
import zipfile
from pathlib import Path

import pytest

from grader.kit.locate import open_kit
from grader.kit.notebook import lesson_cells
from grader.runtime.source import Cell, Source
from grader.submission import Submission

ROOT = Path(__file__).parents[1]
KIT = open_kit()
GRADE = [str(Path(sysconfig.get_path("scripts")) / "grade")]
if not any(Path(GRADE[0]).parent.glob("grade*")):
    GRADE = [sys.executable, "-P", "-m", "grader"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
COURSE = KIT.select(None)  # without the optional lesson
COUNTING, PROBABILITIES, GREEDY = COURSE[:3]


def program(name):
    """A program that CI must have, and that a test elsewhere may go without."""
    if not (path := shutil.which(name)) and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    assert path, f"{name} is not installed"
    return path


def grade(*args, cwd=None, env=None, code=0, kernel=None):
    """Run the real command, and check its exit code."""
    prefix = [sys.executable, ROOT / "tests/lesser_kernel.py", kernel] if kernel else []
    done = subprocess.run(
        [*prefix, *GRADE, *map(str, args)],
        cwd=cwd,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {}),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def refused(*args, **options):
    """Run a command that must turn its input down in one line, and return that line."""
    done = grade(*args, code=2, **options)
    assert done.stdout == ""
    [line] = done.stderr.splitlines()
    return line


def checked(*args, **options):
    [learner] = json.loads(grade("check", *args, "--json", **options).stdout)["learners"]
    return learner


def results_in(folder):
    record = json.loads((folder / "results.json").read_bytes())
    return {learner["id"]: learner for learner in record["learners"]}


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def solved(*ids, folder=""):
    return {f"{folder}{id}.py": KIT.solution(id) for id in ids or KIT.ids}


def with_code(id, code):
    """A lesson's solution with more code after it, whose definitions replace the solution's."""
    return f"{KIT.solution(id)}\n\n{textwrap.dedent(code)}"


# Lesson 2 with one small bug, which breaks a tie the wrong way and scores 28 of 30.
TIE = with_code(PROBABILITIES, "def most_likely(row):\n    return max(row, key=row.get)")


def submission(**texts):
    modules = {name: Source(f"{name}.py", (Cell(text),)) for name, text in texts.items()}
    return Submission(id="learner", modules=modules)


def by_name(learner):
    return {exercise.name: exercise for exercise in learner.exercises}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def notebook(*cells, **top):
    """A notebook with the least that Jupyter would open. A plain string is a code cell."""
    pairs = [("code", cell) if isinstance(cell, str) else cell for cell in cells]
    made = [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in pairs]
    return json.dumps({"cells": made, "nbformat": 4, "nbformat_minor": 0} | top, indent=1)


def as_notebook(id, text):
    return notebook(*lesson_cells(text, KIT.exercise_names[id]))


def shown_by(document, folder):
    from nbclient import NotebookClient

    NotebookClient(document, timeout=120, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in document.cells for output in cell.get("outputs", [])]
    assert all(output.output_type == "display_data" for output in outputs), outputs
    return [output.data["text/html"] for output in outputs]
