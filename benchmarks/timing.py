"""Time commands, and print a row of results."""

import os
import subprocess
import sysconfig
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

GRADE = Path(sysconfig.get_path("scripts"), "grade")
ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


def run(*command: object, cwd: Path | None = None, check: bool = True) -> str:
    words = [str(word) for word in command]
    path = {"PATH": f"{Path(words[0]).parent}:{os.environ['PATH']}"}  # as if activated
    done = subprocess.run(words, cwd=cwd, env=ENVIRONMENT | path, capture_output=True, text=True)
    if check and done.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def side_by_side(jobs: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Median seconds, taken in turns so that a change in the machine's load touches all alike."""
    times = [[seconds(job) for job in jobs.values()] for _ in range(rounds + 1)][1:]
    return dict(zip(jobs, map(median, zip(*times))))


def seconds_and_megabytes(*command: object) -> tuple[float, float]:
    """The memory is the peak over all its processes, with shared pages counted once."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*map(str, command)], env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            tree = [process, *process.children(recursive=True)]
            peak = max(peak, sum(one.memory_full_info().pss for one in tree))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.2)
    return time.perf_counter() - start, peak / 2**20


def row(job: str, ours: float, other: float, against: str, unit: str = "ms") -> None:
    scale = 1000 if unit == "ms" else 1
    figures = f"{ours * scale:.1f} {unit} | {against}: {other * scale:.1f} {unit}"
    print(f"| {job} | {figures} | {ours / other:.3f} | {other / ours:.1f} |", flush=True)
