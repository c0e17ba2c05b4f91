from concurrent.futures import Future
from contextlib import nullcontext
from functools import cache

import pytest
from support import KIT

from grader.course import run
from grader.course.pool import Pool, close_runners, grade_one
from grader.kit.locate import open_kit


@pytest.fixture(scope="module")
def warm_pool():
    """Runs share their runners and the built-in kit, which saves starting them for each."""
    shared = cache(open_kit)

    def kit_at(root, settings):
        return (shared if root in (None, KIT.root) else open_kit)(root, settings)

    def pool(terms, jobs):
        def submit(work, ids):
            future = Future()
            future.set_result(grade_one(terms, work, ids))
            return future

        return nullcontext(Pool(submit, 1))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "local_pool", pool)
        patch.setattr(run, "open_kit", kit_at)
        yield
    close_runners(KIT.root)
