"""Flag work that shares more with other work than chance explains. It never changes a score.

Evidence is counted in bits: each bit halves the chance that two writers agreed by accident.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from math import comb, log2
from typing import NamedTuple

from msgspec import UNSET

from grader.course.traits import traits_of
from grader.kit.base import Kit
from grader.result import Resemblance, Results, Traits

FORM_BITS = 0.15  # for each unit of a function's size
MOST_FORM_BITS = 5.0  # a long function often follows its spec step by step
NAME_BITS = 1.0  # for each word of a name
COMMENT_BITS = 1.0  # for each word of a comment
MOST_BITS = 10.0  # for one function, so that one never raises a flag
MISS_BITS = 4.0  # taken off for a function that differs, though only from its own lesson
LESSON_BITS = 1.0  # taken off for each lesson, since each is another chance to agree
ENOUGH_BITS = 16.0
SPARE_BITS = 10.0  # beyond what the luckiest of all pairs in a class would reach
UNSEEN = 16  # imagined works that share nothing, since a small class says little about rarity
ECHO = 0.75  # of its functions, for a work to count as a repeat
ANCHORS = 6  # traits by which alike work is looked up
NEIGHBOURS = 4  # holders of each, on either side
PARTNERS = 2  # of those, how many are weighed


class Work:
    def __init__(self, id: str | None, group: str, lessons: dict[str, list[Traits]]) -> None:
        self.id, self.group, self.lessons = id, group, lessons
        functions = [one for lesson in lessons.values() for one in lesson]
        self.forms = {(x.place, x.form) for x in functions}
        self.comments = {(x.place, text) for x in functions for text in x.comments}
        self.names = {(x.place, name) for x in functions for name in x.names}
        self.is_echo = False
        """It repeats earlier work, and so does not make what they share look common."""

    def repeats(self, other: Work) -> bool:
        return len(self.forms & other.forms) >= ECHO * len(self.forms)


class Match(NamedTuple):
    bits: float
    rarity: float
    function: str
    same_form: bool
    names: list[str]
    comments: list[str]


class Evidence(NamedTuple):
    bits: float
    rarity: float
    """The bits by the class's own counts alone. A large class needs many, having many pairs."""
    matches: list[Match]

    def is_enough(self, comparisons: int) -> bool:
        return self.bits >= ENOUGH_BITS and self.rarity >= log2(comparisons) + SPARE_BITS


class Rarity:
    def __init__(self, works: list[Work]) -> None:
        originals = [work for work in works if not work.is_echo]
        self.total = len(originals) + UNSEEN
        self.holders: Counter[Hashable] = Counter()
        for work in originals:
            for traits in (work.forms, work.comments, work.names):
                self.holders.update(traits)

    def weigh(self, work: Work, other: Work) -> Evidence:
        selves = 1 if work.is_echo or other.is_echo else 2
        bits, rarity, found = 0.0, 0.0, []
        for id, functions in work.lessons.items():
            if written := min(len(functions), len(other.lessons.get(id, ()))):
                matches = [match for x in functions if (match := self._match(x, other, selves))]
                missed = MISS_BITS * max(written - len(matches), 0)
                bits += max(sum(x.bits for x in matches) - missed, 0) - LESSON_BITS
                rarity += max(sum(x.rarity for x in matches) - missed, 0) - LESSON_BITS
                found += matches
        return Evidence(bits, rarity, found)

    def _match(self, function: Traits, other: Work, selves: int) -> Match | None:
        place = function.place
        same_form = (place, function.form) in other.forms
        comments = [x for x in function.comments if (place, x) in other.comments]
        if not same_form and not comments:  # good names alone are chosen by many
            return None
        names = [x for x in function.names if (place, x) in other.names]
        shared = [*names, *comments, *[function.form] * same_form]
        others = min(self.holders[place, trait] for trait in shared) - selves
        rarity = log2(self.total / others) if others > 0 else MOST_BITS
        bits = min(_bits(function.size * same_form, names, comments), rarity)
        return Match(bits, rarity, function.function, same_form, names, comments)


def _bits(size: int, names: Sequence[str], comments: Sequence[str]) -> float:
    """What one function can show, before the class says how common it is."""
    bits = min(FORM_BITS * size, MOST_FORM_BITS)
    bits += NAME_BITS * sum(1 + name.count("_") for name in names)
    bits += COMMENT_BITS * sum(1 + comment.count(" ") for comment in comments)
    return min(bits, MOST_BITS)


