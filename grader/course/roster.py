"""Decide whose each attempt is. The roster and its groups are applied anew on every run."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple
from unicodedata import normalize

from msgspec.structs import replace

from grader.course.handins import Stored, in_order
from grader.errors import BadInput
from grader.intake.tables import Table, read_table

IDS = (
    *("id", "student id", "sid", "username", "github username", "identifier", "learner"),
    *("sis user id", "sis login id", "id number", "email", "email address"),
    *("identifiant", "identificador", "identificativo", "e-mail", "e-mail-adresse"),
)
NAMES = ("name", "full name", "student")
GROUPS = ("group", "group name", "team", "gruppe", "groupe", "grupo", "gruppo", "groep")
PARTICIPANT = re.compile(r"(\D++)(\d++)")  # Moodle's "Participant 3333", in any language
WORKSHEET_CELL = re.compile(r"-|\d+[.,]\d\d")  # a date that is not set, or the maximum grade
AS_DECIMAL = re.compile(r"(\d++)[.,]0+")  # how a spreadsheet may write a whole number
ROUNDED = re.compile(r"\d[.,]\d+[eE]\+\d+")
COPY_MARKS = re.compile(r"^copy of |(\s*+\(\d+\)|[\W_]++copy( \d+)?)++$|[\W_]")


class Person(NamedTuple):
    ids: list[str]
    name: str
    group: str


def read_roster(path: Path) -> list[Person]:
    table = read_table(path, lambda cells: cells.intersection(IDS), "id, username or email")
    columns = {name: table.column(name) for name in (*IDS, "first name", "last name", "role")}
    columns |= {"name": table.column(*NAMES), "group": table.column(*GROUPS)}
    is_worksheet = _is_worksheet(table)
    numbered = 0 if is_worksheet else columns["identifier"]
    if is_worksheet and columns["name"] is None and 1 not in columns.values():
        columns["name"] = 1
    people: dict[str, Person] = {}
    for line, row in table.rows:
        row = [_as_typed(cell) for cell in row]
        participant = None if numbered is None else PARTICIPANT.fullmatch(row[numbered])
        if participant and numbered is not None and (participant[1][-1] == " " or is_worksheet):
            row[numbered] = participant[2]
        cells = {name: "" if at is None else row[at] for name, at in columns.items()}
        ids = [cells[name] for name in IDS if cells[name]]
        if ids and ROUNDED.fullmatch(ids[0]):
            raise BadInput(
                f"{path}, line {line}: a spreadsheet has rounded the id to {ids[0]}. Format that "
                "column as text, and enter the ids again."
            )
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


def _is_worksheet(table: Table) -> bool:
    """Moodle translates the headings, so its worksheet is known by its cells."""
    firsts = [PARTICIPANT.fullmatch(row[0].strip()) for _, row in table.rows]
    words = {first[1] if first else "" for first in firsts}
    is_filled = all(any(map(WORKSHEET_CELL.fullmatch, row)) for _, row in table.rows)
    return (
        len(words) == 1
        and len(table.header) > 5
        and min(words)[:1] not in ascii_lowercase
        and is_filled
    )


def _as_typed(cell: str) -> str:
    cell = normalize("NFC", " ".join(cell.split()))
    return whole[1] if (whole := AS_DECIMAL.fullmatch(cell)) else cell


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

    @property
    def groups(self) -> set[str]:
        """Those that an adjustment reaches them by: the roster's, and their latest attempt's."""
        on_roster = self.person.group if self.person else ""
        return {on_roster, *(one.group for one in self.attempts[-1:])} - {""}

    def group_of(self, attempt: Stored) -> str:
        """The group that handed it in, if any."""
        return self.person.group if self.person and attempt in self.shared else attempt.group


def learners_of(attempts: list[Stored], people: list[Person]) -> list[Learner]:
    """A learner for everyone on the roster, and for each id that it does not account for."""
    attempts = _settled(attempts, {id for person in people for id in person.ids})
    groups = _groups(attempts, people)
    claimed = {one.folder for shared in groups.values() for one in shared}
    by_number = {id: person for person in people for id in person.ids}
    by_id = defaultdict(list)
    for one in attempts:
        # Moodle numbers its groups apart from its learners, so a group's number may be a learner's.
        if one.platform != "moodle":
            by_id[one.id].append(one)
        elif one.folder not in claimed:
            is_other = one.id in by_number and not _could_be(one.name, by_number[one.id])
            by_id[f"{one.name} ({one.id})" if is_other else one.id].append(one)
    learners = []
    for person, ids in zip(people, _ids_of(people, by_id)):
        own = in_order([one for id in ids for one in by_id.pop(id)])
        # A platform's id is the one that its gradebook knows.
        id = next((one.id for one in [*(x for x in own if x.platform), *own]), person.ids[0])
        name = person.name or (own[-1].name if own else "")
        learners.append(Learner(id, name, own, person, groups.get(person.group, [])))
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


def _settled(attempts: list[Stored], listed: set[str]) -> list[Stored]:
    """Settle each guessed id by the assignment's title, where another attempt shows it, or by the
    roster. A guess never joins the attempts of someone who is surely another learner."""
    sure = [one for one in attempts if not one.readings]
    titles = {one.label.removesuffix(one.id) for one in sure if one.label}
    by_label = {one.label: one.id for one in sure if one.label}
    owners = defaultdict(set)
    for one in (one for one in attempts if one.platform == "canvas"):
        owners[one.id].add(one.name)
    certain = {(one.id, one.name) for one in sure}

    def settle(one: Stored) -> Stored:
        if not one.readings:
            is_clone = not one.platform and one.id in by_label  # sent alone, under its whole name
            return replace(one, id=by_label[one.id]) if is_clone else one
        for id in one.readings:
            if one.label and one.label.removesuffix(id) in titles:
                return replace(one, id=id)
        readings = [*dict.fromkeys([one.id, *one.readings])]
        if one.label:
            return replace(one, id=next((id for id in readings if id in listed), one.id))
        own = [id for id in readings if (id, one.name) in certain]
        free = own or [id for id in readings if owners[id] <= {one.name}]
        likely = [id for id in free if id in listed] or free
        if len(likely) == 1 or (likely and len(one.readings[0]) < 3):  # as in team_12
            return replace(one, id=likely[0])
        doubt = f"Its file's name fits the ids {' and '.join(one.readings)}. A roster may tell."
        id = likely[0] if likely else f"{one.id} ({one.name})"
        return replace(one, id=id, doubts=[*one.doubts, doubt])

    return [settle(one) for one in attempts]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _could_be(name: str, person: Person) -> bool:
    """Whether Moodle's name for an attempt is this person's, or its one word for anyone."""
    words, theirs = (set(re.findall(r"[^\W_]+", x.casefold())) for x in (name, person.name))
    if person.group and re.search(r"\d", name) and not theirs:
        return False
    return not theirs or bool(words & theirs) or (name.isalpha() and not person.group)


def _groups(attempts: list[Stored], people: list[Person]) -> dict[str, list[Stored]]:
    """Moodle writes Team_1 as Team 1, and Canvas as team_1, under whichever member uploaded it."""
    alike = defaultdict(set)
    for person in people:
        alike[_letters(person.group)].add(person.group)
    ids = {id for person in people for id in person.ids}
    groups = defaultdict(list)
    for one in attempts:
        name = one.name if one.platform in ("canvas", "moodle") else one.id
        if name == one.id and name in ids:
            continue
        fitting = alike.get(_letters(name), set()) - {""}
        if len(fitting) > 1:
            fitting = {x for x in fitting if name in (x, x.replace("_", " "))}
        if len(fitting) == 1:
            groups[min(fitting)].append(one)
    return {
        name: found
        for name, found in groups.items()
        if len({one.id for one in found if one.platform not in ("", "canvas")}) <= 1
    }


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
        other = alike.setdefault(
            COPY_MARKS.sub("", learner.id[:255].casefold()) or learner.id, learner
        )
        if other is not learner and not (other.person and learner.person):
            learner.doubts.append(f"This id is nearly that of {other.id}. Are they one learner?")
        for one in learner.own:
            run, other = first[one.content]
            is_new = run < min(attempt.run for attempt in learner.own)
            if is_new and one.content and not one.group and not (other.person and learner.person):
                learner.repeats[other.id] = one
