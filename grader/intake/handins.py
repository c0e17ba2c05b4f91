"""What one learner handed in."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import BadInput
from grader.intake.entries import Entry, OnDisk, Refused
from grader.intake.files import files_in
from grader.intake.matching import match_files
from grader.kit.base import Kit
from grader.submission import Submission, Unusable


@dataclass
class HandIn:
    """Its files are listed only when it is read, so that a large class takes little memory."""

    id: str
    entries: list[Entry]
    name: str = ""
    late: bool = False
    platform: str = ""
    group: str = ""
    """The same for all who handed in one piece of work together."""
    aliases: list[str] = field(default_factory=list)
    """What else a roster may know this learner by."""
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    zips: bool = True

    def read(self, kit: Kit, picks: dict[str, str] | None = None) -> Submission:
        """`picks` holds the file that an instructor chose for a lesson."""
        try:
            submission = match_files(self.id, files_in(self.entries, self.zips), kit, picks or {})
        except Refused as refusal:
            unusable = dict.fromkeys(kit.ids, Unusable(str(refusal)))
            submission = Submission(id=self.id, unusable=unusable, notes=[str(refusal)])
        submission.notes += self.notes
        return submission


def entry_at(path: Path) -> Entry:
    if not path.exists():
        raise BadInput(f"There is no file or folder {path}. Check the path.")
    return OnDisk(path)


def hand_in_at(path: Path) -> HandIn:
    entry = entry_at(path)
    return HandIn(entry.name, [entry])


def work_in(workspace: Path) -> HandIn:
    """A zip in a workspace is an earlier pack, not the work."""
    entry = entry_at(workspace)
    return HandIn(entry.name, [entry], zips=False)
