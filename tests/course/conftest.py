from concurrent.futures import Future
from contextlib import nullcontext

import pytest
from support import KIT

from grader.course import run
from grader.course.pool import Pool, close_runners, grade_one


@pytest.fixture(scope="module")
def warm_pool():
    """Runs share their runners, which saves starting one for each."""

    def pool(terms, jobs):
        def submit(work, ids):
            future = Future()
            future.set_result(grade_one(terms, work, ids))
            return future

        return nullcontext(Pool(submit, 1))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "local_pool", pool)
        yield
    close_runners(KIT.root)
