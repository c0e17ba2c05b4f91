"""Decide whose each attempt is. The roster and its groups are applied anew on every run."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from grader.course.handins import Stored, in_order
from grader.errors import BadInput
from grader.intake.tables import read_table

IDS = (
    *("id", "student id", "sid", "username", "github username", "identifier", "learner"),
    *("sis user id", "sis login id", "id number", "email", "email address"),
)
NAMES = ("name", "full name", "student")
MOODLE_IDENTIFIER = re.compile(r"^\D+[ /]\D*(?=\d+$)")  # "Participant 3333", in any language
COPY_MARKS = re.compile(r"^copy of |(\s*\(\d+\)|[\W_]+copy( \d+)?)+$|[\W_]")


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


@dataclass
class Learner:
    id: str
    name: str
    own: list[Stored]
    person: Person | None = None
    shared: list[Stored] = field(default_factory=list)
    """The attempts of their group on the roster."""
    doubts: list[str] = field(default_factory=list)
    repeats: dict[str, Stored] = field(default_factory=dict)
    """By another learner's id, an attempt with the very files that they handed in earlier."""

    @property
    def attempts(self) -> list[Stored]:
        return in_order([*self.shared, *(one for one in self.own if one not in self.shared)])


def learners_of(attempts: list[Stored], people: list[Person]) -> list[Learner]:
    """A learner for everyone on the roster, and for each id that it does not account for."""
    groups = _groups(attempts, {person.group for person in people if person.group})
    by_id = defaultdict(list)
    for one in attempts:
        # Moodle numbers its groups apart from its learners, so a group's number may be a learner's.
        if not (one.platform == "moodle" and one.name in groups):
            by_id[one.id].append(one)
    learners = []
    for person, ids in zip(people, _ids_of(people, by_id)):
        own = in_order([one for id in ids for one in by_id.pop(id)])
        # A platform's id is the one that its gradebook knows.
        id = next((one.id for one in [*(x for x in own if x.platform), *own]), person.ids[0])
        name = person.name or (own[-1].name if own else "")
        learners.append(Learner(id, name, own, person, groups.get(person.group, [])))
    claimed = {one.folder for shared in groups.values() for one in shared}
    for id, own in by_id.items():
        if any(one.folder not in claimed for one in own):
            doubts = ["Not on the roster."] if people else []
            learners.append(Learner(id, in_order(own)[-1].name, own, doubts=doubts))
    taken: set[str] = set()
    for learner in sorted(learners, key=lambda one: not one.own):
        while learner.id in taken:
            learner.doubts.append(f"Another learner has the id {learner.id} too.")
            learner.id += " (roster)"
        taken.add(learner.id)
    _doubt_renamed(learners)
    return sorted(learners, key=lambda learner: learner.id)


def rows_by_id(learners: list[Learner]) -> dict[str, str]:
    """Each id that only one learner has, with the id on their row."""
    rows = defaultdict(set)
    for learner in learners:
        for id in (*(x.id for x in learner.own), *(learner.person.ids if learner.person else ())):
            rows[id].add(learner.id)
    sole = {id: min(found) for id, found in rows.items() if len(found) == 1}
    return sole | {learner.id: learner.id for learner in learners}


def _groups(attempts: list[Stored], names: set[str]) -> dict[str, list[Stored]]:
    known = defaultdict(list)
    for one in attempts if names else ():
        for key in {one.id.casefold(), one.name.casefold()} - {""}:
            known[key].append(one)
    groups = {}
    for name in names:
        # Canvas writes Team A as teama, and files it under whichever member uploaded it.
        keys = dict.fromkeys([name.casefold(), re.sub(r"\W", "", name.casefold())])
        found = next(filter(None, map(known.get, keys)), [])
        is_clear = len({one.id for one in found if one.platform not in ("", "canvas")}) <= 1
        if found and is_clear:
            groups[name] = found
    return groups


def _ids_of(people: list[Person], by_id: dict[str, list[Stored]]) -> list[list[str]]:
    """The ids of each person's attempts. What two people share identifies neither."""
    found = [[person.ids[0]] if person.ids[0] in by_id else [] for person in people]
    places, named = defaultdict(set), defaultdict(set)
    for at, person in enumerate(people):
        for key in person.ids:
            places[key.casefold()].add(at)
    for id, own in by_id.items():
        named[own[-1].name.casefold()].add(id)
    left = sorted(by_id.keys() - {id for ids in found for id in ids}) if people else []
    for id in left:
        keys = [id, *(alias for one in by_id[id] for alias in one.aliases)]
        whose = {at for key in keys for at in places.get(key.casefold(), ())}
        if len(whose) == 1:
            ids = found[min(whose)]
            # Canvas and Moodle give nobody two numbers.
            numbered = {one.platform for one in by_id[id]} & {"canvas", "moodle"}
            if not any(one.platform in numbered for other in ids for one in by_id[other]):
                ids.append(id)
    matched = {id for ids in found for id in ids}
    for name, bearers in named.items():
        whose = places.get(name, set())
        if len(whose) == len(bearers) == 1 and not found[min(whose)] and not bearers & matched:
            found[min(whose)] += bearers
    return found


def _doubt_renamed(learners: list[Learner]) -> None:
    """A renamed folder would give one learner two rows. Two rows of the roster are two people."""
    alike: dict[str, Learner] = {}
    first: dict[str, tuple[int, Learner]] = {}
    owned = [(one, learner) for learner in learners for one in learner.own]
    for one, learner in sorted(owned, key=lambda pair: pair[0].run):
        first.setdefault(one.content, (one.run, learner))
    for learner in learners:
        other = alike.setdefault(COPY_MARKS.sub("", learner.id.casefold()) or learner.id, learner)
        if other is not learner and not (other.person and learner.person):
            learner.doubts.append(f"This id is nearly that of {other.id}. Are they one learner?")
        for one in learner.own:
            run, other = first[one.content]
            is_new = run < min(attempt.run for attempt in learner.own)
            if is_new and one.content and not one.group and not (other.person and learner.person):
                learner.repeats[other.id] = one
