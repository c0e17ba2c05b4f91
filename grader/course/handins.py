"""handins/: every attempt, as plain files. Its files are written once and never changed."""

import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import field
from msgspec.structs import replace

from grader.errors import BadInput
from grader.intake.attempts import Attempt, Facts
from grader.intake.entries import Entry, OnDisk, Unread, Unreadable
from grader.intake.files import is_document, is_litter, is_source
from grader.intake.matching import MAX_TOTAL_CODE, TOO_MUCH, Matching, why_unread
from grader.intake.sources import without_outputs
from grader.kit.base import Kit
from grader.result import LessonResult
from grader.writing import replace_file

FOLDER = "handins"
FACTS = "attempt.json"
MAX_KEPT = 4 * MAX_TOTAL_CODE  # bytes, with room for the prose of notebooks
# Safe on every file system and in a link. Windows keeps the others for devices.
PLAIN_NAME = re.compile(
    r"(?ai)(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[a-z0-9][a-z0-9_.@-]{0,63}(?<!\.)"
)


class Stored(Facts, eq=False):
    """An attempt in handins/. All but its folder is written in its facts file."""

    run: int = 0
    """The number of the run that first saw it."""
    digest: str = ""
    """Of its time, paths and content. It tells whether a download's attempt is here already."""
    content: str = ""
    """A digest of what its files hold, whatever their names."""
    paths: dict[str, str] = field(default_factory=dict)
    """What the learner called each file that has another name here."""
    unreadable: list[tuple[str, str]] = field(default_factory=list)
    refusal: str = ""
    marks: list[LessonResult] = field(default_factory=list)
    """Results from release 0.1.0, which kept no work."""
    folder: str = ""

    @property
    def folder_name(self) -> str:
        return os.path.basename(self.folder)

    def matching(self, kit: Kit) -> Matching:
        files: list[Entry] = [Unread(*pair) for pair in self.unreadable]
        for found in os.scandir(self.folder):
            if is_source(found.name) and not is_litter(found.name):
                entry = OnDisk(found)
                files.append(entry.at(self.paths.get(entry.name, entry.name)))
        files.sort(key=lambda file: (file.path, file.name))
        return Matching(kit, files, self.refusal, self.folder_name)


DECODER = msgspec.json.Decoder(Stored)


def coded_name(id: str) -> str:
    letters = re.sub(r"[^A-Za-z0-9]+", "-", id).strip("-")[:40]
    return f"{letters or 'learner'}~{hashlib.sha256(id.encode()).hexdigest()[:12]}"


def in_order(attempts: list[Stored]) -> list[Stored]:
    """As first seen, except that one goes before the first that its platform says is later."""
    if len(attempts) < 2:
        return attempts
    ordered: list[Stored] = []
    for one in sorted(attempts, key=lambda one: one.run):
        later = (
            at
            for at, other in enumerate(ordered)
            if (one.time or one.order)
            and other.platform == one.platform
            and (other.time, other.order) > (one.time, one.order)
        )
        ordered.insert(next(later, len(ordered)), one)
    return ordered


