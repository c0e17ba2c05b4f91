"""Decide which of one attempt's files holds each lesson."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from grader.errors import as_fault
from grader.intake.answers import squeezed
from grader.intake.entries import Entry, Unreadable
from grader.intake.files import ASIDE, MISPLACED, is_document
from grader.intake.names import is_named_only, lesson_named, module_name, stem
from grader.intake.sources import read_source
from grader.kit.base import Kit
from grader.runtime.source import Cell, Outline, Source
from grader.submission import Unusable

MAX_TOTAL_CODE = 8 * 2**20
TOO_MUCH = f"comes after the {MAX_TOTAL_CODE // 2**20} MB of code allowed"
IN_SOLUTIONS = (
    "is where the kit keeps its own solution, but differs from it. If it is an answer, "
    "it belongs in exercises/."
)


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
        return self.what.gives(self.attempt.kit.exercise_names[self.lesson])

    def is_scrap(self) -> bool:
        """Whether it may as well be a stray file that shares a function's name with the lesson."""
        return isinstance(self.what, Outline) and self.attempt.is_scrap(self.what, self.lesson)

    def answered(self) -> set[str]:
        names = self.attempt.kit.exercise_names[self.lesson]
        return self.what.answered.intersection(names) if isinstance(self.what, Outline) else set()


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
        self.misplaced: dict[str | None, Unusable] = {}
        """Files in folders that are not read, by the lesson that each is named for."""
        self.room = MAX_TOTAL_CODE
        for file in files:
            self._read(file)
        self._usual = [file for file in self.outlines.values() if not _aside(file.path)]
        self._aside = [file for file in self.outlines.values() if _aside(file.path)]

    def _read(self, file: Entry) -> None:
        if is_document(file.path):
            reason = f"{file.path} is a document. Hand in the .py file or the notebook."
            lesson = lesson_named(file.path.rpartition(".")[0], self.kit.ids)
            if lesson not in self.documents or not _is_text(file.path):
                self.documents[lesson] = Unusable(reason, file.path)
            return
        lesson = lesson_named(file.path, self.kit.ids)
        if not lesson and _aside(file.path) and self._is_beside_exercises(file.path):
            return  # it came along with a clone of the kit
        while file.path in self.named:  # a zip can hold one name twice
            file.at(f"again/{file.path}")
        self.places[file.path] = f"{self.label}/{file.name}"
        self.named[file.path] = lesson
        try:
            if self.room < 0:
                raise Unreadable(TOO_MUCH)
            outline = Outline(read_source(file))
        except Exception as error:  # whatever it is, the class goes on
            unusable = Unusable(f"{file.path} {why_unread(error)}.", file.path)
            if why_unread(error) == MISPLACED:
                self.misplaced.setdefault(self.named.pop(file.path), unusable)
            else:
                self.unreadable.append(unusable)
                self.notes.append(unusable.reason)
            return
        self.room -= len(outline.text)
        if lesson and _aside(file.path) and self._is_the_solution(outline, lesson):
            if not self._is_beside_exercises(file.path):
                self.notes.append(f"{file.path} is the kit's own solution, so it was passed over.")
            return
        self.outlines[file.path] = outline
        if lesson and self._is_misnamed(outline, lesson):
            self.named[file.path] = None

    def _is_the_solution(self, outline: Outline, lesson: str) -> bool:
        return self.kit.has_reference and outline.text == self.kit.solution(lesson)

    def _is_beside_exercises(self, path: str) -> bool:
        place = path.lower().partition(f"{_aside(path)}/")[0] + "exercises/"
        return any(other.lower().startswith(place) for other in self.paths)

    def _is_misnamed(self, outline: Outline, lesson: str) -> bool:
        names = self.kit.exercise_names
        if any(f"def {name}" in outline.text for name in names[lesson]):
            return False
        return any(_holds_most(outline, set(other)) for other in names.values())

    def is_scrap(self, file: Outline, lesson: str) -> bool:
        """Neither its name nor what it defines shows that it is the lesson's file."""
        exercises = set(self.kit.exercise_names[lesson])
        if is_named_only(file.path, lesson) or (
            len(exercises) > 1 and _holds_most(file, exercises)
        ):
            return False
        return self.named[file.path] != lesson or bool(file.answered & exercises)

    def find(self, lesson: str, imported: set[str]) -> Found | None:
        """Files under tests/ or solutions/ count only where there is no other work."""
        found = self._among(self._usual, lesson, imported)
        if self._aside and not (found and found.is_work()):
            other = self._among(self._aside, lesson, imported)
            if other and other.is_work() and not other.is_scrap():
                path = other.what.path or ""
                if _aside(path) == "solutions" and self._is_beside_exercises(path):
                    reason = f"{path} {IN_SOLUTIONS}"
                    return Found(self, lesson, Unusable(reason), is_guess=True)
                return other
        if self.misplaced and not (found and found.is_work()):
            unnamed = None if self._has_work() else self.misplaced.get(None)
            if misplaced := self.misplaced.get(lesson) or unnamed:
                return Found(self, lesson, misplaced, is_guess=True)
        return found

    def _has_work(self) -> bool:
        lessons = self.kit.exercise_names.values()
        return any(file.gives(names) for file in self.outlines.values() for names in lessons)

    def _among(self, files: list[Outline], lesson: str, imported: set[str]) -> Found | None:
        found = next(filter(None, self._candidates(files, lesson, imported)), None)
        if isinstance(found, Unusable):
            return Found(self, lesson, found, self.named.get(found.path or "") != lesson)
        if not found:
            return None
        if len(copies := _distinct(found, lesson)) == 1:
            return Found(self, lesson, copies[0])
        names = " and ".join(copy.path for copy in copies[:5])
        reason = f"{names} are different answers to {lesson}. Keep one."
        return Found(self, lesson, Unusable(reason), all(self.is_scrap(x, lesson) for x in copies))

    @cached_property
    def _functions(self) -> set[str]:
        return {name for x in self.outlines.values() for name in (*x.defined, *x.source.unrun)}

    def _candidates(
        self, files: list[Outline], lesson: str, imported: set[str]
    ) -> Iterator[list[Outline] | Unusable | None]:
        """Yield what could be taken for this lesson, from the surest to the least sure."""
        yield Unusable(self.refusal) if self.refusal else None
        exercises = set(self.kit.exercise_names[lesson])
        named = [file for file in files if self.named[file.path] == lesson]
        if not self.unreadable and None not in self.named.values():  # as in most attempts
            yield named if len(named) == 1 else None
            is_there = named or self.documents or not self.outlines
            if not is_there and exercises.isdisjoint(self._functions):
                return
        answers = [file for file in files if file.answered & exercises]
        whole = [file for file in answers if not self.is_scrap(file, lesson)]
        yield [file for file in whole if file in named]
        yield next((bad for bad in self.unreadable if self.named[bad.path or ""] == lesson), None)
        yield [file for file in whole if not named or self.named[file.path] is None]
        yield [file for file in named if file not in answers and file.gives(exercises)][:1]
        yield [file for file in named if file in answers]
        # A file of unknown contents may have held it, so a zero would not be fair.
        unknown = next((bad for bad in self.unreadable if self.named[bad.path or ""] is None), None)
        yield [
            file
            for file in answers
            if not unknown
            and self.named[file.path] is None
            and module_name(file.path) not in imported
            and self._can_be_called(file, lesson)
        ]
        yield sorted(named, key=lambda file: stem(file.path) != lesson)[:1]
        yield [file for file in files if file.defined >= exercises][:1]
        yield [file for file in files if exercises & file.source.unrun.keys()][:1]
        yield self.documents.get(lesson)
        yield unknown
        if not self.outlines:  # a plain text file is as likely to be a note
            yield next((x for x in self.documents.values() if not _is_text(x.path or "")), None)

    def _can_be_called(self, file: Outline, lesson: str) -> bool:
        """Whether one of its functions takes as many arguments as the exercise of that name."""
        stub = Outline(Source(lesson, (Cell(self.kit.stub(lesson)),)))
        names = file.answered.intersection(self.kit.exercise_names[lesson])
        return any(file.arguments(name) >= stub.arguments(name) for name in names)

    def twin_folders(self) -> list[str]:
        """A folder for a whole section of a class looks like one learner with several copies."""
        folders: dict[str | None, set[str]] = defaultdict(set)
        for path in self.outlines:
            if self.named[path] and "/" in path and not _aside(path):
                folders[self.named[path]].add(path.rpartition("/")[0])
        most = max(folders.values(), key=len, default=set())
        names = ", ".join(sorted(most)[:5])
        doubt = f"One lesson is in several folders ({names}). Are all of them this learner's?"
        return [doubt] if len(most) > 1 else []


