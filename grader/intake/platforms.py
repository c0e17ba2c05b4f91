"""Find the attempts in a download: a course platform's layout, or an entry for each learner."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any

from grader.errors import BadInput
from grader.intake.attempts import Attempt, entry_at
from grader.intake.entries import Entry, Refused, Unreadable, open_zip
from grader.intake.files import could_be_work, is_litter, is_source, is_zip
from grader.intake.matching import stem

CANVAS = re.compile(
    r"(?:(?P<early>LATE_)?(?P<anonymous>anon_[^\W_]+)"
    r"|(?P<name>.+?(?:_\d\d?)?)(?P<late>_LATE|_late)?_(?P<id>\d+))"
    r"_(?:(?P<order>\d{3,})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
BLACKBOARD = re.compile(r"(?P<who>.+)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
RECEIPT = re.compile(r"Name: *(?P<name>.*) \((?P<id>[^()]+)\)")
CLASSROOM = re.compile(r"(?P<prefix>.+?)(_submissions_.*|-submissions)(\.zip)?")
GRADESCOPE = "submission_metadata.yml"
MAX_WRAPPERS = 3
MAX_METADATA = 256 * 2**20

Sorted = tuple[list[Attempt], list[Entry]]
"""The attempts that a platform's layout accounts for, and the entries that it does not."""
Found = list[tuple[re.Match[str], Entry]]


def attempts_at(path: Path, out: Path, ids: list[str], known: Collection[str]) -> list[Attempt]:
    """`known` has the ids of the class so far, by which one learner's own file is recognised."""
    top = entry_at(path)
    alone = (_by_platform("", [top]) or (_plain([top]), []))[0]
    is_named = any(one.platform or one.id in known for one in alone)
    one_learners = BadInput(
        f"{path} holds one learner's work, not a class. Use `grade check`, or put it in a folder "
        "of submissions, under that learner's id."
    )
    if not top.is_dir and not is_zip(top.name):
        if not is_named:
            raise one_learners
        return alone
    try:
        entries = _without(out.resolve(), path.resolve(), _listing(top))
        if _is_one_learners(entries, ids):
            if not is_named:
                raise one_learners
            return alone
        if not (attempts := _download(top.name, entries)):
            attempts = _plain(_unwrapped(top, entries, ids))
            could_be_own = not top.is_dir or any(one.platform for one in alone)
            if is_named and could_be_own and not any(one.id in known for one in attempts):
                attempts = alone if alone[0].id in known or not attempts[1:] else attempts
    except Unreadable as error:
        raise BadInput(f"{path} {error}.") from error
    except Refused as refusal:
        raise BadInput(f"{path} cannot be used. {refusal}") from refusal
    if not attempts:
        raise BadInput(f"{path} holds no submissions. Give each learner a folder, zip or file.")
    return _kept_apart(attempts)


def _without(out: Path, folder: Path, entries: list[Entry]) -> list[Entry]:
    """Leave out the assignment folder, and a folder around it that holds no work."""
    way = out.relative_to(folder).parts if out.is_relative_to(folder) else ()
    return [
        entry
        for entry in entries
        if (entry.name,) != way[:1] or (way[1:] and any(Attempt("", entries=[entry]).files()))
    ]


def _kept_apart(attempts: list[Attempt]) -> list[Attempt]:
    """Two names are two learners, even if they come under one id."""
    names = defaultdict(set)
    for attempt in attempts:
        names[attempt.id].add(attempt.name)
    for attempt in attempts:
        if len(names[id := attempt.id]) > 1:
            attempt.doubts.append(f"Another submission has the id {id} too. Check whose it is.")
            attempt.id = f"{id} ({attempt.name})" if len(names[id] - {""}) > 1 else id
    return attempts


def _listing(entry: Entry) -> list[Entry]:
    if not entry.is_dir:
        entry = open_zip(entry)
    return [child for child in entry.children() if child.name == ".." or not is_litter(child.name)]


def _download(folder: str, entries: list[Entry], depth: int = 0) -> list[Attempt]:
    """A platform's download may lie inside a folder or zip that holds nothing else."""
    if found := _by_platform(folder, entries):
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


def _plain(entries: list[Entry]) -> list[Attempt]:
    work = [e for e in entries if e.is_dir or e.is_link or could_be_work(e.name)]
    ids = [entry.name if entry.is_dir else stem(entry.name) for entry in work]
    shared = Counter(ids)
    doubt = "Another submission has nearly this name. Check whether both are one learner's."
    return [
        Attempt(
            id if shared[id] == 1 else entry.name,
            entries=[entry],
            doubts=[doubt] * (shared[id] > 1),
        )
        for id, entry in zip(ids, work)
    ]


