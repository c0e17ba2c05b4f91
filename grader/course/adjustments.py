"""Read the adjustments file: who, which part of their marks, and what becomes of it."""

import re
from collections import defaultdict
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path
from typing import Literal, NamedTuple

from grader.course.roster import Learner, rows_by_id
from grader.errors import BadInput, did_you_mean
from grader.intake.files import is_source
from grader.intake.tables import as_key, read_table
from grader.kit.base import Kit, aliases
from grader.kit.deadline import readings
from grader.kit.questions import find_question
from grader.result import TOTAL
from grader.writing import replace_file

FILE = "adjustments.csv"
COLUMNS = ("learner", "exercise", "value", "reason", "attempt")
EVERYONE = ("everyone", "all", "*")
ADDING_UP = ("add", "keep")
CLASS, GROUP, LEARNER = range(3)
POINTS = re.compile(r"(?P<word>set|plus|add|minus|=?\+|=?-|) ?(?P<points>\d{1,9})(?:[.,]0{1,2})?")
PERCENT = re.compile(r"(?:-|minus) ?(\d{1,3}(?:[.,]\d{1,2})?) ?%")
SPAN = re.compile(r"(?:\+|plus)? ?(\d{1,3}) ?(day|hour)s?")
PLUS = "A spreadsheet saves +5 as 5, which sets the points. `plus 5` stays as it is."

Action = Literal["excuse", "set", "add", "keep", "pick", "due", "late"]
Value = int | Fraction | str | datetime | timedelta


class Rule(NamedTuple):
    lesson: str
    exercise: str
    """With no exercise it is for the lesson, and with neither for the total."""
    action: Action
    value: Value
    """Points, the share of the earned points that is kept, a file, or a time."""
    reason: str
    attempt: str
    reach: int
    typed: str

    @property
    def what(self) -> str:
        return ".".join(filter(None, self[:2])) or TOTAL


def read_rules(
    path: Path, kit: Kit, ids: list[str], learners: list[Learner]
) -> dict[str, list[Rule]]:
    """Each learner's rules: those for the class, then for their group, then their own."""
    table = read_table(path, set(COLUMNS[:3]).issubset, ", ".join(COLUMNS[:4]), implied="attempt")
    columns = [table.column(name) for name in COLUMNS]
    names = _Names(learners)
    rules: dict[str, list[Rule]] = defaultdict(list)
    for line, row in table.rows:
        who, target, value, reason, attempt = ("" if x is None else row[x].strip() for x in columns)
        try:
            reach, members = names.find(who)
            attempt = _attempt(attempt, who, [] if reach == CLASS else members)
            rule = Rule(*_meaning(kit, ids, target, value, reach), reason, attempt, reach, value)
            for member in members:
                if any(_clash(rule, other) for other in rules[member.id]):
                    way = ", or give each its own reason" * (rule.action in ADDING_UP)
                    raise BadInput(
                        f"An earlier line has adjusted {target} for {who}. Keep one{way}."
                    )
                rules[member.id].append(rule)
        except BadInput as error:
            raise BadInput(f"{path}, line {line}: {error}") from error
    return {id: sorted(own, key=lambda rule: rule.reach) for id, own in rules.items()}


def file_in(folder: Path, named: Path | None) -> Path:
    """The adjustments file in use. A blank one is made where there is none."""
    usual, blanks = folder / FILE, [",".join(COLUMNS), ",".join(COLUMNS[:4])]
    if not usual.exists():
        if not named:
            replace_file(usual, blanks[0] + "\n")
    elif named and not usual.samefile(named) and usual.read_text("latin-1").strip() not in blanks:
        raise BadInput(f"Both {usual} and {named} hold adjustments. Move them into one.")
    return named or usual


def picks(rules: list[Rule]) -> dict[str, str]:
    return {rule.lesson: str(rule.value) for rule in rules if rule.action == "pick"}


def about_spelling(rules: dict[str, list[Rule]]) -> list[str]:
    every = (rule for own in rules.values() for rule in own)
    return [f"{FILE}: {PLUS}"] * any(x.action == "add" and x.typed[0] == "+" for x in every)


class _Names:
    """What the first column may hold."""

    def __init__(self, learners: list[Learner]) -> None:
        self.everyone, by_id = learners, {one.id: one for one in learners}
        self.learners = {name: by_id[id] for name, id in rows_by_id(learners).items()}
        self.groups: dict[str, list[Learner]] = defaultdict(list)
        for one in learners:
            for group in set(map(as_key, one.groups)):
                self.groups[group].append(one)

    def find(self, name: str) -> tuple[int, list[Learner]]:
        name = name if name in self.learners else name.removeprefix("'")  # as in grades.csv
        if name in self.learners:
            return LEARNER, [self.learners[name]]
        key = as_key(name)
        if members := self.groups.get(key) or self.groups.get(key.removeprefix("group ")):
            return GROUP, members
        if key in EVERYONE:
            return CLASS, self.everyone
        groups = sorted({group for one in self.everyone for group in one.groups})
        hint = did_you_mean(name, [*self.learners, *groups, EVERYONE[0]]) or (
            " Spell it as under Learners in report.html, put them on the --roster, or delete "
            "the row."
        )
        raise BadInput(f"There is no learner {name} in this class, and no such group.{hint}")


