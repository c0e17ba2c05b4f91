"""Grade submissions side by side. Each process of the pool has a runner of its own."""

import hashlib
import multiprocessing
import os
import signal
import sys
import threading
import tomllib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grader.course.traits import add_traits
from grader.grading import grade
from grader.kit.base import Kit
from grader.kit.locate import code_digest, kit_files, open_kit
from grader.result import LessonResult
from grader.runners.base import Limits, Runner, require_confinement
from grader.runners.processes import start_runner
from grader.submission import Submission

APART = ("points", "lessons", "late")


class Terms(NamedTuple):
    """What every process of one run must share."""

    kit: Path
    settings: str
    seed: int
    limits: Limits
    sandbox: bool

    def parts(self) -> dict[str, object]:
        """All that a result depends on, apart from the submission. The late rule comes after."""
        settings = tomllib.loads(self.settings)
        kit = hashlib.sha256()
        for path in kit_files(self.kit):
            kit.update(path.name.encode() + path.read_bytes())
        return {
            "the seed": self.seed,
            "the points": settings.get("points"),
            "the settings": {k: v for k, v in settings.items() if k not in APART},
            "the limits": (self.limits, self.sandbox),
            "the kit": kit.digest(),
            "the grader": (sys.version_info[:2], np.__version__, code_digest()),
        }

    def fingerprint(self) -> bytes:
        return hashlib.sha256(repr(self.parts()).encode()).digest()


class Pool(NamedTuple):
    submit: Callable[[Submission, list[str]], Future[list[LessonResult]]]
    jobs: int


_started: dict[tuple[Terms, int], tuple[Kit, Runner]] = {}


def grade_one(terms: Terms, submission: Submission, ids: list[str]) -> list[LessonResult]:
    if (key := (terms, threading.get_ident())) not in _started:
        runner = start_runner(terms.limits, terms.sandbox)
        _started[key] = open_kit(terms.kit, terms.settings), runner
    kit, runner = _started[key]
    if terms.sandbox:
        require_confinement(runner)
    lessons = grade(submission, kit, runner, only=ids, seed=terms.seed, reveal=True).lessons
    add_traits(lessons, submission, kit)
    return lessons


def close_runners(kit: Path) -> None:
    """For a process that outlives the run."""
    for key in [key for key in list(_started) if key[0].kit == kit]:
        _started.pop(key)[1].close()


@contextmanager
def local_pool(terms: Terms, jobs: int) -> Iterator[Pool]:
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(jobs, context, initializer=_follow_parent)
    try:
        yield Pool(lambda work, ids: pool.submit(grade_one, terms, work, ids), jobs)
    except BaseException:
        for child in multiprocessing.active_children():  # do not wait for what they are grading
            child.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 61)  # the most that a pool may have on Windows


def _follow_parent() -> None:
    """End when the run ends, even by kill -9. A runner's workers end with it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
