"""Every other command and form of input, on the built-in kit, small and large."""

import io
import json
import random
import shutil
import zipfile
from pathlib import Path

from timing import GRADE, run, seconds

from grader.kit.locate import builtin_root
from grader.writing import replace_file

SMALL_CLASS, CLASS = 100, 1000
BEGINNER = Path(__file__).parents[1] / "tests/answers/beginner"


def measure(cache: Path, work: Path) -> None:
    def timed(job: str, *args: object, cwd: Path = work) -> None:
        print(f"| {job} | {seconds(lambda: run(GRADE, *args, cwd=cwd)):.2f} s | | | |", flush=True)

    timed("`init`", "init", "new")
    timed("`init --notebooks`", "init", "notebooks", "--notebooks")
    shutil.copytree(builtin_root() / "solutions", work / "solved/exercises")
    for folder in ("new", "notebooks", "solved"):
        timed(f"`grade`, {folder}", cwd=work / folder)
    timed("`grade -l 10`, solved", "-l", 10, cwd=work / "solved")
    timed("`hint`", "hint", cwd=work / "new")
    timed("`compare`", "compare", "softmax", cwd=work / "solved")
    timed("`debug`", "debug", "softmax", cwd=work / "solved")
    timed("`update`", "update", cwd=work / "new")
    timed("`pack`", "pack", cwd=work / "solved")
    for number in (1, 15, 18, 19, 20):
        timed(f"`demo {number}`", "demo", number, cwd=work / "solved")
    timed("`site`", "site", "site")
    timed("`handout`, 3 lessons", "handout", "small", "-l", 1, "-l", 3)
    timed("`handout`, all", "handout", "large")
    timed("`export gradescope`", "export", "gradescope")

    notebook = json.loads((work / "notebooks/exercises/ex01_counting.ipynb").read_bytes())
    notebook["cells"][-1]["outputs"] = [{"text": ["x" * 99] * 500_000}]
    replace_file(work / "ex01_counting.ipynb", json.dumps(notebook, indent=1))
    timed("`check`, a 50 MB notebook", "check", "ex01_counting.ipynb")
    with zipfile.ZipFile(work / "solved/submission.zip", "a") as archive:
        for number in range(50_000):
            archive.writestr(f".venv/lib/{number % 500}/{number}.py", "")
    timed("`check`, a zip of 50,000 entries", "check", "solved/submission.zip", "-l", 1)

    _write_class(work)
    timed(f"`class`, {SMALL_CLASS} folders, all lessons", "class", "class", "--out", "all")
    timed(f"`quiz` for those {SMALL_CLASS}", "quiz", "all")

    _write_canvas_download(work)
    command = ("class", "canvas.zip", "--out", "out", "-l", 1)
    timed(f"`class`, {CLASS:,} zips from Canvas, lesson 1", *command)
    timed("the same again: intake, copying flag and all reports", *command)
    timed("`export canvas`", "export", "canvas", "out", "gradebook.csv")


def _write_class(work: Path) -> None:
    """One lesson in ten is a beginner's answer, which takes longer than the reference."""
    choose = random.Random(0).choices
    for number in range(SMALL_CLASS):
        for solution in sorted((work / "solved/exercises").glob("*.py")):
            [path] = choose([solution, BEGINNER / solution.name], weights=[9, 1])
            text = f"{path.read_text('utf-8')}\nLEARNER = {number}\n"
            replace_file(work / "class" / str(number) / path.name, text)


def _write_canvas_download(work: Path) -> None:
    with zipfile.ZipFile(work / "canvas.zip", "w") as download:
        for number in range(CLASS):
            with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                for path in (work / "solved/exercises").glob("*.py"):
                    archive.writestr(path.name, f"{path.read_text('utf-8')}# {number}\n")
            download.writestr(f"learner_{number + 100}_9000001_work.zip", packed.getvalue())
    rows = (f"Learner,{number + 100},A,\n" for number in range(CLASS))
    header = "Student,ID,Section,Work (1)\nPoints Possible,,,10\n"
    replace_file(work / "gradebook.csv", header + "".join(rows))
