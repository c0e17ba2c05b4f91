"""Apply the adjustments and the late rule to what a learner had earned after each attempt."""

import math
from fractions import Fraction
from typing import NamedTuple

from grader.course.adjustments import CLASS, PLUS, Rule
from grader.course.lateness import Lateness
from grader.result import Adjustment, ExerciseResult, LearnerResult, LessonResult, total

Part = LearnerResult | LessonResult | ExerciseResult


class Stage(NamedTuple):
    """Where a learner stood after one attempt. The last stage is the one that is reported."""

    attempt: str
    result: LearnerResult
    work: dict[str, object]
    """For each lesson that was there, what tells whether it has changed."""
    late: Lateness


def apply_policy(stages: list[Stage], rules: list[Rule]) -> None:
    """Exercises come first, then lateness, lessons and the total, each including those before."""
    result = stages[-1].result
    for rule in rules:
        if rule.action in ("pick", "due"):
            what = f"{rule.lesson} is taken from" if rule.lesson else "The due date is extended:"
            result.adjustments.append(Adjustment(f"{what} {rule.typed}", None, None, rule.reason))
    rules = [rule for rule in rules if rule.action in ("excuse", "set", "add", "keep")]
    first = [rule for rule in rules if rule.action == "excuse"]
    first += [rule for rule in rules if rule.exercise and rule not in first]
    for rule in first:
        _apply(rule, stages)
    if result.status != "excused":
        _charge_for_lateness(stages)
    for rule in sorted((x for x in rules if x not in first), key=lambda rule: not rule.lesson):
        _apply(rule, stages)
    if result.status != "excused" and not any(x.action == "set" and not x.lesson for x in rules):
        _doubt_falls(stages)


def _apply(rule: Rule, stages: list[Stage]) -> None:
    """Earlier stages are adjusted too, so that the next step compares like with like."""
    parts = [_part(stage.result, rule) for stage in stages]
    earned = [part.score for part in parts]
    names = [stage.attempt for stage in stages]
    made_at = names.index(rule.attempt) if rule.attempt in names else None
    for at in range(made_at or 0, len(stages)):
        result, part, before = stages[at].result, parts[at], earned[at]
        if rule.action == "excuse":
            result.adjustments.append(
                Adjustment(f"{rule.what} is excused", None, None, rule.reason)
            )
            _excuse(part)
        elif result.status == "excused" or (rule.reach == CLASS and result.status == "missing"):
            continue
        else:
            changed = [x for x in range(at) if _work(stages[x], rule) != _work(stages[at], rule)]
            older = [earned[x] for x in changed if made_at in (None, x)]
            after, reason = _new_score(rule, part, older)
            result.doubts += _doubts(rule, before, after, bool(older))
            result.adjustments.append(Adjustment(rule.what, before, after, reason))
            if isinstance(part, ExerciseResult) and part.status == "ungraded" and after is not None:
                part.status = "passed" if after == part.max_score else "wrong"
            part.score = after
        _add_up(result, part)


def _part(result: LearnerResult, rule: Rule) -> Part:
    if not rule.lesson:
        return result
    [lesson] = (one for one in result.lessons if one.id == rule.lesson)
    return next(x for x in lesson.exercises if x.name == rule.exercise) if rule.exercise else lesson


def _work(stage: Stage, rule: Rule) -> object:
    return stage.work.get(rule.lesson) if rule.lesson else stage.work


def _new_score(rule: Rule, part: Part, older: list[int | None]) -> tuple[int | None, str]:
    """`older` has the marks of the earlier work that the row may have been made for."""
    assert isinstance(rule.value, int | Fraction)
    before, note = part.score, ""
    if rule.action == "set":
        after = int(rule.value)
        if after < (before or 0) and any(after > (old or 0) for old in older):
            after, note = before or 0, f"later work earns more than the {after} given"
    elif before is None:
        return None, rule.reason
    else:
        after = _rounded(before * rule.value if rule.action == "keep" else before + rule.value)
    if after > part.max_score:
        after, note = part.max_score, f"{part.max_score} is the most"
    return max(0, after), "; ".join(filter(None, [rule.reason, note]))