def why_unread(error: Exception) -> str:
    """Words that follow a file's name."""
    return str(error) if isinstance(error, Unreadable) else f"was not read. {as_fault(error)[:-1]}"


def _aside(path: str) -> str:
    """The first folder on the path that is not meant for work, if any."""
    return next((folder for folder in path.lower().split("/")[:-1] if folder in ASIDE), "")


def _is_text(path: str) -> bool:
    return path.lower().endswith(".txt")


def _holds_most(outline: Outline, exercises: set[str]) -> bool:
    return 2 * len(outline.defined & exercises) > len(exercises)


def _distinct(copies: list[Outline], lesson: str) -> list[Outline]:
    """Leave out a copy that is the same as another, and a file that another only imports."""
    if len(copies) == 1:
        return copies
    by_code: dict[str, Outline] = {}
    written = [
        {n: squeezed(x) for n, x in c.source.answers.get(lesson, {}).items()} for c in copies
    ]
    filled = {pair for answers in written for pair in answers.items() if pair[1]}
    disagree = len(dict(filled)) < len(filled)  # a blank disagrees with nothing
    for copy in sorted(copies, key=lambda copy: stem(copy.path) != lesson):
        name = module_name(copy.path)
        if name == lesson or not any(name in c.imported for c in copies if c is not copy):
            lines = (line.rstrip() for line in copy.code.split("\n"))
            prose = str(sorted(written[copies.index(copy)].items())) if disagree else ""
            by_code.setdefault("\n".join(filter(None, lines)) + prose, copy)
    return list(by_code.values()) or copies
