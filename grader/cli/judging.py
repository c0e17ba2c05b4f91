"""Set up a judge from a command's options."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from grader.judge.judge import Judge
from grader.kit.locate import open_kit, read_settings
from grader.runtime.limits import Limits


@contextmanager
def judge_for(options: Namespace) -> Iterator[Judge]:
    given = {name: getattr(options, name) for name in Limits._fields}
    limits = Limits(**{name: value for name, value in given.items() if value is not None})
    try:
        kit = open_kit(options.kit, read_settings(options.settings))
        yield Judge(kit, options.runner, limits, getattr(options, "seed", None))
    finally:
        options.runner.close()
