"""List the files in an attempt that could be a learner's work, within the stated limits."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from grader.intake.entries import Entry, OnDisk, Refused, Unread, Unreadable, open_zip

MAX_DEPTH = 20
MAX_ZIP_DEPTH = 3
MAX_ZIPS = 50
MAX_FILES = 500
MAX_OTHERS = 5000
MAX_UNPACKED = 2**30
NOTEBOOKS = (".ipynb", ".ipynb.txt", ".ipynb.json")
SOURCES = (".py", ".py.txt", *NOTEBOOKS)
OTHER_ARCHIVES = (
    *(".7z", ".rar", ".zipx", ".tar", ".tgz", ".tbz", ".tbz2", ".txz"),
    *(".gz", ".bz2", ".xz", ".zst", ".lz", ".lzma"),
)
PRINTED = (".doc", ".docx", ".odt", ".pages", ".pdf", ".rtf")
DOCUMENTS = (*PRINTED, ".html", ".txt")
ANYWHERE = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "dist-packages"}
ASIDE = {"solutions", "tests"}
BESIDE_EXERCISES = {"benchmarks", "build", "corpora", "demos", "docs", "examples", "scripts"}
BOILERPLATE = ("readme", "license", "thumbs.db", "desktop.ini", "result.json", "results.json")
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
ASSIGNMENT_MARKS = {"assignment.toml", "handins"}
KIT_MARKS = {"exercises", "corpora", "grader"}
NEVER_WORK = {  # these hold other code, or copies that a program made of the lessons
    *ANYWHERE,
    *(".git", ".github", ".grade", ".history", ".idea", ".ipynb_checkpoints", ".venv"),
    *(".virtual_documents", ".vscode", "build", "builtin", "demos", "templates", "tests"),
}
LIKE_WORK = re.compile(r"(?i)ex\d|.*\.ipynb")
MAX_MISPLACED = 50
MISPLACED = "is in a folder that is not read. If it is an answer, it belongs in exercises/"


def is_source(name: str) -> bool:
    return name.lower().endswith(SOURCES)


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_document(name: str) -> bool:
    return name.lower().endswith(DOCUMENTS) and not is_source(name)


def could_be_work(name: str) -> bool:
    return is_source(name) or is_zip(name) or name.lower().endswith(OTHER_ARCHIVES)


def files_at(path: Path, zips: bool = True) -> list[Entry]:
    return files_in([OnDisk(path)], zips)


def files_in(entries: list[Entry], zips: bool = True, strays: bool = False) -> list[Entry]:
    """The files of what was handed in. Where that is one folder or zip, paths start inside it.

    With `strays`, also what may be work in the wrong place or, failing all else, the wrong form."""
    walk = Walk(zips, strays)
    files = walk.entry(entries[0], "", 0) if len(entries) == 1 else walk.folder(entries, "", 0)
    found = list(files)
    unknown = [] if any(is_source(file.path) for file in found) else walk.unknown[:5]
    return found + unknown + walk.misplaced[:MAX_MISPLACED]


class Walk:
    def __init__(self, zips: bool, strays: bool) -> None:
        self._zips, self._strays = zips, strays
        self._zip_depth = self._zips_opened = self._files = self._others = self._unpacked = 0
        self.unknown: list[Entry] = []
        self.misplaced: list[Entry] = []
        self._glances = 0

    def folder(self, entries: list[Entry], prefix: str, depth: int) -> Iterator[Entry]:
        names = {entry.name for entry in entries}
        if depth > MAX_DEPTH:
            raise Refused(f"Its folders are nested more than {MAX_DEPTH} deep.")
        if ".." in names:
            raise Refused("Its zip holds a name that leads outside it. Zip the folder again.")
        if prefix and (ENVIRONMENT_MARKS & names or names >= ASSIGNMENT_MARKS):
            return
        for entry in entries:
            name = entry.name
            if is_zip(name) and ("exercises" in names or not self._zips):
                continue  # an earlier pack of the same work
            if is_litter(name) and not entry.is_dir:
                self._pass_over(entry, prefix + name, "is hidden, so it is not read. Rename it")
            elif not (entry.is_dir and (is_litter(name) or is_other_folder(name, names))):
                yield from self.entry(entry, prefix + name, depth + 1)
            elif self._strays and name.lower() in ASIDE:
                yield from self._aside(entry, prefix + name, depth + 1, names)
            elif self._strays:
                is_ours = "solutions" in names and name in BESIDE_EXERCISES - {"docs"}
                with suppress(Refused):
                    self._glance(entry, prefix + name, depth + 1, is_ours)

    def _glance(self, folder: Entry, path: str, depth: int, is_ours: bool) -> None:
        """Name what may be work in a folder that is not read. Among the kit's own code, only a
        file that is named like a lesson may be."""
        if folder.name in NEVER_WORK or depth > MAX_DEPTH or self._glances > MAX_OTHERS:
            return
        entries = folder.children()
        names = {entry.name for entry in entries}
        self._glances += len(entries)
        if ENVIRONMENT_MARKS & names or names >= ASSIGNMENT_MARKS:
            return
        is_ours = is_ours or (folder.name == "grader" and "__init__.py" in names)
        for entry in entries:
            if entry.is_dir:
                if not is_ours:
                    self._glance(entry, f"{path}/{entry.name}", depth + 1, is_ours)
            elif (
                could_be_work(entry.name)
                and not is_litter(entry.name)
                and (not is_ours or LIKE_WORK.match(entry.name))
            ):
                self.misplaced.append(Unread(f"{path}/{entry.name}", MISPLACED))

    def _aside(self, folder: Entry, path: str, depth: int, siblings: set[str]) -> Iterator[Entry]:
        """A clone's own tests hold sample answers, but only in folders further down."""
        is_clone = not KIT_MARKS.isdisjoint(siblings)
        kept = [
            entry
            for entry in folder.children()
            if not entry.name.startswith(("test_", "conftest."))
            and (is_source(entry.name) or not is_clone)
        ]
        yield from self.folder(kept, f"{path}/", depth)

    def _pass_over(self, entry: Entry, path: str, why: str) -> None:
        name = entry.name
        if is_litter(name):
            could_be = is_source(name) and not name.startswith(("._", ".#", "~$"))
        else:
            could_be = not name.lower().startswith(BOILERPLATE)
        if self._strays and could_be:
            self.unknown.append(Unread(path, why))

    def entry(self, entry: Entry, path: str, depth: int) -> Iterator[Entry]:
        inside, path = f"{path}/" if path else "", path or entry.name
        self._count(entry, path)
        if entry.is_dir:
            yield from self.folder(entry.children(), inside, depth)
        elif is_zip(entry.name):
            yield from self._zip(entry, path, inside, depth)
        elif is_source(path):
            yield entry.at(path)
        elif self._others < MAX_OTHERS:
            self._others += 1
            if entry.name.lower().endswith(OTHER_ARCHIVES):
                yield Unread(path, "is a kind of archive that is not read. Use a zip")
            elif is_document(path) or (entry.is_link and "." not in entry.name):
                yield entry.at(path)
            else:
                self._pass_over(entry, path, "is not a .py file or a notebook")

    def _zip(self, entry: Entry, path: str, inside: str, depth: int) -> Iterator[Entry]:
        self._zips_opened += 1
        if self._zip_depth == MAX_ZIP_DEPTH or self._zips_opened > MAX_ZIPS:
            raise Refused(f"It has over {MAX_ZIPS} zips, or zips over {MAX_ZIP_DEPTH} deep.")
        try:
            entries = open_zip(entry).children()
        except Unreadable as error:
            yield Unread(path, str(error))
            return
        self._zip_depth += 1
        yield from self.folder(entries, inside, depth)
        self._zip_depth -= 1

    def _count(self, entry: Entry, path: str) -> None:
        if entry.packed_size is not None and entry.is_link:
            raise Refused(f"Its zip holds a link, {path}. Zip the files themselves.")
        self._unpacked += entry.packed_size or 0
        if self._unpacked > MAX_UNPACKED:
            raise Refused(f"It unpacks to over {MAX_UNPACKED // 2**30} GB. Zip only the lessons.")
        self._files += is_source(entry.name)
        if self._files > MAX_FILES:
            raise Refused(f"It holds more than {MAX_FILES} source files. Hand in only the lessons.")


def is_litter(name: str) -> bool:
    """Whether an operating system, an editor or a tool left this file or folder."""
    return name.startswith((".", "~$")) or name in ANYWHERE or name.endswith(".egg-info")


def is_other_folder(name: str, siblings: Collection[str]) -> bool:
    """Whether a folder came along with a clone of the kit."""
    if name.lower() == "solutions":
        return not KIT_MARKS.isdisjoint(siblings)
    return name in ("grader", "tests") or (name in BESIDE_EXERCISES and "exercises" in siblings)
