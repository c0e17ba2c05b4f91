"""Give everyone on a roster a row, with their own or their group's work if there is any."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.errors import BadInput
from grader.intake.classes import with_distinct_ids
from grader.intake.handins import HandIn
from grader.intake.tables import read_table

IDS = (
    *("id", "student id", "sid", "username", "github username", "identifier", "learner"),
    *("sis user id", "sis login id", "id number", "email", "email address"),
)
NAMES = ("name", "full name", "student")
MOODLE_IDENTIFIER = re.compile(r"^\D+[ /]\D*(?=\d+$)")  # "Participant 3333", in any language


class Person(NamedTuple):
    ids: list[str]
    name: str
    group: str


def read_roster(path: Path) -> list[Person]:
    table = read_table(path, lambda cells: cells.intersection(IDS), "id, username or email")
    columns = {name: table.column(name) for name in (*IDS, "first name", "last name", "role")}
    columns |= {"name": table.column(*NAMES), "group": table.column("group", "group name", "team")}
    people: dict[str, Person] = {}
    for line, row in table.rows:
        cells = {name: "" if at is None else row[at].strip() for name, at in columns.items()}
        cells["identifier"] = MOODLE_IDENTIFIER.sub("", cells["identifier"])
        ids = [cells[name] for name in IDS if cells[name]]
        if ids and cells["role"].lower() in ("", "student"):
            name = cells["name"] or f"{cells['first name']} {cells['last name']}".strip()
            person = Person(ids, name, cells["group"])
            if people.setdefault(ids[0], person) != person:
                raise BadInput(
                    f"{path}, line {line}: the id {ids[0]} is used twice. Make each unique."
                )
    if not people:
        raise BadInput(f"{path} lists nobody. Put a learner on each row below the header.")
    return list(people.values())


def with_roster(hand_ins: list[HandIn], people: list[Person]) -> list[HandIn]:
    exact = {hand_in.id: hand_in for hand_in in hand_ins}
    loose: dict[str, HandIn | None] = {}
    for hand_in in hand_ins:
        for key in {key.casefold() for key in (hand_in.id, *hand_in.aliases, hand_in.name)}:
            loose[key] = None if key in loose else hand_in  # what two share identifies neither
    # Moodle numbers its groups apart from its learners, so a group's number may be a learner's too.
    groups = {person.group for person in people if person.group}
    personal = {one.id for one in hand_ins if not (one.platform == "moodle" and one.name in groups)}
    own = {p.ids[0]: exact[p.ids[0]] for p in people if p.ids[0] in personal}
    unclaimed = {id for id in exact if id not in own}
    for person in people:
        for key in person.ids if person.ids[0] not in own else ():
            found = loose.get(key.casefold())
            if found and found.id in unclaimed and found.id in personal:
                own[person.ids[0]] = found
                unclaimed.remove(found.id)
                break
    rows = []
    for (id, *_), name, group in people:
        if id in own:
            rows.append(replace(own[id], name=name or own[id].name))
        elif group and (shared := exact.get(group) or _by_name(group, loose)):
            unclaimed.discard(shared.id)
            notes = [*shared.notes, f"This is the work of the group {group}."]
            rows.append(replace(shared, id=id, name=name, group=shared.id, notes=notes))
        else:
            rows.append(HandIn(id, [], name=name, notes=["Nothing was handed in."]))
    for id in sorted(unclaimed):
        rows.append(replace(exact[id], doubts=[*exact[id].doubts, "Not on the roster."]))
    return with_distinct_ids(rows)


def _by_name(group: str, hand_ins: dict[str, HandIn | None]) -> HandIn | None:
    """Canvas writes Team A as teama."""
    return hand_ins.get(group.casefold()) or hand_ins.get(re.sub(r"\W", "", group.casefold()))
