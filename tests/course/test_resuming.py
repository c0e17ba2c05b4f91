"""A class run loses nothing, and does nothing twice."""

import os
import random
import signal
import subprocess
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest
from misbehaving import MISBEHAVIOURS
from support import (
    COUNTING,
    GRADE,
    GREEDY,
    KIT,
    PROBABILITIES,
    grade,
    linux_only,
    refused,
    results_in,
    solved,
    write,
)

from grader.course.assignment import locked

THREE = ("-l", 1, "-l", 2, "-l", 3, "--seed", 7)


def make_class(folder, size):
    for number in range(size):
        files = solved(COUNTING, PROBABILITIES, GREEDY).items()
        write(folder / f"s{number:03}", {name: f"{text}# {number}" for name, text in files})
    return folder


@pytest.fixture
def run(tmp_path):
    work = make_class(tmp_path / "class", 3)
    return lambda *flags: grade("class", work, "--out", tmp_path / "out", *flags).stdout


def test_a_rerun_grades_only_what_changed(run, tmp_path):
    assert "had not changed" not in run(*THREE)
    assert "Graded 0 of 3" in run(*THREE)
    write(tmp_path / "class/s001", {f"{PROBABILITIES}.py": KIT.solution(PROBABILITIES)})
    assert "Graded 1 of 3" in run(*THREE)
    scores = [lesson["score"] for lesson in results_in(tmp_path / "out")["s001"]["lessons"]]
    assert scores == [30, 30, 20]


@pytest.mark.parametrize("change", [("--seed", 8), ("--time-limit", 4), ("--no-sandbox",)])
def test_other_terms_mean_a_regrade(run, change):
    run(*THREE)
    assert "had not changed" not in run(*THREE, *change)


def test_what_was_ungraded_is_tried_again(run, tmp_path):
    write(tmp_path / "class/s001", {f"{PROBABILITIES}.py": b"\0"})
    assert "needs_review" in run(*THREE)
    assert "Graded 1 of 3" in run(*THREE)


@pytest.mark.parametrize("store_is_lost", [False, True])
def test_grading_one_lesson_keeps_the_others(run, tmp_path, store_is_lost):
    run("-l", 1)
    if store_is_lost:
        (tmp_path / "out/store.sqlite").unlink()
    (tmp_path / "class/s001" / f"{COUNTING}.py").unlink()
    run("-l", 2)
    assert {learner["score"] for learner in results_in(tmp_path / "out").values()} == {60}


def test_two_runs_do_not_share_a_folder(run, tmp_path):
    run(*THREE)
    with locked(tmp_path / "out"):
        assert "Another run" in refused("class", tmp_path / "class", "--out", tmp_path / "out")


def interrupt(command, how, delay):
    """Stop a run a while after its workers have started. Return those that outlive it."""
    # A background job inherits a deafness to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, start_new_session=True, stderr=subprocess.PIPE, preexec_fn=listen
    ) as process:
        started, end = set(), float("inf")
        while process.poll() is None and time.monotonic() < end:
            with suppress(psutil.Error):
                children = psutil.Process(process.pid).children(recursive=True)
                started.update(children)
                end = min(end, time.monotonic() + delay) if len(children) > 3 else end
            time.sleep(0.005)
        assert process.poll() is None
        (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
        assert b"Traceback" not in process.stderr.read()
    deadline = time.monotonic() + 20
    while (alive := [*filter(is_running, started)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    return alive


def is_running(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.slow
@linux_only
def test_a_killed_run_carries_on_and_leaves_no_worker(tmp_path):
    work = make_class(tmp_path / "class", 40)
    write(work, {f"z-loops/{PROBABILITIES}.py": MISBEHAVIOURS["loop"].text})
    command = ("class", work, *THREE, "--jobs", 2, "--time-limit", 3, "--out")
    rng = random.Random(0)
    for how in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        stopped = [*GRADE, *map(str, command), tmp_path / "resumed"]
        assert interrupt(stopped, how, rng.uniform(0.5, 1)) == []
    assert "had not changed" in grade(*command, tmp_path / "resumed").stdout
    grade(*command, tmp_path / "straight")
    assert results_in(tmp_path / "resumed") == results_in(tmp_path / "straight")
