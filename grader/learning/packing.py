"""Zip a learner's lessons, with the files that they import."""

import io
import zipfile
from pathlib import Path

from grader.errors import BadInput
from grader.submission import Submission
from grader.writing import replace_file

MARK = b"Made by grade pack"


def pack(workspace: Path, work: Submission, target: Path) -> list[str]:
    """Return the paths that went in."""
    for unusable in work.unusable.values():
        raise BadInput(f"Nothing was packed. {unusable.reason}")
    if target.suffix != ".zip":
        raise BadInput(f"{target} does not end in .zip. Choose another --out.")
    if target.exists() and not target.read_bytes().endswith(MARK):
        raise BadInput(f"{target} was not made by `grade pack`. Move it, or choose another --out.")
    paths = sorted({source.path for source in work.modules.values()})
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.comment = MARK
        for path in paths:
            archive.write(workspace / path, path)
    replace_file(target, packed.getvalue())
    return paths
