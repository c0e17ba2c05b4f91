"""Grade submissions side by side. Each process of the pool is a judge with its own template."""

from __future__ import annotations

import hashlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grader.judge.judge import Judge
from grader.kit.locate import KIT_FOLDERS, PACKAGE, open_kit
from grader.limits import Limits
from grader.result import LessonResult
from grader.submission import Submission
from grader.worker.launch import require_confinement, start_launcher


class Terms(NamedTuple):
    """What every judge of one run must share."""

    kit: Path
    seed: int
    limits: Limits
    sandbox: bool

    def fingerprint(self) -> bytes:
        """Sum up all that a result depends on, apart from the submission."""
        settings = self.seed, self.limits, self.sandbox, sys.version_info[:2], np.__version__
        digest = hashlib.sha256(repr(settings).encode())
        files = sorted(PACKAGE.rglob("*.py"))
        files += [path for folder in KIT_FOLDERS for path in sorted((self.kit / folder).rglob("*"))]
        for path in files:
            if path.is_file() and path.suffix != ".pyc":
                digest.update(path.name.encode() + path.read_bytes())
        return digest.digest()


def grade_one(terms: Terms, submission: Submission, ids: list[str]) -> list[LessonResult]:
    return _judge(terms).grade_lessons(submission, ids)


@cache
def _judge(terms: Terms) -> Judge:
    launcher = start_launcher(terms.limits.megabytes, terms.sandbox, warm=True)
    kit = open_kit(terms.kit)
    if terms.sandbox:
        require_confinement(launcher)
    return Judge(kit, launcher, terms.limits, terms.seed)


@contextmanager
def local_pool(jobs: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(jobs, context, initializer=_follow_parent)
    try:
        yield pool
    except BaseException:
        for judge in multiprocessing.active_children():  # do not wait for what they are grading
            judge.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 61)  # the most that a pool may have on Windows


def _follow_parent() -> None:
    """End when the run ends, even by kill -9. A judge's workers end with it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
