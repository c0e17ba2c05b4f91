"""What an instructor wants to know about a class as a whole."""

from collections import Counter, defaultdict
from typing import NamedTuple

from grader.reports.terminal import UNTRIED, remedy
from grader.result import ExerciseResult, LearnerResult, LessonResult, Results

TOP = 10
BANDS = 10
NAMED = 3


class Difficulty(NamedTuple):
    exercise: str
    share: float
    """Of its points, earned on average by those who tried."""
    passed: int
    tried: int
    untried: int
    """Of those who handed something in."""


class CommonMistake(NamedTuple):
    exercise: str
    id: str
    """Empty for failures that have no name, and behave alike."""
    explanation: str
    call: str
    learners: list[str]


def distribution(results: Results) -> list[int]:
    """How many totals lie in each tenth of the learner's maximum. Full marks are in the last."""
    bands = Counter(
        min(BANDS - 1, BANDS * one.score // one.max_score)
        for one in results.learners
        if one.score is not None and one.max_score and one.status != "excused"
    )
    return [bands[band] for band in range(BANDS)]


def hardest(results: Results) -> list[Difficulty]:
    """After those that cost points come those that nobody tried."""
    present = (x.exercises for x in results.learners if x.status not in ("missing", "excused"))
    names = (_name(x, one) for x in results.learners[0].lessons for one in x.exercises)
    found = []
    for name, column in zip(names, zip(*present)):
        due = [one for one in column if one.score is not None and one.status != "excused"]
        shares = [_share(one) for one in due if one.status not in UNTRIED]
        share, untried = sum(shares) / len(shares) if shares else 1, len(due) - len(shares)
        if share < 1 or (untried and not shares):
            found.append(Difficulty(name, share, shares.count(1), len(shares), untried))
    return sorted(found, key=lambda one: (one.share, -one.untried))[:TOP]


def _name(lesson: LessonResult, exercise: ExerciseResult) -> str:
    """Every lesson numbers its questions from 1."""
    return f"{lesson.id}.{exercise.name}" if exercise.question else exercise.name


def _share(exercise: ExerciseResult) -> float:
    if exercise.max_score:
        return min(1, (exercise.score or 0) / exercise.max_score)
    return exercise.status == "passed"


def common_mistakes(results: Results) -> list[CommonMistake]:
    groups: dict[tuple[str, str, str], CommonMistake] = {}
    for learner in results.learners:
        for lesson in learner.lessons:
            for one in lesson.exercises:
                if kind := one.mistake or one.behaviour:
                    if (key := (lesson.id, one.name, kind)) not in groups:
                        words = one.advice or one.message
                        call = one.failure.call if one.failure and not one.mistake else ""
                        groups[key] = CommonMistake(one.name, one.mistake or "", words, call, [])
                    groups[key].learners.append(learner.id)
    common = (one for one in groups.values() if one.id or one.learners[1:])
    return sorted(common, key=lambda one: -len(one.learners))[:TOP]


def own_looks(learner: LearnerResult) -> list[str]:
    """The reasons for a look that do not depend on the rest of the class."""
    ungraded = defaultdict(list)
    for lesson in learner.lessons if learner.status == "needs_review" else ():
        for one in lesson.exercises:
            if one.status == "ungraded":
                ungraded[one.message].append(_name(lesson, one))
    reasons = [f"{_some(names)}: {why} {remedy(why)}".rstrip() for why, names in ungraded.items()]
    return [*reasons, *learner.doubts]


def _some(names: list[str]) -> str:
    more = f" and {len(names) - NAMED} more" if names[NAMED:] else ""
    return ", ".join(names[:NAMED]) + more


def needing_a_look(results: Results) -> list[tuple[str, str]]:
    """Learners' ids, each with a reason."""
    found = [(one.id, why) for one in results.learners for why in own_looks(one)]
    for one in results.resemblances:
        for id, other in [(one.learner, one.other), (one.other, one.learner)]:
            if id:
                whose = other or "the public solutions"
                found.append((id, f"Shares with {whose} {one.evidence}."))
    return found


def looks_by_learner(results: Results) -> dict[str, list[str]]:
    looks: dict[str, list[str]] = {}
    for id, why in needing_a_look(results):
        looks.setdefault(id, []).append(why)
    return looks


def adjustments(results: Results) -> list[tuple[str, str]]:
    return [(one.id, str(change)) for one in results.learners for change in one.adjustments]
