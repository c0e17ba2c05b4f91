import compileall
import os
import re
import sys
from contextlib import closing
from dataclasses import dataclass

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.pop("GITHUB_STEP_SUMMARY", None)

import pytest
from hypothesis import settings
from support import KIT, ROOT

from grader.grading import EXPLAINING_FAILED, grade
from grader.kit.base import Kit
from grader.runners.base import Limits, Runner
from grader.runners.processes import start_runner

# Users only get a warning. Here it is an error, in the commands that the tests start too.
os.environ["PYTHONWARNINGS"] = f"error:{EXPLAINING_FAILED}"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", os.environ["PYTHONWARNINGS"])
    has_own_choice = any(str(word).startswith("-m") for word in config.invocation_params.args)
    if config.args_source is config.ArgsSource.ARGS and not has_own_choice:
        config.option.markexpr = ""  # whoever names a slow test, or its folder, wants it run
    if sys.dont_write_bytecode:  # or each command that a test starts would compile all this again
        for folder in ("grader", "solutions", "tests/lessons", "demos"):
            compileall.compile_dir(ROOT / folder, quiet=2, rx=re.compile("node_modules"))


@dataclass
class Judge:
    """`grade`, with the arguments that most tests share."""

    kit: Kit
    runner: Runner
    limits: Limits
    seed: int | None

    def grade(self, submission, only=None, shown=list):
        self.runner.limits = self.limits
        return grade(submission, self.kit, self.runner, only, self.seed, shown)


@pytest.fixture(scope="session")
def runner():
    with closing(start_runner(Limits())) as started:
        yield started


@pytest.fixture
def judge(runner):
    return Judge(KIT, runner, Limits(), seed=7)
