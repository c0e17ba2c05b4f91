"""`pytest tests/lessons [--submission PATH]`: a test for each exercise, through the same judge.

Every pytest run in this environment imports this module, so it imports the judge only when needed.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from grader.errors import BadInput, GraderFault

if TYPE_CHECKING:
    from grader.kit.base import Kit
    from grader.result import LessonResult

KITS = pytest.StashKey[dict[Path, "Grader"]]()
BACKSTOP_SECONDS = 600  # the judge's own limits come long before this


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lmkata")
    group.addoption("--submission", metavar="PATH", help="the work to grade (default: solutions/)")
    group.addoption("--hidden-seed", type=int, default=0, metavar="N", help="for the hidden cases")


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Any:
    collectors = yield
    if file_path.suffix != ".py" or file_path.parts[-3:-1] != ("tests", "lessons"):
        return collectors
    if not (file_path.parents[2] / "solutions" / file_path.name).is_file():
        return collectors
    return [LessonFile.from_parent(parent, path=file_path)]


class Grader:
    """One kit, one submission and one judge, shared by all the tests of a run."""

    def __init__(self, root: Path, config: pytest.Config) -> None:
        from grader.intake.handins import hand_in_at
        from grader.kit.locate import open_kit

        self.config = config
        self.kit: Kit = open_kit(root)
        path = Path(config.getoption("submission") or root / "solutions")
        self.submission = hand_in_at(path).read(self.kit)
        self.results: dict[str, LessonResult] = {}

    @cached_property
    def judge(self) -> Any:
        from grader.judge.judge import Judge
        from grader.runners.launch import start_runner
        from grader.runtime.limits import Limits

        launcher = start_runner(Limits())
        self.config.add_cleanup(launcher.close)
        return Judge(self.kit, launcher, Limits(), self.config.getoption("hidden_seed"))

    def result(self, id: str) -> LessonResult:
        if id not in self.results:
            [self.results[id]] = self.judge.grade_lessons(self.submission, [id])
        return self.results[id]


class LessonFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        graders, root = self.config.stash.setdefault(KITS, {}), self.path.parents[2]
        try:
            if root not in graders:
                graders[root] = Grader(root, self.config)
        except (BadInput, GraderFault) as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        for name in graders[root].kit.exercise_names[self.path.stem]:
            item = ExerciseItem.from_parent(self, name=name)
            if self.config.pluginmanager.hasplugin("timeout"):
                item.add_marker(pytest.mark.timeout(BACKSTOP_SECONDS))
            yield item


class ExerciseItem(pytest.Item):
    def runtest(self) -> None:
        from grader.reports.terminal import as_text, explanation

        lesson = self.config.stash[KITS][self.path.parents[2]].result(self.path.stem)
        [exercise] = (exercise for exercise in lesson.exercises if exercise.name == self.name)
        if exercise.status != "passed":
            pytest.fail(as_text(explanation(lesson.file, exercise)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.stem}.{self.name}"
