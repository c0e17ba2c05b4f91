"""Set up a judge from a command's options."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from grader.limits import Limits
from grader.worker.launch import start_launcher

if TYPE_CHECKING:
    from grader.judge.judge import Judge


@contextmanager
def judge_for(options: Namespace) -> Iterator[Judge]:
    given = {name: getattr(options, name) for name in Limits.__struct_fields__}
    limits = Limits(**{name: value for name, value in given.items() if value is not None})
    with closing(start_launcher(limits.megabytes, options.sandbox)) as launcher:
        # Imported only now, so that the worker loads numpy while the judge does.
        from grader.judge.judge import Judge
        from grader.kit.locate import open_kit

        yield Judge(open_kit(options.kit), launcher, limits, getattr(options, "seed", None))
