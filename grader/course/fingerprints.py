"""Sum up all that a lesson's result depends on, to tell whether a stored one still holds."""

import hashlib
import sys
from pathlib import Path

import msgspec
import numpy as np

from grader.course.pool import Terms
from grader.intake.outline import Outline
from grader.kit.locate import PACKAGE
from grader.submission import Submission

KIT_FOLDERS = ("corpora", "solutions", "tests/lessons")


def of_run(terms: Terms) -> bytes:
    settings = terms.seed, terms.limits, terms.sandbox, sys.version_info[:2], np.__version__
    digest = hashlib.sha256(repr(settings).encode())
    files: list[Path] = [*PACKAGE.rglob("*.py")]
    files += [path for folder in KIT_FOLDERS for path in (terms.kit / folder).rglob("*")]
    for path in sorted(files):
        if path.is_file() and path.suffix != ".pyc":
            digest.update(path.name.encode() + path.read_bytes())
    return digest.digest()


def of_lessons(run: bytes, submission: Submission, ids: list[str]) -> dict[str, str]:
    """A lesson depends on its own file and on every one that it imports, handed in or not."""
    modules = submission.modules
    known = {*ids, *modules}
    imports = {name: Outline(source).imported & known for name, source in modules.items()}
    fingerprints = {}
    for id in ids:
        used = [id]
        for name in used:
            used += sorted(imports.get(name, set()).difference(used))
        parts = [(name, modules.get(name), submission.unusable.get(name)) for name in used]
        fingerprints[id] = hashlib.sha256(run + msgspec.msgpack.encode(parts)).hexdigest()
    return fingerprints
