"""Recognise a course platform's download by its layout, and sort its files by learner."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import copy
from itertools import takewhile
from typing import Any

from grader.errors import BadInput
from grader.intake.entries import Entry, Unreadable
from grader.intake.handins import HandIn

CANVAS = re.compile(
    r"(?:(?P<early>LATE_)?(?P<anonymous>anon_[^\W_]+)"
    r"|(?P<name>.+?(?:_\d\d?)?)(?P<late>_LATE|_late)?_(?P<id>\d+))"
    r"_(?:\d{3,}_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
BLACKBOARD = re.compile(r"(?P<who>.+)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
RECEIPT = re.compile(r"Name: *(?P<name>.*) \((?P<id>[^()]+)\)")
CLASSROOM = re.compile(r"(?P<prefix>.+?)(_submissions_.*|-submissions)(\.zip)?")
GRADESCOPE = "submission_metadata.yml"
MAX_METADATA = 256 * 2**20

Sorted = tuple[list[HandIn], list[Entry]]
"""The hand-ins that a platform's layout accounts for, and the entries that it does not."""


def sort_download(folder: str, entries: list[Entry]) -> Sorted | None:
    if metadata := next((entry for entry in entries if entry.name == GRADESCOPE), None):
        return _gradescope(metadata, entries)
    for pattern, group in ((MOODLE, _moodle), (BLACKBOARD, _blackboard), (CANVAS, _canvas)):
        matches = [(pattern.fullmatch(entry.name), entry) for entry in entries]
        found = [(match, entry) for match, entry in matches if match]
        rest = [entry for match, entry in matches if not match]
        if len(found) >= max(1, len(rest)) and (hand_ins := list(group(found))):
            return hand_ins, rest
    return _classroom(folder, entries)


Found = list[tuple[re.Match[str], Entry]]


def _canvas(found: Found) -> Iterator[HandIn]:
    if any(entry.is_dir for _, entry in found):  # Canvas writes only files
        return
    for (id, name), group in _grouped(found, lambda m: (m["anonymous"] or m["id"], m["name"])):
        entries = [_renamed(entry, match["file"] or match["entry"]) for match, entry in group]
        late = any(match["late"] or match["early"] for match, _ in group)
        yield HandIn(id, entries, name=name or "", late=late, platform="canvas")


def _moodle(found: Found) -> Iterator[HandIn]:
    for (id, name), group in _grouped(found, lambda m: (m["id"] or m["name"], m["name"])):
        entries = []
        for match, entry in group:
            entries += entry.children() if entry.is_dir else [_renamed(entry, match["file"])]
        yield HandIn(id, entries, name=name, platform="moodle")


def _blackboard(found: Found) -> Iterator[HandIn]:
    assignment = _shared_prefix([match["who"] for match, _ in found], "_")
    for who, group in _grouped(found, lambda match: match["who"]):
        times = sorted({match["time"] for match, _ in group})
        latest = [(match, entry) for match, entry in group if match["time"] == times[-1]]
        entries = [_renamed(entry, match["file"]) for match, entry in latest if match["file"]]
        hand_in = HandIn(who.removeprefix(assignment), entries, platform="blackboard")
        for receipt in (entry for match, entry in latest if not match["file"]):
            if (named := RECEIPT.match(_text_of(receipt))) and who.endswith(named["id"]):
                hand_in.id, hand_in.name = named["id"], named["name"]
        hand_in.notes += _latest_of(times)
        yield hand_in


def _gradescope(metadata: Entry, entries: list[Entry]) -> Sorted:
    import yaml

    by_name = {entry.name: entry for entry in entries}
    attempts: dict[tuple[str, ...], list[tuple[str, str, str]]] = defaultdict(list)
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
            for person in people:
                attempts[person].append((facts.get(":created_at", ""), folder, group))
    except (yaml.YAMLError, Unreadable, AttributeError, KeyError, TypeError) as error:
        raise BadInput(f"{GRADESCOPE} cannot be read. Export the submissions again.") from error
    hand_ins = []
    for (sid, email, name), made in attempts.items():
        _, folder, group = max(made)
        files = [by_name[folder]] if folder in by_name else []
        hand_in = HandIn(sid or email or name, files, name=name, platform="gradescope")
        hand_in.aliases, hand_in.group = [email], group
        hand_in.notes += _latest_of(sorted(time for time, _, _ in made))
        hand_ins.append(hand_in)
    listed = {folder for made in attempts.values() for _, folder, _ in made}
    return hand_ins, [entry for entry in entries if entry.name not in listed]


def _classroom(folder: str, entries: list[Entry]) -> Sorted | None:
    clones = [entry for entry in entries if entry.is_dir]
    if named := CLASSROOM.fullmatch(folder):
        prefix = f"{named['prefix']}-"
    elif any(entry.name == "scores.csv" for entry in entries):
        prefix = _shared_prefix([clone.name for clone in clones], "-").removesuffix("group-")
    else:
        return None
    clones = [clone for clone in clones if prefix and clone.name.startswith(prefix)]
    hand_ins = [HandIn(c.name.removeprefix(prefix), [c], platform="classroom50") for c in clones]
    return (hand_ins, [entry for entry in entries if entry not in clones]) if clones else None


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


def _latest_of(times: list[str]) -> list[str]:
    return [f"Of {len(times)} attempts, the latest counts: {times[-1]}."] if times[1:] else []


def _text_of(entry: Entry) -> str:
    try:
        return entry.read(2**20).decode("utf-8-sig", errors="replace")
    except Unreadable:
        return ""
