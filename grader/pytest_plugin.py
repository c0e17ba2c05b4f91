"""`pytest tests/lessons [--submission PATH]`: a test for each exercise, graded as `grade` does.

A kit's conftest.py loads it. The rest of the engine is imported only when a lesson is collected.
"""

import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from grader.errors import BadInput, GraderFault

if TYPE_CHECKING:
    from grader.kit.base import Kit
    from grader.result import LessonResult
    from grader.runners.base import Runner
    from grader.submission import Submission

OPENED = pytest.StashKey[dict[Path, "tuple[Submission, Kit, Runner]"]]()
BACKSTOP_SECONDS = 600  # the runner's own limits come long before this


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    if any(name.endswith("conftest.py") for name, _ in pluginmanager.list_name_plugin()):
        _refuse_works_conftest()
    group = parser.getgroup("lmkata")
    group.addoption("--submission", metavar="PATH", help="the work to grade (default: solutions/)")
    group.addoption("--hidden-seed", type=int, default=0, metavar="N", help="for the hidden cases")
    group.addoption("--no-sandbox", action="store_true", help="run the work unconfined")


def _refuse_works_conftest() -> None:
    """Until a conftest.py loaded this, pytest took PATH for tests, whose conftest.py it runs."""
    for flag, path in zip(sys.argv, sys.argv[1:]):
        if flag == "--submission" and any(Path(path).rglob("conftest.py")):
            raise pytest.UsageError(
                f"pytest could run a conftest.py in {path} unconfined. Write --submission={path}"
            )


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Any:
    collectors = yield
    if file_path.suffix != ".py" or file_path.parts[-3:-1] != ("tests", "lessons"):
        return collectors
    if not (file_path.parents[2] / "solutions" / file_path.name).is_file():
        return collectors
    return [LessonFile.from_parent(parent, path=file_path)]


def _open(root: Path, config: pytest.Config) -> tuple[Submission, Kit, Runner]:
    """They are shared by all the tests of a kit."""
    from grader.intake.attempts import attempt_at
    from grader.kit.locate import open_kit
    from grader.learner.workspace import is_own_work
    from grader.runners.base import Limits, require_confinement
    from grader.runners.processes import start_runner

    if root not in (opened := config.stash.setdefault(OPENED, {})):
        runner, solutions = (
            start_runner(Limits(), not config.getoption("no_sandbox")),
            root / "solutions",
        )
        config.add_cleanup(runner.close)
        try:
            kit, path = open_kit(root), Path(config.getoption("submission") or solutions)
            if not config.getoption("no_sandbox") and not is_own_work(path, kit):
                require_confinement(runner)
            opened[root] = attempt_at(path).read(kit), kit, runner
        except (BadInput, GraderFault) as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
    return opened[root]


class LessonFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        _, kit, _ = _open(self.path.parents[2], self.config)
        for name in kit.exercise_names[self.path.stem]:
            item = ExerciseItem.from_parent(self, name=name)
            if self.config.pluginmanager.hasplugin("timeout"):
                item.add_marker(pytest.mark.timeout(BACKSTOP_SECONDS))
            yield item

    @cached_property
    def result(self) -> LessonResult:
        from grader.grading import grade

        opened, seed = (
            _open(self.path.parents[2], self.config),
            self.config.getoption("hidden_seed"),
        )
        return grade(*opened, [self.path.stem], seed).lessons[0]


class ExerciseItem(pytest.Item):
    def runtest(self) -> None:
        from grader.reports.terminal import as_text, explanation

        assert isinstance(self.parent, LessonFile)
        lesson = self.parent.result
        [exercise] = (exercise for exercise in lesson.exercises if exercise.name == self.name)
        if exercise.status != "passed":
            pytest.fail(as_text(explanation(lesson.file, exercise)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.stem}.{self.name}"
