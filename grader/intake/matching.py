"""Decide which file holds each lesson: by its name, else by the functions that it defines."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from grader.intake.entries import Unreadable
from grader.intake.files import File, is_document
from grader.intake.outline import Outline
from grader.intake.sources import read_source
from grader.kit.base import Kit, aliases
from grader.submission import Submission, Unusable

MAX_TOTAL_CODE = 8 * 2**20
TWO_COPIES = "Keep one. In a class, the instructor can pick one in adjustments.csv."


def match_files(id: str, files: list[File], kit: Kit, picks: dict[str, str]) -> Submission:
    matching = Matching(Submission(id=id), kit)
    for file in files:
        matching.read(file)
    for lesson in kit.ids:
        matching.choose(lesson, picks.get(lesson))
    matching.add_helpers()
    matching.doubt_twin_folders()
    if files and not matching.submission.handed_in:
        names = ", ".join(file.path for file in files[:5])
        matching.submission.notes.append(f"These files hold no lesson: {names}.")
    return matching.submission


class Matching:
    def __init__(self, submission: Submission, kit: Kit) -> None:
        self.submission = submission
        self.kit = kit
        self.outlines: dict[str, Outline] = {}
        self.unreadable: list[Unusable] = []
        self.named: dict[str, str | None] = {}
        self.documents: dict[str | None, Unusable] = {}
        self.room = MAX_TOTAL_CODE

    def read(self, file: File) -> None:
        if is_document(file.path):
            reason = f"{file.path} is a document. Hand in the .py file or the notebook."
            self.documents[lesson_named(file.path, self.kit.ids)] = Unusable(reason, file.path)
            return
        while file.path in self.named:  # a zip can hold one name twice
            file = file._replace(path=f"again/{file.path}")
        lesson = self.named[file.path] = lesson_named(file.path, self.kit.ids)
        try:
            if self.room < 0:
                raise Unreadable(f"comes after the {MAX_TOTAL_CODE // 2**20} MB of code allowed")
            outline = Outline(read_source(file))
        except Unreadable as error:
            self.unreadable.append(Unusable(f"{file.path} {error}.", file.path))
            self._note(self.unreadable[-1].reason)
            return
        self.room -= len(outline.text)
        in_solutions = "solutions" in file.path.lower().split("/")[:-1]
        if in_solutions and lesson and outline.text == self.kit.solution(lesson):
            self._note(f"{file.path} is the kit's own solution, so it was passed over.")
        else:
            self.outlines[file.path] = outline
            if lesson and self._is_misnamed(outline, lesson):
                self.named[file.path] = None

    def _is_misnamed(self, outline: Outline, lesson: str) -> bool:
        names = self.kit.exercise_names
        if any(f"def {name}" in outline.text for name in names[lesson]):
            return False
        return any(_holds_most(outline, set(other)) for other in names.values())

    def choose(self, lesson: str, pick: str | None) -> None:
        found: list[Outline] | Unusable | None
        if pick in self.outlines:
            found = [self.outlines[pick]]
        else:
            found = next(filter(None, self._candidates(lesson)), None)
            not_here = f"{pick} was picked for {lesson}, but no such file could be read."
            if pick and found:
                found = Unusable(not_here)
            elif pick and self.named:
                self.submission.doubts.append(not_here)
        if isinstance(found, Unusable):
            self.submission.unusable[lesson] = found
        elif found and len(copies := _distinct(found, lesson)) > 1:
            names = " and ".join(copy.path for copy in copies[:5])
            reason = f"{names} are different answers to {lesson}. {TWO_COPIES}"
            self.submission.unusable[lesson] = Unusable(reason)
        elif found:
            [chosen] = copies
            self.submission.modules[lesson] = chosen.source
            if chosen.path.rpartition("/")[2] not in (f"{lesson}.py", f"{lesson}.ipynb"):
                self._note(f"{chosen.path} was graded as {lesson}.")

    def _candidates(self, lesson: str) -> Iterator[list[Outline] | Unusable | None]:
        """Yield what could be taken for this lesson, from the surest to the least sure."""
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
        helpers = {name for file in files for name in file.imported}
        unnamed = [file for file in others if self.named[file.path] is None]
        yield [file for file in unnamed if module_name(file.path) not in helpers]
        yield sorted(named, key=lambda file: stem(file.path) != lesson)[:1]
        yield [file for file in files if file.defined >= exercises][:1]
        yield [file for file in files if exercises & file.source.unrun.keys()][:1]
        yield self.documents.get(lesson)
        # A file of unknown contents may have held it, so a zero would not be fair.
        yield next((bad for bad in self.unreadable if self.named[bad.path or ""] is None), None)

    def add_helpers(self) -> None:
        """Add the learner's other modules that the lessons import, directly or not."""
        modules = self.submission.modules
        available = {module_name(path) for path in self.outlines}
        available -= {*self.kit.ids, *sys.stdlib_module_names}
        waiting = [source.path for source in modules.values()] if available else []
        for importer in waiting:
            for name in sorted(self.outlines[importer].imported & available - modules.keys()):
                paths = [path for path in self.outlines if module_name(path) == name]
                nearest = max(paths, key=lambda path: _closeness(path, importer))
                modules[name] = self.outlines[nearest].source
                waiting.append(nearest)

    def doubt_twin_folders(self) -> None:
        """A folder for a whole section of a class looks like one learner with several copies."""
        folders: dict[str | None, set[str]] = defaultdict(set)
        for path in self.outlines:
            if self.named[path] and "/" in path:
                folders[self.named[path]].add(path.rpartition("/")[0])
        if len(most := max(folders.values(), key=len, default=set())) > 1:
            names = ", ".join(sorted(most)[:5])
            doubt = f"One lesson is in several folders ({names}). Are all of them this learner's?"
            self.submission.doubts.append(doubt)

    def _note(self, text: str) -> None:
        self.submission.notes.append(text)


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


SUFFIXES = re.compile(r"(\.(py|txt|ipynb|json|zip|7z|rar|tar|gz|tgz))+$", re.IGNORECASE)
# What browsers, file managers and course platforms add to a name that is taken.
COPY_MARKS = re.compile(r"^copy_of_|(_copy\d*|_\d+|_[0-9a-f]{8}(_[0-9a-f]{4,12}){4})+$")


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
