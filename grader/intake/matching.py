"""Decide which file holds each lesson, and put a submission together from a learner's attempts."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import as_fault
from grader.intake.entries import Entry, Unreadable
from grader.intake.files import is_document
from grader.intake.sources import read_source
from grader.kit.base import Kit, aliases
from grader.runtime.source import Outline
from grader.submission import Submission, Unusable

MAX_TOTAL_CODE = 8 * 2**20
TOO_MUCH = f"comes after the {MAX_TOTAL_CODE // 2**20} MB of code allowed"
TWO_COPIES = "Keep one. In a class, the instructor can pick one in adjustments.csv."
# The ways to answer an exercise other than by a def at the margin.
BINDING = (
    r"(?m)\bimport *\*|\bimport (?:[\w ,]{0,500}|\([\w\s,]{0,2000})\b(?:NAMES)\b"
    r"|(?<=[ \t])def +(?:NAMES)\b|^(?:[\w ,]{0,200}\b(?:NAMES)\b[\w ,]{0,200}|(?:NAMES) *:.*)=(?!=)"
)
SUFFIXES = re.compile(r"(\.(py|txt|ipynb|json|zip|7z|rar|tar|gz|tgz))+$", re.IGNORECASE)
# What browsers, file managers and course platforms add to a name that is taken.
COPY_MARKS = re.compile(r"^copy_of_|(_copy\d*|_\d+|_[0-9a-f]{8}(_[0-9a-f]{4,12}){4})+$")


class Found(NamedTuple):
    """What one attempt has for one lesson."""

    attempt: Matching
    lesson: str
    what: Outline | Unusable
    is_guess: bool = False
    """Something could not be read, and it may or may not have been this lesson."""

    def is_work(self) -> bool:
        """Whether it takes the place of earlier work, as a stub or a guess never does."""
        if isinstance(self.what, Unusable):
            return not self.is_guess
        names = self.attempt.kit.exercise_names[self.lesson]
        binding = BINDING.replace("NAMES", "|".join(names))
        return bool(self.what.answered.intersection(names) or re.search(binding, self.what.code))


class Together(NamedTuple):
    submission: Submission
    found: dict[str, Found]
    """Where each lesson and helper comes from."""


def put_together(
    id: str,
    attempts: list[Matching],
    lessons: Collection[str],
    picks: dict[str, str],
    marked: Collection[str] = (),
) -> Together:
    """The oldest attempt comes first. `lessons` are those that count, and `picks` has the file that
    an instructor chose for one. Those in `marked` have marks already, which only work replaces."""
    submission, found = Submission(id=id), {}
    files = [file for attempt in attempts for file in attempt.outlines.values()]
    imported = {name for file in files for name in file.imported} if files[1:] else set()
    for lesson in attempts[0].kit.ids if attempts else ():
        doubts = submission.doubts if lesson in lessons else []
        offers = [one for attempt in attempts if (one := attempt.find(lesson, imported))]
        latest = _latest(offers, attempts, lesson in marked, doubts)
        if (pick := picks.get(lesson)) and (latest or lesson not in marked):
            latest = _picked(pick, lesson, latest, attempts, doubts)
        if latest:
            found[lesson] = latest
    _add_helpers(found, attempts)
    _fill(submission, found, attempts)
    return Together(submission, found)


def _latest(
    offers: list[Found], attempts: list[Matching], marked: bool, doubts: list[str]
) -> Found | None:
    if len(attempts) == 1 and not marked:
        return offers[0] if offers else None
    work = guess = stub = None
    passed_over: list[str] = []
    for offer in offers:
        if offer.is_work():
            if not (work and _is_helper(offer, work, attempts)):
                work, passed_over = offer, []
        elif isinstance(offer.what, Outline):
            stub = offer
        elif is_document(offer.what.path or ""):
            guess = offer
        else:
            passed_over.append(
                f"An attempt could not be read, so others count. {offer.what.reason}"
            )
            later = attempts[attempts.index(offer.attempt) + 1 :]
            if offer.attempt.outlines or not any(attempt.outlines for attempt in later):
                guess = offer
    if work or marked or not guess:
        doubts += passed_over
    return work if work or marked else guess or stub


def _is_helper(offer: Found, work: Found, attempts: list[Matching]) -> bool:
    """A helper that is sent again alone may look like the lesson whose functions it holds."""
    name = module_name(offer.what.path or "")
    if offer.lesson in offer.attempt.named.values() or name == module_name(work.what.path or ""):
        return False
    earlier = attempts[: attempts.index(offer.attempt)]
    return any(name in file.imported for one in earlier for file in one.outlines.values())


def _picked(
    pick: str, lesson: str, latest: Found | None, attempts: list[Matching], doubts: list[str]
) -> Found | None:
    named = [Found(one, lesson, one.outlines[pick]) for one in attempts if pick in one.outlines]
    if named:
        picked = max(reversed(named), key=Found.is_work)
        if latest and attempts.index(latest.attempt) > attempts.index(picked.attempt):
            doubts.append(f"{pick} was picked for {lesson}, but there is a later attempt at it.")
        return picked
    for attempt in attempts:
        for path, file in attempt.outlines.items():
            if f"/{pick}".endswith((f"/{attempt.label}/{path}", f"/{attempt.places.get(path)}")):
                return Found(attempt, lesson, file)
    not_here = f"{pick} was picked for {lesson}, but no such file could be read."
    if latest:
        return Found(latest.attempt, lesson, Unusable(not_here))
    doubts += [not_here] * any(attempt.named for attempt in attempts)
    return None


def _add_helpers(found: dict[str, Found], attempts: list[Matching]) -> None:
    """Add the latest of each of the learner's other modules that the lessons import."""
    holders = {module_name(path): one for one in attempts for path in one.outlines}
    available = {
        name
        for name, holder in holders.items()
        if name not in holder.kit.ids and name not in sys.stdlib_module_names
    }
    waiting = [one.what for one in found.values() if available and isinstance(one.what, Outline)]
    for importer in waiting:
        for name in sorted(importer.imported & available - found.keys()):
            files = holders[name].outlines
            paths = [path for path in files if module_name(path) == name]
            nearest = files[max(paths, key=lambda path: _closeness(path, importer.path))]
            found[name] = Found(holders[name], "", nearest)
            waiting.append(nearest)


