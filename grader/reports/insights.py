"""What an instructor wants to know about a class as a whole."""

from collections import Counter
from typing import NamedTuple

from grader.reports.text import counted
from grader.result import Results

TOP = 10
BANDS = 10


class Difficulty(NamedTuple):
    exercise: str
    share: float
    """Of its points, earned on average."""
    passed: int
    graded: int


class CommonMistake(NamedTuple):
    exercise: str
    id: str
    explanation: str
    learners: int


def distribution(results: Results) -> list[int]:
    """How many totals lie in each tenth of the maximum. Full marks are in the last."""
    graded = [(one.score, one.max_score) for one in results.learners if one.score is not None]
    bands = Counter(min(BANDS - 1, BANDS * score // maximum) for score, maximum in graded)
    return [bands[band] for band in range(BANDS)]


def hardest(results: Results) -> list[Difficulty]:
    present = (learner.exercises for learner in results.learners if learner.status != "missing")
    found = []
    for column in zip(*present):
        if scores := [one.score / one.max_score for one in column if one.score is not None]:
            share = sum(scores) / len(scores)
            found.append(Difficulty(column[0].name, share, scores.count(1), len(scores)))
    return sorted((one for one in found if one.share < 1), key=lambda one: one.share)[:TOP]


def common_mistakes(results: Results) -> list[CommonMistake]:
    named = [e for learner in results.learners for e in learner.exercises if e.mistake]
    counts = Counter((one.name, one.mistake or "") for one in named)
    words = {(one.name, one.mistake): one.advice or one.message for one in named}
    return [CommonMistake(*key, words[key], count) for key, count in counts.most_common(TOP)]


def needing_a_look(results: Results) -> list[tuple[str, str]]:
    """Learners' ids, each with the reason."""
    found = []
    for learner in results.learners:
        if learner.status == "needs_review":
            reason = next(e.message for e in learner.exercises if e.status == "ungraded")
            found.append((learner.id, reason))
        found += [(learner.id, doubt) for doubt in learner.doubts]
    for one in results.resemblances:
        whose = one.other or "the public solutions"
        shared = f"{counted(len(one.exercises), 'longer exercise')}, such as {one.exercises[0]}"
        found.append((one.learner, f"Has the same code as {whose} in {shared}."))
    return found


def adjustments(results: Results) -> list[tuple[str, str]]:
    return [(one.id, str(change)) for one in results.learners for change in one.adjustments]
