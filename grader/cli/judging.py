"""Set up a judge from a command's options."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from grader.judge.judge import Judge
from grader.kit.locate import open_kit
from grader.kit.settings import read_settings
from grader.limits import Limits


@contextmanager
def judge_for(options: Namespace) -> Iterator[Judge]:
    given = {name: getattr(options, name) for name in Limits.__struct_fields__}
    limits = Limits(**{name: value for name, value in given.items() if value is not None})
    try:
        kit = open_kit(options.kit, read_settings(options.settings))
        yield Judge(kit, options.launcher, limits, getattr(options, "seed", None))
    finally:
        options.launcher.close()
