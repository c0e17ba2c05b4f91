"""Find the learners in a folder or zip of submissions."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from grader.errors import BadInput
from grader.intake.entries import Entry, Refused, Unreadable
from grader.intake.files import could_be_work, is_litter, is_source, is_zip
from grader.intake.handins import HandIn, entry_at
from grader.intake.matching import stem
from grader.intake.platforms import sort_download

MAX_WRAPPERS = 3


def class_at(path: Path, output: Path, ids: list[str]) -> list[HandIn]:
    top = entry_at(path)
    if not top.is_dir and not is_zip(top.name):
        raise BadInput(f"{path} is neither a folder nor a zip. For one learner, use `grade check`.")
    try:
        entries = _listing(top)
        if output.resolve().parent == path.resolve():
            entries = [entry for entry in entries if entry.name != output.resolve().name]
        if _is_one_learners(entries, ids):
            raise BadInput(
                f"{path} holds one learner's work, not a class. Use `grade check`, or put it in a "
                "folder of submissions."
            )
        hand_ins = _download(top.name, entries) or _plain(_unwrapped(top, entries, ids))
    except Unreadable as error:
        raise BadInput(f"{path} {error}.") from error
    except Refused as refusal:
        raise BadInput(f"{path} cannot be used. {refusal}") from refusal
    if not hand_ins:
        raise BadInput(f"{path} holds no submissions. Give each learner a folder, zip or file.")
    return with_distinct_ids(hand_ins)


def _listing(entry: Entry) -> list[Entry]:
    if not entry.is_dir:
        from grader.intake.archives import open_zip

        entry = open_zip(entry)
    return [child for child in entry.children() if child.name == ".." or not is_litter(child.name)]


def _download(folder: str, entries: list[Entry], depth: int = 0) -> list[HandIn]:
    """A platform's download may lie inside a folder or zip that holds nothing else."""
    if found := sort_download(folder, entries):
        return found[0] + _plain(found[1])
    inner = _plain(entries)
    if len(inner) != 1 or depth == MAX_WRAPPERS:
        return []
    [entry] = inner[0].entries
    try:
        is_wrapper = entry.is_dir or is_zip(entry.name)
        return _download(entry.name, _listing(entry), depth + 1) if is_wrapper else []
    except (Unreadable, Refused):  # so it is one learner's, and their row will say what is wrong
        return []


def _unwrapped(top: Entry, entries: list[Entry], ids: list[str]) -> list[Entry]:
    """Zipping a class's folder puts that folder at the top of the zip."""
    if top.is_dir or len(entries) != 1 or not entries[0].is_dir:
        return entries
    inner = _listing(entries[0])
    return inner if len(_plain(inner)) > 1 and not _is_one_learners(inner, ids) else entries


def _is_one_learners(entries: list[Entry], ids: list[str]) -> bool:
    is_lesson = [is_source(entry.name) and stem(entry.name) in ids for entry in entries]
    return 2 * sum(is_lesson) > len(entries) or any(e.name == "exercises" for e in entries)


def _plain(entries: list[Entry]) -> list[HandIn]:
    work = [e for e in entries if e.is_dir or e.is_link or could_be_work(e.name)]
    ids = [entry.name if entry.is_dir else stem(entry.name) for entry in work]
    shared = Counter(ids)
    doubt = "Another submission has nearly this name. Check whether both are one learner's."
    return [
        HandIn(id, [entry]) if shared[id] == 1 else HandIn(entry.name, [entry], doubts=[doubt])
        for id, entry in zip(ids, work)
    ]


def with_distinct_ids(hand_ins: list[HandIn]) -> list[HandIn]:
    """Two learners are never merged, even if they come under one id."""
    taken = {hand_in.id for hand_in in hand_ins}
    shared = Counter(hand_in.id for hand_in in hand_ins)
    for hand_in in hand_ins:
        if shared[id := hand_in.id] > 1:
            hand_in.doubts.append(f"Another submission has the id {id} too. Check whose it is.")
            numbered = (f"{id} ({number})" for number in range(1, len(taken) + shared[id] + 2))
            hand_in.id = next(new for new in numbered if new not in taken)
            taken.add(hand_in.id)
    return hand_ins
