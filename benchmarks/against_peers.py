"""The same 60 checks in lmkata and in four other graders, back to back."""

import contextlib
import io
import json
import subprocess
from functools import partial
from pathlib import Path
from statistics import median

from peers import Gradescope, Nbgrader, Otter, Pytest
from timing import ENVIRONMENT, GRADE, row, run, seconds, side_by_side
from workload import KIT, RIGHT, right_ones, write_class

from grader.course.pool import usable_cores
from grader.learner.notebooks import check
from grader.writing import replace_file

SIZE = 200


def measure(cache: Path, work: Path) -> None:
    peers = [kind(cache, work) for kind in (Gradescope, Pytest, Otter, Nbgrader)]
    fastest, pytest, otter, _ = peers
    folder, jobs = write_class(work / "class", SIZE), usable_cores()
    ours = seconds(partial(run, GRADE, "class", folder, "--out", work / "out", "--kit", KIT.root))
    learners = json.loads((work / "out/results.json").read_bytes())["learners"]
    _agree("lmkata", {one["id"] for one in learners if one["score"] == 60}, SIZE)
    for peer in peers:
        taken = seconds(lambda peer=peer: _agree(peer.name, peer.right_ones(jobs), peer.class_size))  # type: ignore[misc]
        row("Class, per submission", ours / SIZE, taken / peer.class_size, peer.name)

    cold = side_by_side(
        {
            "ours": partial(
                run, GRADE, "--kit", KIT.root, "--fail-under", 100, cwd=folder / "s0000"
            ),
            "importing numpy": partial(run, fastest.python, "-c", "import numpy"),
            **{peer.name: partial(peer.score, peer.learners[0]) for peer in (pytest, fastest)},
        },
        rounds=15,
    )
    for name in (pytest.name, fastest.name, "importing numpy"):
        row("Cold self-check", cold["ours"], cold[name], name)
    row(
        "`grade watch`, save to verdict", _watch(folder / "s0000"), cold[fastest.name], fastest.name
    )
    assert isinstance(otter, Otter)
    row("`check(f)`, all eight, warm", _warm_check(), otter.warm_check(), otter.name)


def _agree(grader: str, found: set[str], size: int) -> None:
    if found != right_ones(size):
        raise SystemExit(f"{grader} disagrees on who is right: {found ^ right_ones(size)}")


def _watch(workspace: Path) -> float:
    command = [GRADE, "watch", "--kit", KIT.root]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=workspace, env=ENVIRONMENT, **pipes) as watch:  # type: ignore[call-overload]

        def save(number: int) -> None:
            replace_file(workspace / "lm.py", f"{RIGHT}\nEDIT = {number}\n")
            next(line for line in watch.stdout if b"Watching" in line)

        next(line for line in watch.stdout if b"Watching" in line)
        times = [seconds(partial(save, number)) for number in range(21)]
        watch.terminate()
    return median(times)


def _warm_check() -> float:
    functions = [
        KIT.reference(exercise.lesson, exercise.name) for exercise in KIT.lesson("lm").exercises
    ]

    def check_all() -> None:
        assert all(check(function, kit=KIT.root).passed for function in functions)

    with contextlib.redirect_stdout(io.StringIO()):
        return side_by_side({"ours": check_all}, rounds=21)["ours"]
