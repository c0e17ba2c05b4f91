"""The adjustments file: overrides, penalties, and the choice between two copies of a file."""

import math
import re
from collections import defaultdict
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from grader.errors import BadInput, did_you_mean
from grader.intake.files import is_source
from grader.intake.tables import read_table
from grader.kit.base import Kit, aliases
from grader.kit.questions import find_question
from grader.result import TOTAL, Adjustment, ExerciseResult, LearnerResult, total
from grader.writing import replace_file

FILE = "adjustments.csv"
COLUMNS = ("learner", "exercise", "value", "reason")
WHOLE_LESSON = "whole lesson"
POINTS = re.compile(r"(\d{1,9})(?:[.,]0{1,2})?")
PERCENT = re.compile(r"[-−](\d{1,3}(?:[.,]\d{1,2})?)\s*%")


class Rule(NamedTuple):
    lesson: str
    exercise: str
    """An exercise's name, TOTAL, WHOLE_LESSON, or "" where a file is chosen for the lesson."""
    value: int | Fraction | str
    """New points, the share of the earned points that is kept, or a file."""
    reason: str


def read_rules(
    path: Path, kit: Kit, ids: list[str], learners: dict[str, str]
) -> dict[str, list[Rule]]:
    """`learners` leads from each id that a learner has to the one on their row."""
    table = read_table(path, set(COLUMNS[:3]).issubset, ", ".join(COLUMNS))
    columns = [table.column(name) for name in COLUMNS]
    rules: dict[str, list[Rule]] = defaultdict(list)
    for line, row in table.rows:
        learner, target, value, reason = ("" if at is None else row[at].strip() for at in columns)
        learner = learner if learner in learners else learner.removeprefix("'")  # as in grades.csv
        try:
            if learner not in learners:
                hint = did_you_mean(learner, learners) or (
                    " Spell it as in grades.csv, put them on the --roster, or delete the row."
                )
                raise BadInput(f"There is no learner {learner} in this class.{hint}")
            rule = _rule(kit, ids, target, value, reason)
            learner = learners[learner]
            earlier = (other for other in rules[learner] if other[:2] == rule[:2])
            if not isinstance(rule.value, Fraction) and any(earlier):
                raise BadInput(f"An earlier line has adjusted {target} for {learner}. Keep one.")
        except BadInput as error:
            raise BadInput(f"{path}, line {line}: {error}") from error
        rules[learner].append(rule)
    return rules


def file_in(folder: Path, named: Path | None) -> Path:
    """The adjustments file in use. A blank one is made where there is none."""
    usual, blank = folder / FILE, ",".join(COLUMNS)
    if not usual.exists():
        if not named:
            replace_file(usual, blank + "\n")
    elif named and not usual.samefile(named) and usual.read_text("latin-1").strip() != blank:
        raise BadInput(f"Both {usual} and {named} hold adjustments. Move them into one.")
    return named or usual


def _rule(kit: Kit, ids: list[str], target: str, value: str, reason: str) -> Rule:
    if is_source(value):
        return Rule(kit.lesson_id(target), "", value.replace("\\", "/"), reason)
    if target.lower() == TOTAL:
        lesson, name = "", TOTAL
        maximum = sum(kit.lesson(id).points for id in ids)
    elif _is_lesson(kit, target):
        lesson, name = kit.lesson_id(target), WHOLE_LESSON
        maximum = kit.lesson(lesson).points
    else:
        exercise = find_question(kit, target) or kit.exercise(target)
        lesson, name, maximum = exercise.lesson, exercise.name, exercise.points
    if lesson and lesson not in ids:
        raise BadInput(f"{lesson} is not graded here, so {target} cannot be adjusted.")
    if (points := POINTS.fullmatch(value)) and int(points[1]) <= maximum:
        return Rule(lesson, name, int(points[1]), reason)
    if (percent := PERCENT.fullmatch(value)) and (
        share := Fraction(percent[1].replace(",", ".")) / 100
    ) <= 1:
        return Rule(lesson, name, 1 - share, reason)
    raise BadInput(
        f"The value {value or '(blank)'} should be whole points from 0 to {maximum}, or a "
        "penalty with its minus sign, such as -10%."
    )


def _is_lesson(kit: Kit, name: str) -> bool:
    """A name that could be either, such as softmax, is the exercise."""
    is_exercise = any(name in names for names in kit.exercise_names.values())
    return not is_exercise and any(name in aliases(id) for id in kit.ids)


def picks(rules: list[Rule]) -> dict[str, str]:
    return {rule.lesson: rule.value for rule in rules if isinstance(rule.value, str)}


def adjust(learner: LearnerResult, rules: list[Rule], has_resubmitted: bool) -> None:
    """The parts come first, so that a penalty on a lesson or the total includes new points."""
    lessons = {lesson.id: lesson for lesson in learner.lessons}
    for rule in sorted(rules, key=lambda rule: {WHOLE_LESSON: 1, TOTAL: 2}.get(rule.exercise, 0)):
        before = after = None
        if isinstance(rule.value, str):
            what = f"{rule.lesson} is taken from {rule.value}"
        elif rule.exercise == TOTAL:
            what, before = TOTAL, learner.score
            after = learner.score = _changed(before, rule.value)
        else:
            lesson = lessons[rule.lesson]
            if rule.exercise == WHOLE_LESSON:
                what, before = lesson.id, lesson.score
                after = lesson.score = _changed(before, rule.value)
            else:
                [exercise] = (one for one in lesson.exercises if one.name == rule.exercise)
                what, before = f"{lesson.id}.{exercise.name}", exercise.score
                after = _override(exercise, _changed(before, rule.value))
                lesson.score = total([one.score for one in lesson.exercises])
            if learner.status != "missing" or after:
                learner.score = total([one.score for one in learner.lessons])
        if learner.score is not None:
            learner.status = "graded"
        if has_resubmitted and isinstance(rule.value, int) and rule.value < (before or 0):
            doubt = f"An adjustment lowers {what} from {before} to {after}."
            learner.doubts.append(f"{doubt} Was it meant for an earlier attempt?")
        learner.adjustments.append(Adjustment(what, before, after, rule.reason))


def _changed(score: int | None, value: int | Fraction) -> int | None:
    if isinstance(value, int):
        return value
    return None if score is None else math.floor(score * value + Fraction(1, 2))


def _override(exercise: ExerciseResult, score: int | None) -> int | None:
    if exercise.status == "ungraded" and score is not None:
        exercise.status = "passed" if score == exercise.max_score else "wrong"
    exercise.score = score
    return score
