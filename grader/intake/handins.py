"""What one learner handed in."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import BadInput, as_fault
from grader.intake.entries import Entry, OnDisk, Refused, Unreadable
from grader.intake.files import File, files_in, is_source
from grader.intake.matching import match_files, stem
from grader.intake.outline import Outline
from grader.intake.sources import read_source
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
    left_group: bool = False
    """Whether they were in another group when this class was last graded."""
    aliases: list[str] = field(default_factory=list)
    """What else a roster may know this learner by."""
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    zips: bool = True

    def read(self, kit: Kit, picks: dict[str, str] | None = None) -> Submission:
        """`picks` holds the file that an instructor chose for a lesson."""
        try:
            submission = match_files(self.id, files_in(self.entries, self.zips), kit, picks or {})
        except Exception as error:  # whatever it is, the class goes on
            reason = str(error) if isinstance(error, Refused) else as_fault(error)
            unusable = dict.fromkeys(kit.ids, Unusable(reason))
            submission = Submission(id=self.id, unusable=unusable, notes=[reason])
        submission.notes += self.notes
        return submission


def entry_at(path: Path) -> Entry:
    if not path.exists():
        raise BadInput(f"There is no file or folder {path}. Check the path.")
    return OnDisk(path)


def hand_in_at(path: Path) -> HandIn:
    entry = entry_at(path)
    is_one_file = not entry.is_dir and is_source(entry.name)
    return HandIn(entry.name, _with_imports(entry, OnDisk(path.parent)) if is_one_file else [entry])


def _with_imports(file: Entry, folder: Entry) -> list[Entry]:
    """A file, and those beside it that it imports. The others there may be anyone's."""
    entries = [file]
    with suppress(Refused):
        others = [e for e in folder.children() if is_source(e.name) and e.name != file.name]
        for entry in entries:
            with suppress(Unreadable):
                imported = Outline(read_source(File(entry.name, entry.read))).imported
                entries += [e for e in others if stem(e.name) in imported and e not in entries]
    return entries


def work_in(workspace: Path) -> HandIn:
    """A zip in a workspace is an earlier pack, not the work."""
    entry = entry_at(workspace)
    return HandIn(entry.name, [entry], zips=False)
