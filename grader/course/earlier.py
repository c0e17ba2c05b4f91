"""Learners who were graded into this folder before stay in it, unless a roster leaves them out."""

from __future__ import annotations

import json

from grader.course.store import Store
from grader.intake.classes import with_distinct_ids
from grader.intake.handins import HandIn
from grader.intake.roster import Person, with_roster

FACTS = ("name", "platform", "late", "group", "doubts")
KEPT = (*FACTS, "aliases")


def with_earlier(hand_ins: list[HandIn], people: list[Person], store: Store) -> list[HandIn]:
    """`people` is the roster, if there is one."""
    rows = with_roster(hand_ins, people) if people else hand_ins
    present = {row.id for row in rows if row.entries} | {hand_in.id for hand_in in hand_ins}
    known = json.loads(store.remember("learners", None) or "{}")
    absent = [HandIn(id, [], **facts) for id, facts in known.items() if id not in present]
    if people:
        waiting = [person for person, row in zip(people, rows) if row.id not in present]
        absent = with_roster(absent, waiting)[: len(waiting)]
    return with_distinct_ids([row for row in rows if row.id in present] + absent)


def keep_learners(hand_ins: list[HandIn], store: Store) -> None:
    known = json.loads(store.remember("learners", None) or "{}")
    for hand_in in hand_ins:
        if hand_in.entries:
            known[hand_in.id] = {fact: getattr(hand_in, fact) for fact in KEPT}
    store.remember("learners", json.dumps(known))