def _fill(submission: Submission, found: dict[str, Found], attempts: list[Matching]) -> None:
    owners: dict[str, Matching] = {}
    for attempt in attempts:
        used = [one.what for one in found.values() if one.attempt is attempt]
        owners |= {file.path: attempt for file in used if isinstance(file, Outline)}
        if used or attempt is attempts[-1]:
            submission.notes += attempt.notes
            submission.doubts += attempt.twin_folders()
    for name, (attempt, lesson, what, _) in found.items():
        if isinstance(what, Unusable):
            submission.unusable[name] = what
            continue
        source = what.source
        if owners[source.path] is not attempt:  # a later attempt has another file of this name
            source = replace(source, path=f"{attempt.label}/{source.path}")
        submission.modules[name] = source
        if lesson and source.path.rpartition("/")[2] not in (f"{lesson}.py", f"{lesson}.ipynb"):
            submission.notes.append(f"{source.path} was graded as {lesson}.")
    if (
        attempts
        and attempts[-1].paths
        and all(x.attempt is not attempts[-1] for x in found.values())
    ):
        names = ", ".join(attempts[-1].paths[:5])
        why = "do not replace earlier work" if found else "hold no lesson"
        submission.notes.append(f"These files {why}: {names}.")
    submission.doubts = list(dict.fromkeys(submission.doubts))


