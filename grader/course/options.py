"""An output folder keeps the options that marks depend on, so forgetting one changes no mark."""

import json
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from grader.course.store import FILE, Store
from grader.errors import BadInput
from grader.kit.base import Kit

FILES = ("kit", "settings", "roster", "adjustments")
LIMITS = {
    "seconds": "time-limit",
    "budget": "budget",
    "megabytes": "memory-limit",
    "output": "output-limit",
}


def recall_options(options: Namespace) -> list[str]:
    """Fill in the options that were given last time and not now, and return them as flags."""
    if not (options.out / FILE).is_file():
        return []
    with closing(Store(options.out)) as store:
        kept = json.loads(store.remember("options", None) or "{}")
    flags = []
    for name, value in kept.items():
        if value is not None and getattr(options, name) is None:
            if name in FILES and not Path(value).exists():
                raise BadInput(
                    f"The earlier run used --{name} {value}, which is gone. Give it anew."
                )
            setattr(options, name, Path(value) if name in FILES else value)
            flags.append(f"--{LIMITS.get(name, name)} {value}")
    return flags


def recall_lessons(kit: Kit, store: Store) -> list[str]:
    """Where nothing chooses the lessons, a folder with only some of them gets no others."""
    earlier = store.lessons()
    ids = [id for id in kit.ids if id in earlier]
    return [] if kit.course or ids == kit.ids else ids


def keep_options(options: Namespace, store: Store) -> None:
    files = {name: str(path.resolve()) for name in FILES if (path := getattr(options, name))}
    store.remember("options", json.dumps(files | {name: getattr(options, name) for name in LIMITS}))