class HandIns:
    def __init__(self, assignment: Path) -> None:
        self._folder = assignment / FOLDER
        found = [_load(one) for learner in _folders(self._folder) for one in _folders(learner)]
        self._attempts: dict[tuple[str, str], Stored] = {}
        for one in sorted(filter(None, found), key=lambda one: one.run):
            # Two clones may each have added the same attempt.
            self._attempts.setdefault((one.id, one.digest or one.folder), one)

    @property
    def attempts(self) -> list[Stored]:
        return sorted(self._attempts.values(), key=lambda one: (one.run, one.folder))

    def add(self, attempts: Iterable[Attempt]) -> list[str]:
        """Keep those that are new. Return the ids whose latest attempt is not among these."""
        run = 1 + max((one.run for one in self._attempts.values()), default=0)
        given = {self.keep(*_read(attempt, run)).folder for attempt in attempts}
        by_id = defaultdict(list)
        for one in self.attempts:
            by_id[one.id].append(one)
        return sorted(
            id
            for id, own in by_id.items()
            if in_order(own)[-1].folder not in given and any(one.folder in given for one in own)
        )

    def keep(self, attempt: Stored, files: list[tuple[str, bytes]]) -> Stored:
        texts = [(path, _digest(data.replace(b"\r\n", b"\n"))) for path, data in files]
        unread = attempt.unreadable, attempt.refusal
        attempt.digest = _digest(attempt.time, attempt.order, sorted(texts), unread)
        attempt.content = _digest(sorted(text for _, text in texts)) if texts else ""
        if attempt.run == 0:
            attempt.digest = "marks"
        if known := self._attempts.get((attempt.id, attempt.digest)):
            if attempt.run and attempt.platform == known.platform:
                _update(known, attempt)
            return known
        is_plain = PLAIN_NAME.fullmatch(attempt.id) and attempt.id == attempt.id.lower()
        learner = self._folder / (attempt.id if is_plain else coded_name(attempt.id))
        place = learner / f"{attempt.run:03}-{attempt.digest[:8]}"
        names = _file_names([path for path, _ in files])
        attempt.paths = {name: path for name, (path, _) in zip(names, files) if name != path}
        partial = self._folder / ".partial"
        try:
            if partial.exists():
                shutil.rmtree(partial)
            learner.mkdir(parents=True, exist_ok=True)
            partial.mkdir()
            for name, (_, data) in zip([FACTS, *names], [("", _facts(attempt)), *files]):
                (partial / name).write_bytes(data)
            partial.replace(place)
        except OSError as error:
            raise BadInput(f"{place} cannot be written: {error.strerror}.") from error
        attempt.folder = str(place)
        self._attempts[attempt.id, attempt.digest] = attempt
        return attempt


def _facts(attempt: Stored) -> bytes:
    return msgspec.json.format(msgspec.json.encode(replace(attempt, folder="")), indent=1) + b"\n"


def _update(known: Stored, seen: Stored) -> None:
    """An extension, or a change of group, alters what a platform says of the same files."""
    if (known.late, known.group) != (seen.late, seen.group):
        known.late, known.group = seen.late, seen.group
        replace_file(Path(known.folder, FACTS), _facts(known))


def _read(attempt: Attempt, run: int) -> tuple[Stored, list[tuple[str, bytes]]]:
    entries, refusal = attempt.files()
    facts = {name: getattr(attempt, name) for name in Facts.__struct_fields__}
    stored, files, room = Stored(**facts, run=run, refusal=refusal), [], MAX_KEPT
    for entry in entries:
        try:
            if is_document(entry.path) or room < 0:
                raise Unreadable(TOO_MUCH if room < 0 else "is a document")
            files.append((entry.path, without_outputs(entry)))
            room -= len(files[-1][1])
        except Exception as error:  # whatever it is, the class goes on
            stored.unreadable.append((entry.path, why_unread(error)))
    return stored, files


def _file_names(paths: list[str]) -> list[str]:
    """The learner's own name for each, unless it is unsafe or taken. pytest runs a conftest.py."""
    names, taken = [], {"conftest.py"}
    for number, path in enumerate(paths, 1):
        name = path.rpartition("/")[2]
        if not PLAIN_NAME.fullmatch(name) or name.lower() in taken:
            name = f"{number}+{re.sub(r'[^A-Za-z0-9_.]+', '-', name)[-60:]}"
        taken.add(name.lower())
        names.append(name)
    return names


def _folders(folder: str | Path) -> list[str]:
    try:
        found = list(os.scandir(folder))
    except FileNotFoundError:
        return []
    return sorted(one.path for one in found if one.is_dir() and not one.name.startswith("."))


def _load(folder: str) -> Stored | None:
    path = os.path.join(folder, FACTS)
    try:
        with open(path, "rb", buffering=0) as file:
            attempt = DECODER.decode(file.read().removeprefix(b"\xef\xbb\xbf"))
    except (OSError, ValueError, msgspec.DecodeError) as error:
        if not os.listdir(folder):
            return None
        why = error.strerror if isinstance(error, OSError) else error
        raise BadInput(
            f"{path} cannot be read: {why}. Restore it, or move that folder out of {FOLDER}/ and "
            "grade its download again."
        ) from error
    attempt.folder = folder
    return attempt


def _digest(*parts: Any) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:32]
