"""Read each platform's layout. An id comes only from the part of a name that the platform wrote."""

import csv
import re
from collections import defaultdict
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime

from grader.errors import BadInput
from grader.intake.attempts import Attempt
from grader.intake.entries import Entry, Unreadable

# Each comes before the learner's own name for the file, so the first in a name is the true one.
MARKER = re.compile(
    r"_assignsubmission_[a-z]+_?|_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_|(?P<receipt>\.txt)\Z)"
)
CANVAS = re.compile(
    r"(?a)(?!gradebook_)"  # as Blackboard names a whole download
    r"(?:(?P<early>LATE_)?(?P<anonymous>anon_[^\W_]+)"
    r"|(?P<name>.+?)(?P<late>_LATE|_late)?_(?P<id>\d++))"
    r"_(?:(?P<order>\d{3,18})_|(?=(?:text|link)\.html\Z))"
)
CANVAS_NAME = re.compile(r"[^\sA-Z]*")
CANVAS_ORDER = re.compile(r"(?a)(\d{3,18})_|(?=(?:text|link)\.html\Z)")
DATE = re.compile(r"20\d\d([01]\d[0-3]\d)?")
RECEIPT = re.compile(r"Name:(?P<name>.{0,500}) \((?P<id>[^()\n]+)\)")
CLASSROOM = re.compile(r"(?P<prefix>.+?)(_submissions_|-submissions(\.zip)?$)")
GRADESCOPE = "submission_metadata.yml"
SCORES = "scores.csv"
MAX_METADATA = 256 * 2**20

Sorted = tuple[list[Attempt], list[Entry]]
"""The attempts that a platform's layout accounts for, and the entries that it does not."""


def by_platform(folder: str, entries: list[Entry]) -> Sorted:
    if metadata := next((entry for entry in entries if entry.name == GRADESCOPE), None):
        return _gradescope(metadata, [entry for entry in entries if entry is not metadata])
    attempts, rest = _classroom(folder, entries)
    parts = {entry: part for entry in rest if (part := _part(entry))}
    return attempts + _joined(list(parts.values())), [e for e in rest if e not in parts]


def _part(entry: Entry) -> Attempt | None:
    """The part of an attempt that one entry is, whatever else is in the download."""
    if marker := MARKER.search(entry.name, 1):
        earlier = CANVAS.match(entry.name, 0, marker.start())
        if not (earlier and CANVAS_NAME.fullmatch(earlier["name"] or "")):
            return (_blackboard if marker["time"] else _moodle)(entry, marker)
    match = CANVAS.match(entry.name)
    return _canvas(entry, match) if match and not entry.is_dir else None


def _joined(parts: list[Attempt]) -> list[Attempt]:
    groups = defaultdict(list)
    for part in parts:
        who = part.label or (part.id, part.name, *part.readings)
        groups[part.platform, who, part.time].append(part)
    attempts = []
    for group in groups.values():
        attempt = min(group, key=lambda part: bool(part.readings))  # a receipt settles the id
        attempt.entries = [entry for part in group for entry in part.entries]
        attempt.order = max(part.order for part in group)
        attempt.late = any(part.late for part in group)
        attempts.append(attempt)
    return attempts


def _canvas(entry: Entry, match: re.Match[str]) -> Attempt | None:
    id, name, order = match["anonymous"] or match["id"], match["name"] or "", match["order"] or "0"
    end, readings, late = match.end(), [], bool(match["late"] or match["early"])
    third = name and not late and match["order"] and CANVAS_ORDER.match(entry.name, end)
    # With a third number, either the name ends in one, as team_101 does, or the file's name starts
    # with one. Uploads outnumber users, and a number in a name is short.
    if third and (not third[1] or int(third[1]) > int(order) or len(id) < 3):
        readings = [id, order]
        if len(id) < 4:
            name, id, order, end = f"{name}_{id}", order, third[1] or "0", third.end()
    elif DATE.fullmatch(id) and 0 < int(order) < int(id):  # somebody's own name_date_time_file
        return None
    files = [_renamed(entry, entry.name[end:])]
    return Attempt(id, name, "canvas", "", int(order), late, readings=readings, entries=files)


def _moodle(entry: Entry, marker: re.Match[str]) -> Attempt:
    name, _, id = (who := entry.name[: marker.start()]).rpartition("_")
    if not (name and id.isdecimal()):  # the default group has no number
        name = id = who
    files = entry.children() if entry.is_dir else [_renamed(entry, entry.name[marker.end() :])]
    return Attempt(id, name, "moodle", entries=files)


def _blackboard(entry: Entry, marker: re.Match[str]) -> Attempt:
    """The label is title_username. Both may hold underscores, but only the title a space."""
    label = entry.name[: marker.start()]
    time = "{}-{}-{}T{}:{}:{}".format(*marker["time"].split("-"))
    files = [] if marker["receipt"] else [_renamed(entry, entry.name[marker.end() :])]
    named = RECEIPT.match(_text_of(entry)) if marker["receipt"] else None
    if named and f"_{label}".endswith(f"_{named['id']}"):
        name = named["name"].strip()
        return Attempt(named["id"], name, "blackboard", time, label=label, entries=files)
    readings = [end for end in _endings(label, "_") if " " not in end] or [label]
    id = next(end for end in readings if end == readings[-1] or not re.match(r"\d+_", end))
    return Attempt(id, "", "blackboard", time, label=label, readings=readings, entries=files)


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


def _classroom(folder: str, entries: list[Entry]) -> Sorted:
    """A clone is called classroom-assignment-username, and all three may hold hyphens."""
    named = CLASSROOM.match(folder)
    scores = next((entry for entry in entries if entry.name == SCORES), None)
    users = _users_in(scores) if scores and not named else set()
    attempts = {}
    for clone in (entry for entry in entries if entry.is_dir):
        label, readings = clone.name, []
        if named and label.startswith(f"{named['prefix']}-"):
            id = label[len(named["prefix"]) + 1 :]
        elif scores and not named and (endings := _endings(label, "-")[1:]):
            id = next((end for end in endings if end.lower() in users), label)
            readings = endings if id == label else []
        else:
            continue
        facts = Attempt(id, "", "classroom50", label=label, readings=readings, entries=[clone])
        attempts[clone] = facts
    return list(attempts.values()), [entry for entry in entries if entry not in attempts]


def _users_in(scores: Entry) -> set[str]:
    try:
        rows = list(csv.DictReader(_text_of(scores).splitlines()))
    except csv.Error:
        return set()
    return {(row.get("username") or row.get("owner") or "").lower() for row in rows}


def _endings(label: str, separator: str) -> list[str]:
    """What follows each separator, the longest first."""
    return [label[at:] for at in range(1, len(label)) if label[at - 1] == separator]


def _renamed(entry: Entry, name: str) -> Entry:
    """The file under the name that the learner gave it, by which their imports know it."""
    renamed = copy(entry)
    renamed.name = name
    return renamed


def _text_of(entry: Entry) -> str:
    try:
        return entry.read(2**24).decode("utf-8-sig", errors="replace")
    except Unreadable:
        return ""