def _attempt(typed: str, who: str, members: list[Learner]) -> str:
    if not typed:
        return ""
    name = Path(typed.replace("\\", "/").removeprefix("'")).name.lower()
    known = list(dict.fromkeys(one.folder_name for member in members for one in member.attempts))
    if name not in known:
        choice = f"Give one of {', '.join(known)}, or leave" if known else "Leave"
        raise BadInput(
            f"{who} has no attempt {typed}. {choice} the fifth column blank. A reason that holds "
            "a comma needs quotes."
        )
    return name


def _clash(rule: Rule, other: Rule) -> bool:
    if rule.action == "late" and rule.attempt != other.attempt:
        return False
    # A merge can leave a row twice, or beside its revision, and then both must not count.
    is_repeat = rule.reason == other.reason and (rule.reason or rule.value == other.value)
    if rule.action in ADDING_UP and not is_repeat:
        return False
    return rule[:3] == other[:3] and rule.reach == other.reach


def _meaning(
    kit: Kit, ids: list[str], target: str, value: str, reach: int
) -> tuple[str, str, Action, Value]:
    if is_source(value):
        return kit.lesson_id(target), "", "pick", value.replace("\\", "/")
    words = re.sub("[−–]", "-", as_key(value)).removeprefix("'")
    if target.lower() == "due":
        return "", "", "due", _extension(words)
    if target.lower() == "late":
        if not kit.late:
            raise BadInput("The settings have no [late] rule to apply. Add one, or write -10%.")
        if (span := _span(words)) is None:
            raise BadInput(f"The value {value or '(blank)'} should say how late, as `2 days` does.")
        return "", "", "late", span
    lesson, exercise, maximum = _part(kit, ids, target)
    return lesson, exercise, *_change(words, maximum, reach)


def _part(kit: Kit, ids: list[str], target: str) -> tuple[str, str, int]:
    """The lesson and the exercise that a row names, and what that part is worth."""
    if target.lower() == TOTAL:
        return "", "", sum(kit.lesson(id).points for id in ids)
    if _is_lesson(kit, target):
        lesson, name = kit.lesson_id(target), ""
        maximum = kit.lesson(lesson).points
    else:
        exercise = find_question(kit, target) or kit.exercise(target)
        lesson, name, maximum = exercise.lesson, exercise.name, exercise.points
    if lesson not in ids:
        raise BadInput(f"{lesson} is not graded here, so {target} cannot be adjusted.")
    return lesson, name, maximum


def _is_lesson(kit: Kit, name: str) -> bool:
    """A name that could be either, such as softmax, is the exercise."""
    is_exercise = any(name in names for names in kit.exercise_names.values())
    return not is_exercise and any(name in aliases(id) for id in kit.ids)


def _change(words: str, maximum: int, reach: int) -> tuple[Action, Value]:
    if words in ("excused", "excuse", "ex"):
        return "excuse", 0
    if (found := POINTS.fullmatch(words)) and (points := int(found["points"])) <= maximum:
        word = found["word"].removeprefix("=")
        if not word and reach == CLASS and points < maximum:
            raise BadInput(f"For everyone, write `plus {points}` or `set {points}`. {PLUS}")
        if word in ("", "set"):
            return "set", points
        return "add", -points if word in ("-", "minus") else points
    if (found := PERCENT.fullmatch(words)) and (off := Fraction(found[1].replace(",", "."))) <= 100:
        return "keep", 1 - off / 100
    raise BadInput(
        f"The value {words or '(blank)'} should be whole points from 0 to {maximum}, alone or "
        "after `plus` or `minus`, a penalty with its minus sign, such as -10%, or `excused`."
    )


def _span(words: str) -> timedelta | None:
    found = SPAN.fullmatch(words)
    return timedelta(**{f"{found[2]}s": int(found[1])}) if found else None


def _extension(words: str) -> datetime | timedelta:
    if (span := _span(words)) is not None:
        return span
    dates = readings(words.removeprefix("until ").upper())
    if not dates:
        raise BadInput(
            f"The value {words or '(blank)'} should be an extension, such as `2 days` or "
            "`until 2027-01-18 17:00`."
        )
    if len(dates) > 1:
        days = " or ".join(f"{one.day} {one:%B %Y}" for one in dates)
        spellings = " or ".join(f"`until {one:%Y-%m-%d %H:%M}`" for one in dates)
        raise BadInput(
            f"The value {words} could be {days}. Write {spellings}. A spreadsheet leaves a date "
            "alone if it has `until`."
        )
    return dates[0]
