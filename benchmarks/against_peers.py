"""The same lessons and cases in lmkata and in four other graders, back to back."""

import json
import subprocess
from functools import partial
from pathlib import Path
from statistics import median

from peers import Gradescope, Nbgrader, Otter, Peer, Pytest
from timing import ENVIRONMENT, GRADE, row, run, seconds, side_by_side
from workload import COUNTED, KIT, OPTIONS, SEED, has_a_bug, write_class

from grader.course.pool import usable_cores
from grader.writing import replace_file

SIZE = 200


def measure(cache: Path, work: Path) -> None:
    peers = [kind(cache, work) for kind in (Gradescope, Pytest, Otter, Nbgrader)]
    fastest, pytest, *_ = peers
    folder = write_class(work / "class", SIZE)
    command = GRADE, "class", folder, "--out", work / "out", "--seed", SEED, *OPTIONS
    ours = seconds(partial(run, *command))
    learners = json.loads((work / "out/results.json").read_bytes())["learners"]
    _agree("lmkata", {one["id"] for one in learners if one["score"] == one["max_score"]}, SIZE)
    for peer in peers:
        taken = seconds(partial(_grade_class, peer))
        row("Class, per submission", ours / SIZE, taken / peer.class_size, peer.name)

    cold = side_by_side(
        {
            "ours": partial(run, GRADE, *OPTIONS, "--fail-under", 100, cwd=folder / "s0000"),
            "importing numpy": partial(run, fastest.python, "-c", "import numpy"),
            **{x.name: partial(x.score, x.learners[0], "public") for x in (pytest, fastest)},
        },
        rounds=15,
    )
    for name in (pytest.name, fastest.name, "importing numpy"):
        row("Cold self-check", cold["ours"], cold[name], name)
    watched = _watch(folder / "s0000")
    row("`grade watch`, save to verdict", watched, cold[fastest.name], fastest.name)


def _grade_class(peer: Peer) -> None:
    _agree(peer.name, peer.right_ones(usable_cores()), peer.class_size)


def _agree(grader: str, found: set[str], size: int) -> None:
    if others := found ^ {f"s{number:04}" for number in range(size) if not has_a_bug(number)}:
        raise SystemExit(f"{grader} disagrees on who is right: {sorted(others)}")


def _watch(workspace: Path) -> float:
    """Each lesson is saved in turn."""
    command = [GRADE, "watch", *OPTIONS]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=workspace, env=ENVIRONMENT, **pipes) as watch:  # type: ignore[call-overload]

        def save(number: int) -> None:
            id = COUNTED[number % len(COUNTED)]
            replace_file(workspace / f"{id}.py", f"{KIT.solution(id)}\nEDIT = {number}\n")
            next(line for line in watch.stdout if b"Watching" in line)

        next(line for line in watch.stdout if b"Watching" in line)
        times = [seconds(partial(save, number)) for number in range(21)]
        watch.terminate()
    return median(times)
