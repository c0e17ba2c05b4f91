"""Grading on a real Dask scheduler, on loopback."""

import json
import subprocess
import sys
import time

import pytest
from support import GRADE, grade, linux_only, results_in, write


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and two workers."""
    file = tmp_path / "scheduler.json"
    dask = [sys.executable, "-m", "dask"]
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    shared += ["--scheduler-file", file]
    started = [subprocess.Popen([*dask, "scheduler", "--port", "0", *shared], cwd=tmp_path)]
    worker = [*dask, "worker", "--no-nanny", "--nthreads", "2", "--local-directory", tmp_path]
    started += [subprocess.Popen([*worker, *shared], cwd=tmp_path) for _ in range(2)]
    try:
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield json.loads(file.read_text())["address"], started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.mark.slow
@linux_only
def test_a_cluster_that_loses_a_worker_gives_the_local_results(tmp_path, cluster):
    address, workers = cluster
    grade("kit", "new", tmp_path / "kit")
    bodies = ["return [sum(x[: i + 1]) for i in range(len(x))]", "return x", f"open({__file__!r})"]
    for number in range(150):
        text = f"def running_totals(x):\n    {bodies[number % 3]}  # {number}\n"
        write(tmp_path, {f"class/s{number}/ex01_first_steps.py": text})
    command = ["class", "class", "--kit", "kit", "--seed", "7", "--out"]
    grade(*command, "local", cwd=tmp_path)
    with subprocess.Popen(
        [*GRADE, *command, "remote", "--scheduler", address], cwd=tmp_path
    ) as run:
        log = tmp_path / "remote/store.sqlite"
        while run.poll() is None and not (log.exists() and log.stat().st_size > 40_000):
            time.sleep(0.01)
        assert run.poll() is None
        workers[0].kill()
        assert run.wait(120) == 0
    remote = results_in(tmp_path / "remote")
    assert remote == results_in(tmp_path / "local")
    assert "PermissionError" in remote["s2"]["lessons"][0]["exercises"][0]["message"]
