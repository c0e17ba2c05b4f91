import os
from contextlib import closing

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.pop("GITHUB_STEP_SUMMARY", None)

import pytest
from hypothesis import settings
from support import KIT

from grader.judge.judge import Judge
from grader.runners.launch import start_runner
from grader.runtime.limits import Limits

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def launcher():
    with closing(start_runner(Limits(), warm=True)) as started:
        yield started


@pytest.fixture
def judge(launcher):
    return Judge(KIT, launcher, Limits(), seed=7)
