"""Keep a workspace's result up to date, checking only the lessons that a save can affect."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.grading import grade
from grader.intake.attempts import work_in
from grader.intake.entries import Refused
from grader.intake.files import files_at
from grader.judge.cache import Cache
from grader.kit.base import Kit
from grader.learner.guidance import earlier_work, learner_report, next_exercise
from grader.learner.hints import next_hint
from grader.reports.terminal import Line, next_to_do
from grader.result import LearnerResult, learner_result
from grader.runners.base import Runner
from grader.submission import Submission

POLL = 0.015
SETTLE = 0.003  # a save may take several steps
SEARCH_SHARE = 0.02  # of a core, for searching the whole folder
CLEAR = "\x1b[H\x1b[2J"
ReadKey = Callable[[float], str]
"""Waits up to this many seconds for a key, and returns "" if there was none."""


def watch(
    kit: Kit, runner: Runner, workspace: Path, ids: list[str], show: Callable[[list[Line]], None]
) -> None:
    """Show the result after each save, and a hint when asked, until the learner quits."""
    saves, cache = Saves(workspace), Cache(kit)
    keys = "h: hint, q: quit" if sys.stdin.isatty() else "Ctrl-C stops it"
    exercise, key = None, ""
    with keyboard() as read_key, suppress(KeyboardInterrupt):
        while key != "q":
            if saves.happened():
                while not read_key(SETTLE) and saves.happened():
                    pass
                submission = work_in(workspace).read(kit)
                saves.in_use = [workspace / one.path for one in submission.modules.values()]
                learner = _regrade(submission, kit, runner, ids, cache)
                earlier = earlier_work(learner, submission, kit, runner)
                exercise, shown = (
                    next_exercise(kit, learner, earlier),
                    next_to_do(learner.exercises),
                )
                lines = [*learner_report(kit, learner, shown, compact=True, earlier=earlier)]
                print(CLEAR if sys.stdout.isatty() else "\n", end="")
                show([*lines, Line(), Line(f"Watching for saves. {keys}.", bold=True)])
            elif key == "h" and exercise:
                show([Line(), *next_hint(workspace, submission, kit, runner, exercise)])
            key = read_key(POLL).lower()


def _regrade(
    submission: Submission, kit: Kit, runner: Runner, ids: list[str], cache: Cache
) -> LearnerResult:
    keys = cache.keys(submission, ids)
    known = {id: lesson for id, key in keys.items() if (lesson := cache.get(key))}
    if stale := [id for id in ids if id not in known]:
        graded = grade(submission, kit, runner, stale).lessons
        cache.put(keys, graded)
        known |= {lesson.id: lesson for lesson in graded}
    lessons = [known[id] for id in ids]
    return learner_result(submission.id, lessons, submission.notes, handed_in=True)


class Saves:
    """It looks at the files' times, which works on every file system and with every editor.

    The files in use are looked at every time. The larger the folder, the less often it is searched
    for others.
    """

    def __init__(self, workspace: Path) -> None:
        self.in_use: list[Path] = []
        self._workspace = workspace
        self._used_stamps: object = None
        self._all_stamps: object = None
        self._next_search = 0.0

    def happened(self) -> bool:
        used_stamps = [*map(_stamp, self.in_use)]
        if used_stamps == self._used_stamps and time.monotonic() < self._next_search:
            return False
        self._used_stamps, before, start = used_stamps, self._all_stamps, time.thread_time()
        try:
            self._all_stamps = [(f.path, f.stamp()) for f in files_at(self._workspace, zips=False)]
        except Refused as refusal:
            self._all_stamps = str(refusal)
        self._next_search = time.monotonic() + (time.thread_time() - start) / SEARCH_SHARE
        return self._all_stamps != before


def _stamp(path: Path) -> object:
    with suppress(OSError):  # an editor may be replacing it
        status = path.stat()
        return status.st_mtime_ns, status.st_size, status.st_ino
    return None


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
