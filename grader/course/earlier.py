"""What an output folder's earlier runs mean for this one: who stays, and which marks stand."""

from __future__ import annotations

from dataclasses import replace

from grader.course.store import FACTS, Store
from grader.intake.classes import with_distinct_ids
from grader.intake.handins import HandIn
from grader.intake.roster import Person, with_roster
from grader.result import LessonResult
from grader.submission import Submission


def with_earlier(hand_ins: list[HandIn], people: list[Person], store: Store) -> list[HandIn]:
    """Those who were graded here before stay, unless `people`, the roster, leaves them out."""
    known = {id: HandIn(id, [], **facts) for id, facts in store.facts().items()}
    rows = with_roster(hand_ins, people) if people else hand_ins
    present = {row.id for row in rows if row.entries} | {hand_in.id for hand_in in hand_ins}
    groups = present | {row.group for row in rows if row.group}
    # Whoever is absent while their group's work is here has left that group.
    absent = [
        replace(one, group="") if one.group in groups else one
        for one in known.values()
        if one.id not in present
    ]
    if people:
        before = with_roster(absent, [person._replace(group="") for person in people])
        listed = [_as_known(rows[at], before[at], known) for at in range(len(people))]
        rows = listed + rows[len(people) :]
    else:
        rows = rows + absent
    for row in rows:
        row.left_group = row.id in known and known[row.id].group not in ("", row.group)
    return with_distinct_ids(rows)


def _as_known(now: HandIn, before: HandIn, known: dict[str, HandIn]) -> HandIn:
    """Someone on the roster keeps the id under which they were graded."""
    if before.id not in known or (now.id in known and now.entries):
        return now
    return replace(now, id=before.id, platform=before.platform) if now.entries else before


def keep_learners(hand_ins: list[HandIn], store: Store) -> None:
    store.keep_facts(
        [one for one in hand_ins if one.entries or one.left_group], (*FACTS, "aliases")
    )


def standing(
    earlier: list[LessonResult], chosen: list[str], hand_in: HandIn, submission: Submission
) -> list[str]:
    """The chosen lessons whose earlier work is not here now, and whose marks stand.

    The submission gets a note of each, and a doubt where other work came without it.
    """
    here = {*submission.modules, *submission.unusable}
    gone = [x.id for x in earlier if x.id in chosen and x.id not in here and x.handed_in]
    if not gone:
        return []
    names = ", ".join(gone[:3]) + ", ..." * bool(gone[3:])
    if hand_in.left_group:
        submission.doubts.append(f"Their former group's work on {names} no longer counts.")
        return []
    if here and all(lesson.score is None for lesson in earlier):
        submission.doubts.append(f"This replaces work that could not be graded, but lacks {names}.")
        return []
    submission.notes += [f"{id} is marked as it was handed in earlier." for id in gone]
    if here:
        submission.doubts.append(f"This lacks {names}, for which earlier work still counts.")
    return gone
