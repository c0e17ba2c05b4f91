"""Keep a workspace's result up to date, checking only the lessons that a save can affect."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.grading import grade
from grader.intake.entries import Refused
from grader.intake.files import files_at
from grader.intake.handins import work_in
from grader.judge.cache import Cache
from grader.kit.base import Kit
from grader.result import LearnerResult, learner_result
from grader.runners.launch import Runner


class Watcher:
    """It looks at the files' times, which works on every file system and with every editor."""

    def __init__(self, kit: Kit, runner: Runner, workspace: Path, ids: list[str]) -> None:
        self._kit, self._runner = kit, runner
        self._workspace = workspace
        self._ids = ids
        self._stamps: object = None
        self._cache = Cache(kit)

    def changed(self) -> bool:
        before = self._stamps
        try:
            self._stamps = [(f.path, f.stamp()) for f in files_at(self._workspace, zips=False)]
        except Refused as refusal:
            self._stamps = str(refusal)
        return self._stamps != before

    def result(self) -> LearnerResult:
        submission = work_in(self._workspace).read(self._kit)
        keys = self._cache.keys(submission, self._ids)
        known = {id: lesson for id, key in keys.items() if (lesson := self._cache.get(key))}
        if stale := [id for id in self._ids if id not in known]:
            graded = grade(submission, self._kit, self._runner, stale).lessons
            self._cache.put(keys, graded)
            known |= {lesson.id: lesson for lesson in graded}
        lessons = [known[id] for id in self._ids]
        return learner_result(submission.id, lessons, submission.notes, handed_in=True)


ReadKey = Callable[[float], str]
"""Waits up to this many seconds for a key, and returns "" if there was none."""


@contextmanager
def keyboard() -> Iterator[ReadKey]:
    if not sys.stdin.isatty():
        yield _no_key
    elif sys.platform == "win32":
        import msvcrt

        yield lambda seconds: msvcrt.getwch() if msvcrt.kbhit() else _no_key(seconds)
    else:
        import select
        import termios
        import tty

        def read(seconds: float) -> str:
            if not select.select([sys.stdin], [], [], seconds)[0]:
                return ""
            return os.read(sys.stdin.fileno(), 1).decode(errors="replace") or "q"

        settings = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin)
        try:
            yield read
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, settings)


def _no_key(seconds: float) -> str:
    time.sleep(seconds)
    return ""