class Matching:
    """One attempt's files. A lesson's is known by its name, else by the functions it defines."""

    def __init__(self, kit: Kit, files: list[Entry], refusal: str = "", label: str = "") -> None:
        self.kit, self.refusal, self.label = kit, refusal, label
        self.paths = [file.path for file in files]
        self.places: dict[str, str] = {}
        """Where each path is kept, in an assignment folder."""
        self.notes = [refusal] if refusal else []
        self.outlines: dict[str, Outline] = {}
        self.unreadable: list[Unusable] = []
        self.named: dict[str, str | None] = {}
        self.documents: dict[str | None, Unusable] = {}
        self.room = MAX_TOTAL_CODE
        for file in files:
            self._read(file)

    def _read(self, file: Entry) -> None:
        if is_document(file.path):
            reason = f"{file.path} is a document. Hand in the .py file or the notebook."
            self.documents[lesson_named(file.path, self.kit.ids)] = Unusable(reason, file.path)
            return
        while file.path in self.named:  # a zip can hold one name twice
            file.at(f"again/{file.path}")
        self.places[file.path] = f"{self.label}/{file.name}"
        lesson = self.named[file.path] = lesson_named(file.path, self.kit.ids)
        try:
            if self.room < 0:
                raise Unreadable(TOO_MUCH)
            outline = Outline(read_source(file))
        except Exception as error:  # whatever it is, the class goes on
            self.unreadable.append(Unusable(f"{file.path} {why_unread(error)}.", file.path))
            self.notes.append(self.unreadable[-1].reason)
            return
        self.room -= len(outline.text)
        in_solutions = "solutions" in file.path.lower().split("/")[:-1]
        if (
            in_solutions
            and lesson
            and self.kit.has_reference
            and outline.text == self.kit.solution(lesson)
        ):
            self.notes.append(f"{file.path} is the kit's own solution, so it was passed over.")
        else:
            self.outlines[file.path] = outline
            if lesson and self._is_misnamed(outline, lesson):
                self.named[file.path] = None

    def _is_misnamed(self, outline: Outline, lesson: str) -> bool:
        names = self.kit.exercise_names
        if any(f"def {name}" in outline.text for name in names[lesson]):
            return False
        return any(_holds_most(outline, set(other)) for other in names.values())

    def find(self, lesson: str, imported: set[str]) -> Found | None:
        found = next(filter(None, self._candidates(lesson, imported)), None)
        if isinstance(found, Unusable):
            return Found(self, lesson, found, self.named.get(found.path or "") != lesson)
        if not found:
            return None
        if len(copies := _distinct(found, lesson)) == 1:
            return Found(self, lesson, copies[0])
        names = " and ".join(copy.path for copy in copies[:5])
        reason = f"{names} are different answers to {lesson}. {TWO_COPIES}"
        return Found(self, lesson, Unusable(reason))

    def _candidates(
        self, lesson: str, imported: set[str]
    ) -> Iterator[list[Outline] | Unusable | None]:
        """Yield what could be taken for this lesson, from the surest to the least sure."""
        yield Unusable(self.refusal) if self.refusal else None
        exercises = set(self.kit.exercise_names[lesson])
        files = self.outlines.values()
        named = [file for file in files if self.named[file.path] == lesson]
        if len(named) == 1 and not self.unreadable and None not in self.named.values():
            yield named
        yield [file for file in named if file.answered & exercises]
        yield next((bad for bad in self.unreadable if self.named[bad.path or ""] == lesson), None)
        others = [file for file in files if file.answered & exercises]
        whole = [file for file in others if _holds_most(file, exercises)]
        yield [file for file in whole if not named or self.named[file.path] is None]
        unnamed = [file for file in others if self.named[file.path] is None]
        yield [file for file in unnamed if module_name(file.path) not in imported]
        yield sorted(named, key=lambda file: stem(file.path) != lesson)[:1]
        yield [file for file in files if file.defined >= exercises][:1]
        yield [file for file in files if exercises & file.source.unrun.keys()][:1]
        yield self.documents.get(lesson)
        # A file of unknown contents may have held it, so a zero would not be fair.
        yield next((bad for bad in self.unreadable if self.named[bad.path or ""] is None), None)

    def twin_folders(self) -> list[str]:
        """A folder for a whole section of a class looks like one learner with several copies."""
        folders: dict[str | None, set[str]] = defaultdict(set)
        for path in self.outlines:
            if self.named[path] and "/" in path:
                folders[self.named[path]].add(path.rpartition("/")[0])
        most = max(folders.values(), key=len, default=set())
        names = ", ".join(sorted(most)[:5])
        doubt = f"One lesson is in several folders ({names}). Are all of them this learner's?"
        return [doubt] if len(most) > 1 else []


def why_unread(error: Exception) -> str:
    """Words that follow a file's name."""
    return str(error) if isinstance(error, Unreadable) else f"was not read. {as_fault(error)[:-1]}"


def _holds_most(outline: Outline, exercises: set[str]) -> bool:
    return 2 * len(outline.defined & exercises) > len(exercises)


def _distinct(copies: list[Outline], lesson: str) -> list[Outline]:
    """Leave out a copy that is the same as another, and a file that another only imports."""
    if len(copies) == 1:
        return copies
    by_code: dict[str, Outline] = {}
    for copy in sorted(copies, key=lambda copy: stem(copy.path) != lesson):
        name = module_name(copy.path)
        if name == lesson or not any(name in c.imported for c in copies if c is not copy):
            lines = (line.rstrip() for line in copy.code.split("\n"))
            by_code.setdefault("\n".join(filter(None, lines)), copy)
    return list(by_code.values()) or copies


def _closeness(path: str, importer: str) -> tuple[int, int]:
    folders = path.split("/")[:-1]
    shared = sum(a == b for a, b in zip(folders, importer.split("/")))
    return shared, -len(folders)


def stem(path: str) -> str:
    return SUFFIXES.sub("", path.rpartition("/")[2])


def module_name(path: str) -> str:
    """The name by which Python would import this file."""
    name = stem(path.removesuffix("/__init__.py"))
    return re.sub(r"(-[\da-f-]+| \(\d+\))$", "", name)  # as renamed by an upload or a download


def lesson_named(path: str, ids: Sequence[str]) -> str | None:
    return _lesson_named(stem(path)[:255], tuple(ids))


@lru_cache(maxsize=1000)
def _lesson_named(name: str, ids: tuple[str, ...]) -> str | None:
    words = re.sub(r"[\W_]+", "_", name.lower()).strip("_")
    meant = [id for id in ids if f"_{id.lower()}_" in f"_{words}_"]
    meant = meant or [id for id in ids if {words, COPY_MARKS.sub("", words)} & set(aliases(id))]
    return meant[0] if len(meant) == 1 else None
