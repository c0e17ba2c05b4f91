"""An attempt: the files that one learner handed in at one time, with the platform's facts."""

import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from grader.errors import BadInput, as_fault
from grader.intake.entries import Entry, OnDisk, Refused, Unreadable
from grader.intake.files import files_in, is_source
from grader.intake.matching import Matching
from grader.intake.names import stem
from grader.intake.sources import read_source
from grader.intake.together import put_together
from grader.kit.base import Kit
from grader.runtime.source import Outline
from grader.submission import Submission


class Facts(Struct, omit_defaults=True, forbid_unknown_fields=True):
    id: str
    name: str = ""
    platform: str = ""
    time: str = ""
    """When the platform received it, written so that later times sort later."""
    order: int = 0
    """From a platform that gives no time, a number that grows with each upload."""
    late: bool = False
    group: str = ""
    """The same for all who handed in one piece of work together."""
    label: str = ""
    """A platform's name for the work, where that is the assignment's title and then the id."""
    readings: list[str] = []
    """Where the id is a guess, every id that the platform's name for the work could mean."""
    aliases: list[str] = []
    """What else a roster may know this learner by."""
    doubts: list[str] = []


class Attempt(Facts, kw_only=True):
    """Its files are listed only when it is read, so that a large class takes little memory."""

    entries: list[Entry]
    zips: bool = True

    def files(self) -> tuple[list[Entry], str]:
        """The files that could be work, or else why the whole attempt is refused."""
        try:
            return files_in(self.entries, self.zips, strays=self.zips), ""
        except Exception as error:  # whatever it is, the class goes on
            return [], str(error) if isinstance(error, Refused) else as_fault(error)

    def read(self, kit: Kit) -> Submission:
        return put_together(self.id, [Matching(kit, *self.files())], kit.ids, {}).submission


def entry_at(path: Path) -> Entry:
    if not path.exists():
        raise BadInput(f"There is no file or folder {path}. Check the path.")
    return OnDisk(path)


def attempt_at(path: Path) -> Attempt:
    entry = entry_at(path)
    is_one_file = not entry.is_dir and is_source(entry.name)
    entries = _with_imports(entry, OnDisk(path.parent)) if is_one_file else [entry]
    return Attempt(entry.name, entries=entries)


def _with_imports(file: Entry, folder: Entry) -> list[Entry]:
    """A file, and those beside it that it imports. The others there may be anyone's."""
    entries = [file]
    with suppress(Refused):
        others = [e for e in folder.children() if e.is_dir or is_source(e.name)]
        others = [e for e in others if e.name != file.name]
        for found in (one for entry in entries for one in files_in([entry], zips=False)):
            with suppress(Unreadable):
                outline = Outline(read_source(found))
                names = outline.may_import(stem(e.name) for e in others)
                wanted = set(names).intersection(re.findall(r"\w+", outline.text))
                entries += [e for e in others if stem(e.name) in wanted and e not in entries]
    return entries


def work_in(workspace: Path) -> Attempt:
    """A zip in a workspace is an earlier pack, not the work."""
    entry = entry_at(workspace)
    return Attempt(entry.name, entries=[entry], zips=False)
