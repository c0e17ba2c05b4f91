"""Keep a workspace's result up to date, checking only the lessons that a save can affect."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path

from grader.grading import grade
from grader.intake.attempts import work_in
from grader.intake.entries import Refused
from grader.intake.files import files_at
from grader.judge.cache import Cache
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.learner.guidance import earlier_work, learner_report, next_exercise, own_lessons
from grader.learner.hints import next_hint
from grader.reports.terminal import FAILED, Line, Show, next_to_do
from grader.result import ExerciseResult, LessonResult, learner_result
from grader.runners.base import Runner
from grader.submission import Submission

POLL = 0.015
SETTLE = 0.003  # a save may take several steps
SEARCH_SHARE = 0.02  # of a core, for searching the whole folder
CLEAR = "\x1b[H\x1b[2J"
CHECKING = "Checking your latest save..."
EXPLAINING = "Still checking, to find the cause..."
ReadKey = Callable[[float], str]
"""Waits up to this many seconds for a key, and returns "" if there was none."""


def watch(kit: Kit, runner: Runner, workspace: Path, names: list[str] | None, show: Show) -> None:
    """Show the result after each save, and a hint when asked, until the learner quits."""
    saves, cache = Saves(workspace), Cache(kit)
    exercise, key = None, ""
    with keyboard() as read_key, suppress(KeyboardInterrupt):
        while key != "q":
            if saves.happened():
                print(CHECKING, flush=True)
                while not read_key(SETTLE) and saves.happened():
                    pass
                work = work_in(workspace).read(kit)
                saves.in_use = [workspace / one.path for one in work.modules.values()]
                ids = own_lessons(kit, work, names)
                exercise = Round(work, kit, runner, ids, cache, show).run()
            elif key == "h" and exercise:
                show([Line(), *next_hint(workspace, work, kit, runner, exercise)])
            key = read_key(POLL).lower()


class Round:
    """One check after a save. The verdict is drawn at once, and again with its explanation."""

    def __init__(
        self, work: Submission, kit: Kit, runner: Runner, ids: list[str], cache: Cache, show: Show
    ) -> None:
        self._work, self._kit, self._runner, self._ids = work, kit, runner, ids
        self._cache, self._show, self._keys = cache, show, cache.keys(work, ids)
        self._known = {id: one for id, key in self._keys.items() if (one := cache.get(key))}
        self._footer = ""
        self._next: Exercise | None = None

    def run(self) -> Exercise | None:
        """Return the exercise to work on."""
        graded = []
        if stale := [id for id in self._ids if id not in self._known]:
            shown = partial(_may_be_shown, [len(self._kit.exercise_names[id]) for id in stale])
            graded = grade(
                self._work,
                self._kit,
                self._runner,
                stale,
                shown=shown,
                meanwhile=lambda learner, waiting: self._draw(learner.lessons, waiting),
            ).lessons
        self._draw(graded, [])
        self._cache.put(self._keys, graded)
        return self._next

    def _draw(self, graded: list[LessonResult], waiting: Sequence[ExerciseResult]) -> None:
        work, kit = self._work, self._kit
        lessons = self._known | {lesson.id: lesson for lesson in graded}
        learner = learner_result(work.id, [lessons[id] for id in self._ids], work.notes, True)
        shown = next_to_do(learner.exercises)
        is_waiting = any(
            one is other and one.status in FAILED for one in shown for other in waiting
        )
        keys = "h: hint, q: quit" if sys.stdin.isatty() else "Ctrl-C stops it"
        footer = EXPLAINING if is_waiting else f"Watching for saves. {keys}."
        if footer == self._footer:
            return
        earlier = None if is_waiting else earlier_work(learner, work, kit, self._runner)
        self._footer, self._next = footer, next_exercise(kit, learner, earlier)
        lines = [*learner_report(kit, learner, shown, compact=True, earlier=earlier)]
        print(CLEAR if sys.stdout.isatty() else "\n", end="")
        self._show([*lines, Line(), Line(footer, bold=True)])


def _may_be_shown(sizes: list[int], results: Sequence[ExerciseResult]) -> list[ExerciseResult]:
    """A lesson's later failures wait for its first to be mended, which marks the lesson again."""
    remaining = iter(results)
    firsts = [one for size in sizes for one in next_to_do([*islice(remaining, size)])]
    return [*firsts, *(one for one in results if one.status not in FAILED)]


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