def _by_platform(folder: str, entries: list[Entry]) -> Sorted | None:
    if metadata := next((entry for entry in entries if entry.name == GRADESCOPE), None):
        return _gradescope(metadata, entries)
    for pattern, group in ((MOODLE, _moodle), (BLACKBOARD, _blackboard), (CANVAS, _canvas)):
        matches = [(pattern.fullmatch(entry.name), entry) for entry in entries]
        found = [(match, entry) for match, entry in matches if match]
        rest = [entry for match, entry in matches if not match]
        if len(found) >= max(1, len(rest)) and (attempts := list(group(found))):
            return attempts, rest
    return _classroom(folder, entries)


def _canvas(found: Found) -> Iterator[Attempt]:
    if any(entry.is_dir for _, entry in found):  # Canvas writes only files
        return
    for (id, name), group in _grouped(found, lambda m: (m["anonymous"] or m["id"], m["name"])):
        entries = [_renamed(entry, match["file"] or match["entry"]) for match, entry in group]
        late = any(match["late"] or match["early"] for match, _ in group)
        order = max(int((match["order"] or "0")[:18]) for match, _ in group)  # the attachment's id
        yield Attempt(id, name or "", "canvas", order=order, late=late, entries=entries)


def _moodle(found: Found) -> Iterator[Attempt]:
    for (id, name), group in _grouped(found, lambda m: (m["id"] or m["name"], m["name"])):
        entries = []
        for match, entry in group:
            entries += entry.children() if entry.is_dir else [_renamed(entry, match["file"])]
        yield Attempt(id, name, "moodle", entries=entries)


def _blackboard(found: Found) -> Iterator[Attempt]:
    assignment = _shared_prefix([match["who"] for match, _ in found], "_")
    for who, group in _grouped(found, lambda match: match["who"]):
        id, name = who.removeprefix(assignment), ""
        for receipt in (entry for match, entry in group if not match["file"]):
            if (named := RECEIPT.match(_text_of(receipt))) and who.endswith(named["id"]):
                id, name = named["id"], named["name"]
        for time, files in _grouped(group, lambda match: match["time"]):
            entries = [_renamed(entry, match["file"]) for match, entry in files if match["file"]]
            time = "{}-{}-{}T{}:{}:{}".format(*time.split("-"))
            yield Attempt(id, name, "blackboard", time, entries=entries)


def _gradescope(metadata: Entry, entries: list[Entry]) -> Sorted:
    import yaml

    by_name = {entry.name: entry for entry in entries}
    attempts = []
    try:
        # This loader makes only text, so a student number such as 0012 stays as it is.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        for folder, facts in yaml.load(metadata.read(MAX_METADATA), loader).items():
            people = [
                tuple(one.get(key, "") for key in (":sid", ":email", ":name"))
                for one in facts[":submitters"] or [{":name": folder}]
            ]
            members = sorted(sid or email or name for sid, email, name in people)
            group = " + ".join(members) if members[1:] else ""
            time = _in_utc(facts.get(":created_at", ""))
            files = [by_name.pop(folder)] if folder in by_name else []
            for sid, email, name in people:
                attempt = Attempt(sid or email or name, name, "gradescope", time, entries=files)
                attempt.aliases, attempt.group = [email] if email else [], group
                attempts.append(attempt)
    except (yaml.YAMLError, Unreadable, AttributeError, KeyError, TypeError) as error:
        raise BadInput(f"{GRADESCOPE} cannot be read. Export the submissions again.") from error
    return attempts, list(by_name.values())


def _in_utc(time: str) -> str:
    """Gradescope writes the course's own offset, which changes in spring and autumn."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", time))
        return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()
    return time


def _classroom(folder: str, entries: list[Entry]) -> Sorted | None:
    clones = [entry for entry in entries if entry.is_dir]
    if named := CLASSROOM.fullmatch(folder):
        prefix = f"{named['prefix']}-"
    elif any(entry.name == "scores.csv" for entry in entries):
        prefix = _shared_prefix([clone.name for clone in clones], "-").removesuffix("group-")
    else:
        return None
    clones = [clone for clone in clones if prefix and clone.name.startswith(prefix)]
    attempts = [
        Attempt(c.name.removeprefix(prefix), "", "classroom50", entries=[c]) for c in clones
    ]
    return (attempts, [entry for entry in entries if entry not in clones]) if clones else None


def _grouped(found: Found, key: Callable[[re.Match[str]], Any]) -> list[tuple[Any, Found]]:
    groups = defaultdict(list)
    for match, entry in found:
        groups[key(match)].append((match, entry))
    return list(groups.items())


def _renamed(entry: Entry, name: str) -> Entry:
    """The file under the name that the learner gave it, by which their imports know it."""
    renamed = copy(entry)
    renamed.name = name
    return renamed


def _shared_prefix(names: list[str], separator: str) -> str:
    """The leading words that all these names have, short of anyone's last."""
    columns = zip(*(name.split(separator)[:-1] for name in names))
    return "".join(w[0] + separator for w in takewhile(lambda w: len(set(w)) == 1, columns))


def _text_of(entry: Entry) -> str:
    try:
        return entry.read(2**20).decode("utf-8-sig", errors="replace")
    except Unreadable:
        return ""
