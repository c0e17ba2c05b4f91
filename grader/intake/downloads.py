"""Find the attempts in what an instructor gives: a download, a folder of learners, or one file."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from grader.errors import BadInput
from grader.intake.attempts import Attempt, entry_at
from grader.intake.entries import Entry, Refused, Unreadable, open_zip
from grader.intake.files import PRINTED, could_be_work, is_litter, is_source, is_zip
from grader.intake.names import stem
from grader.intake.platforms import by_platform

# What platforms call a download. Moodle's is course-assignment-number.
DOWNLOAD = re.compile(r"(?i)submissions|gradebook_|export|download|-.+-\d+(\.zip)?$")
SYSTEM_FILES = (".DS_Store", "__MACOSX", "._", "Thumbs.db", "desktop.ini")
MAX_WRAPPERS = 3


class Download(NamedTuple):
    attempts: list[Attempt]
    passed_over: list[str]
    """The name of every entry that is in no attempt."""


def download_at(path: Path, out: Path, ids: list[str], known: Collection[str]) -> Download:
    """`known` has the ids of the class so far, by which one learner's own file is recognised."""
    top = entry_at(path)
    alone = _sorted("", [top], known)
    by_platforms_name = [one.id for one in alone.attempts if one.platform]
    if any(id in known for id in by_platforms_name):  # what it holds is the learner's to name
        return alone
    is_named = bool(by_platforms_name) or _id_of(top) in known
    try:
        is_folder = top.is_dir or is_zip(top.name)
        entries = _without(out.resolve(), path.resolve(), _listing(top)) if is_folder else []
        download = _unwrapped(top, entries, ids, known)
    except (Unreadable, Refused) as error:
        if is_named:  # their row will say what is wrong
            return alone
        why = f"{error}." if isinstance(error, Unreadable) else f"cannot be used. {error}"
        raise BadInput(f"{path} {why}") from error
    if is_named:
        others = [one for one in download.attempts if one.id != _id_of(top)]
        is_class = by_platforms_name and others[1:] and not _has_lessons(entries, ids)
        if is_class or any(one.id in known for one in others):
            raise BadInput(
                f"{path} is named like one learner's, and seems to hold other learners' work. "
                "If it is a class, rename it. If it is that learner's, put it in a folder."
            )
        return alone
    if not is_folder or _is_one_learners(entries, ids):
        raise BadInput(
            f"{path} holds one learner's work, not a class. Use `grade check`, or put it in a "
            "folder of submissions, under that learner's id."
        )
    if not download.attempts:
        raise BadInput(f"{path} holds no submissions. Give each learner a folder, zip or file.")
    _keep_apart(download.attempts)
    return download


def _listing(entry: Entry) -> list[Entry]:
    children = (entry if entry.is_dir else open_zip(entry)).children()
    return [child for child in children if not child.name.startswith(SYSTEM_FILES)]


def _without(out: Path, folder: Path, entries: list[Entry]) -> list[Entry]:
    """Leave out the assignment folder, and a folder around it that holds no work."""
    way = out.relative_to(folder).parts if out.is_relative_to(folder) else ()
    return [
        entry
        for entry in entries
        if (entry.name,) != way[:1] or (way[1:] and any(Attempt("", entries=[entry]).files()))
    ]


def _unwrapped(
    top: Entry, entries: list[Entry], ids: list[str], known: Collection[str], depth: int = 0
) -> Download:
    """A class may lie in a folder or zip that is alone. A learner's own is never taken for one."""
    here = _sorted(top.name, entries, known)
    if len(here.attempts) != 1 or depth == MAX_WRAPPERS:
        return here
    [only] = here.attempts
    if only.platform or only.id in known:
        return here
    [entry] = only.entries
    try:
        inner = _listing(entry) if entry.is_dir or is_zip(entry.name) else []
        inside = _unwrapped(entry, inner, ids, known, depth + 1)
    except Unreadable, Refused, BadInput:
        if DOWNLOAD.search(entry.name):
            raise
        return here  # it is one learner's, and their row will say what is wrong
    is_platforms = any(one.platform for one in inside.attempts)
    if _has_lessons(inner, ids) or not (is_platforms or inside.attempts[1:]):
        return here
    # Zipping a class's folder puts that folder at the top of the zip.
    if (entry.is_dir and not top.is_dir) or DOWNLOAD.search(entry.name):
        return Download(inside.attempts, here.passed_over + inside.passed_over)
    if is_platforms:
        only.doubts.append(f"If {entry.name} is a whole class's download, give it as the path.")
    return here


def _is_one_learners(entries: list[Entry], ids: list[str]) -> bool:
    names = [entry.name for entry in entries if not is_litter(entry.name)]
    lessons = [name for name in names if is_source(name) and stem(name) in ids]
    return 2 * len(lessons) > len(names) or "exercises" in names


def _has_lessons(entries: list[Entry], ids: list[str]) -> bool:
    """A weaker sign of one learner's work: as many lessons as folders and zips."""
    lessons = sum(is_source(entry.name) and stem(entry.name) in ids for entry in entries)
    folders = sum(not is_litter(e.name) and (e.is_dir or is_zip(e.name)) for e in entries)
    return lessons >= max(1, folders) or _is_one_learners(entries, ids)


def _sorted(folder: str, entries: list[Entry], known: Collection[str]) -> Download:
    attempts, rest = by_platform(folder, entries)
    shown = [entry for entry in rest if entry.name == ".." or not is_litter(entry.name)]
    work = [e for e in shown if e.is_dir or e.is_link or could_be_work(e.name)]
    shared = Counter(map(_id_of, work))
    for entry in work:
        if shared[id := _id_of(entry)] == 1:
            attempts.append(Attempt(id, entries=[entry]))
        else:
            doubt = "Another submission has nearly this name. Check whether both are one learner's."
            attempts.append(Attempt(entry.name, entries=[entry], doubts=[doubt]))
    used = set(work)
    for entry in rest:  # such as a PDF, where it is all that a learner handed in
        id = _id_of(entry)
        if id not in shared and (id in known or (id and entry.name.lower().endswith(PRINTED))):
            attempts.append(Attempt(id, entries=[entry]))
            used.add(entry)
    for attempt in attempts:  # macOS writes an accent apart from its letter
        attempt.id, attempt.name = normalize("NFC", attempt.id), normalize("NFC", attempt.name)
    return Download(attempts, [entry.name for entry in rest if entry not in used])


def _id_of(entry: Entry) -> str:
    name = normalize("NFC", entry.name)
    if entry.is_dir or entry.is_link or could_be_work(name):
        return name if entry.is_dir else stem(name)
    return "" if is_litter(name) else name.rpartition(".")[0] or name


def _keep_apart(attempts: list[Attempt]) -> None:
    """Two names are two learners, even if they come under one id. The roster settles a guess."""
    sure = [attempt for attempt in attempts if not attempt.readings]
    names = defaultdict(set)
    for attempt in sure:
        names[attempt.id, attempt.platform].add(attempt.name)
    for attempt in sure:
        if len(names[attempt.id, attempt.platform]) > 1:
            attempt.doubts.append(f"Another submission has the id {attempt.id}. Check whose it is.")
            attempt.id = f"{attempt.id} ({attempt.name})"