def flag_copying(results: Results, kit: Kit) -> None:
    """Add the flags to the results, and take the traits out of them."""
    works = []
    for learner in results.learners:
        if lessons := {x.id: x.traits for x in learner.lessons if x.traits}:
            works.append(Work(learner.id, learner.group, lessons))
        for lesson in learner.lessons:
            lesson.traits = UNSET
    ids = {id for work in works for id in work.lessons}
    solutions = Work(None, "", {id: traits_of(kit.solution(id), id, kit) for id in ids})
    pairs = set()
    for place, alike in enumerate(_alike(works)):
        work = works[place]
        earlier = [works[x] for x in alike if x < place][:1]
        work.is_echo = any(work.repeats(other) for other in [solutions, *earlier])
        apart = [x for x in alike if not work.group or work.group != works[x].group]
        pairs |= {(min(place, x), max(place, x)) for x in apart[:PARTNERS]}
    rarity = Rarity([solutions, *works])

    for place, work in enumerate(works):
        if (evidence := rarity.weigh(work, solutions)).is_enough(len(works)):
            results.resemblances.append(_resemblance(work, solutions, evidence.matches))
            works[place] = _without(work, solutions)  # or every two who copied them would be a pair
        elif not _can_tell(work):
            results.too_short.append(work.id or "")
    for work, other in ((works[first], works[second]) for first, second in sorted(pairs)):
        if (evidence := rarity.weigh(work, other)).is_enough(comb(len(works), 2)):
            results.resemblances.append(_resemblance(work, other, evidence.matches))


def _can_tell(work: Work) -> bool:
    """Whether an exact copy of it could be flagged."""
    total = 0.0
    for functions in work.lessons.values():
        bits = sum(_bits(x.size, x.names, x.comments) for x in functions)
        if (total := total + bits - LESSON_BITS) >= ENOUGH_BITS:
            return True
    return False


def _alike(works: list[Work]) -> Iterator[list[int]]:
    """For each work, a few that hold its rarest traits, likeliest first. The cost is linear."""
    holders: dict[Hashable, list[int]] = defaultdict(list)
    anchors = []
    for place, work in enumerate(works):
        wholes = [frozenset(x.form for x in lesson) for lesson in work.lessons.values()]
        keys: list[Hashable] = [frozenset(wholes), *wholes]
        keys += [*sorted(work.comments), *sorted(work.forms)]
        anchors.append([holders[key] for key in keys])
        for places in anchors[-1]:
            places.append(place)
    for place, lists in enumerate(anchors):
        votes: Counter[int] = Counter()
        for places in sorted((x for x in lists if len(x) > 1), key=len)[:ANCHORS]:
            at = bisect_left(places, place)
            votes.update(places[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1])
        near = [x for x, _ in votes.most_common(2 * NEIGHBOURS + 1) if x != place]
        yield sorted(near, key=lambda x: (-len(works[x].forms & works[place].forms), x))


def _without(work: Work, solutions: Work) -> Work:
    own = {
        id: [x for x in functions if (x.place, x.form) not in solutions.forms]
        for id, functions in work.lessons.items()
    }
    rest = Work(work.id, work.group, own)
    rest.is_echo = work.is_echo
    return rest


def _resemblance(work: Work, other: Work, matches: list[Match]) -> Resemblance:
    """It quotes the weightiest evidence."""
    matches = sorted(matches, key=lambda match: -match.bits)
    same = [match.function for match in matches if match.same_form]
    names = [f"{name} in {match.function}" for match in matches for name in match.names]
    comments = [f'"{text}" in {match.function}' for match in matches for text in match.comments]
    names.sort(key=lambda text: "_" not in text.split()[0])
    kinds = {
        "the same code, apart from names, constants and layout": _listed(same, 4),
        "the same names": _listed(names, 4),
        "the same words in comments": _listed(comments, 2),
    }
    evidence = "; ".join(f"{kind} ({listed})" for kind, listed in kinds.items() if listed)
    return Resemblance(work.id or "", other.id, [x.function for x in matches], evidence)


def _listed(items: list[str], most: int) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if items[most:] else "")
