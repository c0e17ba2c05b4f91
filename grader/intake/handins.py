"""What one learner handed in, and who handed in what in a class."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from grader.errors import BadInput
from grader.intake.clutter import is_litter
from grader.intake.files import LINK, File, Refused, as_text, files_at, is_source
from grader.intake.matching import match_files
from grader.intake.naming import stem
from grader.kit.base import Kit
from grader.submission import Submission, Unusable


@dataclass
class HandIn:
    """Its files are listed only when it is read, so that a large class takes little memory."""

    id: str
    files: Callable[[], list[File]]

    def read(self, kit: Kit) -> Submission:
        try:
            return match_files(self.id, self.files(), kit)
        except Refused as refusal:
            unusable = dict.fromkeys(kit.ids, Unusable(str(refusal)))
            return Submission(id=self.id, unusable=unusable, notes=[str(refusal)])


def hand_in_at(path: Path) -> HandIn:
    if not path.exists():
        raise BadInput(f"There is no file or folder {path}. Check the path.")
    return HandIn(as_text(path.resolve().name), partial(files_at, path))


def class_at(path: Path, output: Path) -> list[HandIn]:
    """A learner for each folder or file at the top of `path`."""
    if not path.is_dir():
        raise BadInput(f"There is no folder {path}. Give a folder with one submission per learner.")
    hand_ins = []
    for entry in sorted(path.iterdir()):
        name = as_text(entry.name)
        if is_litter(name) or (entry.name == output.name and entry.resolve() == output.resolve()):
            continue
        if entry.is_symlink():
            hand_ins.append(HandIn(name, partial(_refuse, f"{name} {LINK}.")))
        elif entry.is_dir() or is_source(name):
            hand_ins.append(
                HandIn(name if entry.is_dir() else stem(name), partial(files_at, entry))
            )
    if not hand_ins:
        raise BadInput(f"{path} holds no submissions. Put one folder in it for each learner.")
    return hand_ins


def _refuse(reason: str) -> list[File]:
    raise Refused(reason)
