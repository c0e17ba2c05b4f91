"""Tell whether anything that a lesson depends on has changed."""

import hashlib

import msgspec

from grader.intake.outline import Outline
from grader.submission import Submission


def lesson_fingerprints(submission: Submission, ids: list[str], run: bytes = b"") -> dict[str, str]:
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