def _doubts(rule: Rule, before: int | None, after: int | None, has_changed: bool) -> list[str]:
    lowers = rule.action == "set" and isinstance(rule.value, int) and rule.value < (before or 0)
    if lowers and after == before:
        doubt = (
            f"An adjustment sets {rule.what} to {rule.value}, a raise for an earlier attempt. "
            f"Later work earns {before}, which counts."
        )
    elif lowers and has_changed:
        doubt = (
            f"An adjustment lowers {rule.what} from {before} to {after}. Was it meant for an "
            "earlier attempt?"
        )
    elif rule.attempt and has_changed:
        doubt = f"{rule.what} was adjusted for attempt {rule.attempt}, and the work has changed."
    elif lowers and rule.value and rule.typed.isdecimal():
        doubt = f"An adjustment lowers {rule.what} from {before} to {after}."
        return [f"{doubt} If that is meant, write `set {after}`. {PLUS}"]
    else:
        return []
    return [f"{doubt} Delete the row, or name the latest attempt in it."]


def _rounded(points: int | Fraction) -> int:
    return math.floor(points + Fraction(1, 2))


def _excuse(part: Part) -> None:
    if isinstance(part, LearnerResult):
        part.status, part.score = "excused", None
        return
    for exercise in part.exercises if isinstance(part, LessonResult) else [part]:
        exercise.status, exercise.grader_fault = "excused", False
        exercise.score = exercise.max_score = 0
        exercise.message = exercise.message and f"Excused. {exercise.message}"
    part.score = part.max_score = 0


def _add_up(result: LearnerResult, changed: Part) -> None:
    """Bring the sums above a changed part, and the learner's status, up to date."""
    for lesson in result.lessons:
        if any(one is changed for one in lesson.exercises):
            lesson.score = total([one.score for one in lesson.exercises])
            lesson.max_score = sum(one.max_score for one in lesson.exercises)
    result.max_score = sum(one.max_score for one in result.lessons)
    if result.status == "excused" or all(one.status == "excused" for one in result.exercises):
        _excuse(result)
    elif changed is not result and (result.status != "missing" or changed.score):
        result.score = total([one.score for one in result.lessons])
    if result.score is not None:
        result.status = "graded"


def _charge_for_lateness(stages: list[Stage]) -> None:
    """A late lesson gets the best that it has earned since the last attempt that was on time."""
    result = stages[-1].result
    result.late = not stages[-1].work and bool(stages[-1].late.days)
    for place, id in enumerate(lesson.id for lesson in result.lessons):
        best: tuple[int, str] | None = None
        late, work, unknown = Lateness(), None, ""
        for stage in (one for one in stages if id in one.work):
            # What is sent again is no later than it was.
            if stage.work[id] != work or stage.late.days <= late.days:
                late, work = stage.late, stage.work[id]
            lesson = stage.result.lessons[place]
            if (before := lesson.score) is None:
                unknown = stage.attempt
                best = max(best or (0, ""), (late.charge(_at_least(lesson)), unknown))
                continue
            after, why = late.charge(before), late.why
            if late.percent and best and best[0] > after:
                why = f"the work shown here earns {after}, with {late.why}. Your mark from "
                after, why = best[0], f"{why}attempt {best[1]} is higher, so it stands"
            else:
                best = after, stage.attempt
            if after != before:
                lesson.score = after
                stage.result.adjustments.append(Adjustment(id, before, after, why))
                _add_up(stage.result, lesson)
        if late.percent and unknown and result.lessons[place].score is not None:
            result.doubts.append(
                f"{id} is late, and its earlier attempt {unknown} has no full mark to compare with."
            )
        if result.lessons[place].max_score or not result.max_score:
            result.late |= bool(late.days)
            result.doubts += [late.doubt] * bool(late.doubt and late.doubt not in result.doubts)


def _at_least(lesson: LessonResult) -> int:
    return sum(x.score or 0 for x in lesson.exercises) if lesson.score is None else lesson.score


def _doubt_falls(stages: list[Stage]) -> None:
    result = stages[-1].result
    earlier = [one for one in stages[:-1] if not one.attempt.startswith("000-")]  # 0.1.0's marks
    for place, lesson in enumerate(result.lessons if earlier else ()):
        best, attempt = max((_at_least(x.result.lessons[place]), x.attempt) for x in earlier)
        if lesson.score is not None and lesson.score < best:
            result.doubts.append(
                f"A resubmission lowered {lesson.id} from {best}, in attempt {attempt}, to "
                f"{lesson.score}."
            )
