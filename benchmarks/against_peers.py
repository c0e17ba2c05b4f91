"""The same lessons and cases in lmkata and in four other graders, back to back."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from peers import Gradescope, Nbgrader, Otter, Peer, Pytest
from timing import ENVIRONMENT, GRADE, row, run, seconds, side_by_side
from workload import COUNTED, EXERCISES, KIT, OPTIONS, SEED, has_a_bug, packed_cases, write_class

from grader.course.pool import usable_cores
from grader.intake.attempts import attempt_at
from grader.runners.base import Allowance, Limits
from grader.runners.processes import start_runner
from grader.runtime.messages import Start
from grader.writing import replace_file

SIZE = 200
START_A_WORKER = "from grader.runners.processes import *; start_runner(Limits()).unconfined()"


def measure(cache: Path, work: Path) -> None:
    peers = [kind(cache, work) for kind in (Gradescope, Pytest, Otter, Nbgrader)]
    fastest, pytest, *_ = peers
    folder = write_class(work / "class", SIZE)
    command = GRADE, "class", folder, "--out", work / "out", "--seed", SEED, *OPTIONS
    ours = seconds(partial(run, *command))
    learners = json.loads((work / "out/results.json").read_bytes())["learners"]
    _agree("lmkata", {one["id"] for one in learners if one["score"] == one["max_score"]}, SIZE)
    taken = {x.name: seconds(partial(_grade_class, x)) / x.class_size for x in peers}
    for name, each in taken.items():
        row("Class, per submission", ours / SIZE, each, name)
    floor = _workers_alone(folder) / SIZE
    row("Its floor: the workers alone", floor, taken[fastest.name], fastest.name)

    cold = side_by_side(
        {
            "ours": partial(run, GRADE, *OPTIONS, "--fail-under", 100, cwd=folder / "s0000"),
            "floor": partial(run, sys.executable, "-c", START_A_WORKER),
            **{x.name: partial(x.score, x.learners[0], "public") for x in (pytest, fastest)},
        },
        rounds=15,
    )
    for name in (pytest.name, fastest.name):
        row("Cold self-check", cold["ours"], cold[name], name)
    row("Its floor: starting a worker", cold["floor"], cold[fastest.name], fastest.name)
    watched = _watch(folder / "s0000")
    row("`grade watch`, save to verdict", watched, cold[fastest.name], fastest.name)


def _grade_class(peer: Peer) -> None:
    _agree(peer.name, peer.right_ones(usable_cores()), peer.class_size)


def _agree(grader: str, found: set[str], size: int) -> None:
    if others := found ^ {f"s{number:04}" for number in range(size) if not has_a_bug(number)}:
        raise SystemExit(f"{grader} disagrees on who is right: {sorted(others)}")


def _workers_alone(folder: Path) -> float:
    """Each submission is loaded and called in a confined worker. Nothing is compared or written."""
    cases = {exercise: packed_cases(KIT, exercise) for exercise in EXERCISES}
    works, jobs = [attempt_at(path).read(KIT) for path in folder.iterdir()], usable_cores()

    def call_a_share(job: int) -> None:
        with closing(start_runner(limits := Limits())) as runner:
            for work in works[job::jobs]:
                start = Start(work.modules, KIT.exercise_names)
                with closing(runner.worker(start, Allowance(limits.budget))) as worker:
                    for one, packed in cases.items():
                        worker.call(one.lesson, one.name, packed, Allowance(limits.seconds))

    with ThreadPoolExecutor(jobs) as pool:
        return seconds(lambda: [*pool.map(call_a_share, range(jobs))])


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
