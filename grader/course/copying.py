"""Flag work whose code is the same, after renaming and reformatting. It never changes a score."""

import builtins
import hashlib
import keyword
import re
from collections import defaultdict

from grader.kit.live import LiveKit
from grader.result import LearnerResult, LessonResult, Resemblance
from grader.runtime.source import Outline
from grader.submission import Submission

MIN_TOKENS = 35  # independent answers that are shorter often come out the same
MIN_SHARED = 5
MIN_SHARE = 1 / 3
NEIGHBOURS = 4
SIGNATURE_OR_TYPE = re.compile(r"\A.*?\)[^:\n]{0,200}:|(?<=\w): [^=\n:]{1,200}(?= = )", re.DOTALL)
# Brackets, commas and quotes are left out: formatters add and change them.
TOKEN = re.compile(r"""\.\s*[^\W\d]\w*|\w+|[^\s\w(),'"\\]""")
FIXED_NAMES = {*keyword.kwlist, *vars(builtins)}


def add_code_hashes(lessons: list[LessonResult], submission: Submission) -> None:
    for lesson in lessons:
        if source := submission.modules.get(lesson.id):
            bodies = Outline(source).bodies
            for exercise in lesson.exercises:
                exercise.code_hash = code_hash(bodies.get(exercise.name, ""))


def code_hash(function: str) -> str | None:
    """The same for two functions that differ only in names, types, comments and layout."""
    tokens = TOKEN.findall(SIGNATURE_OR_TYPE.sub("", function[:20_000]))
    if len(tokens) < MIN_TOKENS:
        return None
    names = (t for t in dict.fromkeys(tokens) if t.isidentifier() and t not in FIXED_NAMES)
    numbers = {name: f"${number}" for number, name in enumerate(names)}
    normal = " ".join([numbers.get(token, token) for token in tokens])
    return hashlib.sha256(normal.encode()).hexdigest()[:12]


def resemblances(learners: list[LearnerResult], kit: LiveKit) -> list[Resemblance]:
    outlines = {id: Outline(source) for id, source in kit.as_submission().modules.items()}
    public = {
        (exercise.name, code_hash(outlines[lesson.id].bodies.get(exercise.name, "")))
        for lesson in learners[0].lessons
        for exercise in lesson.exercises
    }
    found, works = [], {}
    for learner in learners:
        work = {(e.name, e.code_hash) for e in learner.exercises if e.code_hash}
        if _is_much(shared := work & public, len(work)):
            found.append(Resemblance(learner.id, None, sorted(name for name, _ in shared)))
            work -= public
        works[learner.id] = work
    groups = {learner.id: learner.group or learner.id for learner in learners}
    for first, second in _candidates(works):
        shared = works[first] & works[second]
        smaller = min(len(works[first]), len(works[second]))
        if groups[first] != groups[second] and _is_much(shared, smaller):
            found.append(Resemblance(first, second, sorted(name for name, _ in shared)))
    return found


def _candidates(works: dict[str, set[tuple[str, str]]]) -> list[tuple[str, str]]:
    """Pairs that share a function. Among many who do, only neighbours, so the cost is linear."""
    holders = defaultdict(list)
    eligible = (id for id, work in works.items() if len(work) >= MIN_SHARED)
    for id in sorted(eligible, key=lambda id: sorted(works[id])):  # alike work ends up adjacent
        for function in works[id]:
            holders[function].append(id)
    pairs = {
        pair
        for ids in holders.values()
        for distance in range(1, NEIGHBOURS + 1 if len(ids) <= 2 * NEIGHBOURS else 2)
        for pair in zip(ids, ids[distance:])
    }
    return sorted((min(pair), max(pair)) for pair in pairs)


def _is_much(shared: set[tuple[str, str]], written: int) -> bool:
    return len(shared) >= max(MIN_SHARED, MIN_SHARE * written)
