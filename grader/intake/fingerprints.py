"""Tell whether anything that a lesson depends on has changed."""

import hashlib
from functools import cache

import msgspec

from grader.intake.outline import Outline
from grader.kit.base import Kit
from grader.submission import Submission


def lesson_fingerprints(
    submission: Submission, ids: list[str], kit: Kit, run: bytes = b""
) -> dict[str, str]:
    """A lesson depends on its own file and on every one that it imports, handed in or not."""
    modules = submission.modules
    known = {*kit.ids, *modules}

    @cache
    def imports(name: str) -> set[str]:
        return Outline(modules[name]).imported & known if name in modules else set()

    fingerprints = {}
    for id in ids:
        used = [id]
        for name in used:
            used += sorted(imports(name).difference(used))
        parts = [(name, modules.get(name), submission.unusable.get(name)) for name in used]
        fingerprints[id] = hashlib.sha256(run + msgspec.msgpack.encode(parts)).hexdigest()
    return fingerprints
