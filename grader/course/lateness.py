"""How late each attempt is, by the platform's time, else by its flag. Our clock plays no part."""

from collections import defaultdict
from datetime import datetime, timedelta
from math import ceil
from typing import NamedTuple

from grader.course.adjustments import Rule
from grader.course.handins import Stored
from grader.course.roster import Learner
from grader.errors import BadInput
from grader.kit.deadline import LateRule, as_moment
from grader.reports.text import counted, some_of

DAY = timedelta(days=1)
UNKNOWN = (
    "The late rule was not applied to {}: the download does not say what was late. For late work, "
    "add a row such as `s001,late,2 days` to adjustments.csv."
)
NO_DUE = "The late rule was not applied to {}: the settings have no `due` under [late]."
FLAG_ONLY = (
    "The platform says that work was late, but not how late, so one day was counted for {}. To "
    "count more, add a row such as `s001,late,2 days` to adjustments.csv."
)
NO_ZONE = "The platform's times for {} name no time zone, and were read on the due date's clock."
UNSURE = (
    "The platform flags this work as late, but gives no time to hold against the {}, so nothing "
    "was taken off. A `late` row in adjustments.csv settles it."
)


class Lateness(NamedTuple):
    days: int = 0
    """Each day that has begun counts."""
    percent: int = 0
    why: str = ""
    doubt: str = ""

    def charge(self, points: int) -> int:
        """What is left of them. Halves round up."""
        return (points * (100 - self.percent) + 50) // 100


class Deadline:
    def __init__(self, rule: LateRule | None) -> None:
        self._has_rule, self._rule = bool(rule), rule or LateRule()
        self._zone = self._rule.zone()
        self._caveats: dict[str, set[str]] = defaultdict(set)

    def remarks(self) -> list[str]:
        """Where the rule could not be applied as it is written."""
        caveats = sorted(self._caveats.items()) if self._has_rule else []
        return [text.format(some_of(sorted(ids))) for text, ids in caveats]

    def lateness(self, learner: Learner, rules: list[Rule]) -> list[Lateness]:
        """For each of their attempts. A `late` row holds from its attempt on."""
        attempts, found, stated = learner.attempts, [], None
        extensions = [rule for rule in rules if rule.action == "due"]
        rows = [rule for rule in rules if rule.action == "late"]
        for attempt in attempts:
            names = (attempt.folder_name, "") if attempt is attempts[-1] else (attempt.folder_name,)
            stated = next((row for row in reversed(rows) if row.attempt in names), stated)
            if stated:
                found.append(self._stated(stated, len(attempts)))
            else:
                found.append(self._measured(learner.id, attempt, extensions, bool(rows)))
        return found

    def _stated(self, row: Rule, attempts: int) -> Lateness:
        assert isinstance(row.value, timedelta)
        late = self._by(row.value, f": {row.reason}" if row.reason else "")
        if attempts > 1 and not row.attempt:
            doubt = "The `late` row names no attempt, so it was applied to the latest. Name one."
            return late._replace(doubt=doubt)
        return late

    def _measured(self, id: str, attempt: Stored, extensions: list[Rule], told: bool) -> Lateness:
        rule, due = self._rule, self._due(extensions)
        if due and (time := as_moment(attempt.time)):
            if not time.tzinfo:
                self._caveats[NO_ZONE].add(id)
            time = self._on_the_clock(time).replace(second=0, microsecond=0)
            return self._by(
                time - due, f": handed in {time:%Y-%m-%d %H:%M}, due {due:%Y-%m-%d %H:%M}"
            )
        if not attempt.late:
            if attempt.platform != "canvas" and not told:
                self._caveats[NO_DUE if as_moment(attempt.time) else UNKNOWN].add(id)
            return Lateness()
        if extensions:
            return Lateness(doubt=UNSURE.format("extension") * self._has_rule)
        if rule.grace_minutes:
            return Lateness(1, doubt=UNSURE.format("grace period"))
        if rule.per_day or rule.cut_off_days:
            self._caveats[FLAG_ONLY].add(id)
        return Lateness(1, rule.percent(1), f"{rule.percent(1)}% off, as it is flagged as late")

    def _by(self, delay: timedelta, detail: str) -> Lateness:
        if delay <= timedelta(minutes=self._rule.grace_minutes):
            return Lateness()
        days = ceil(delay / DAY)
        percent = self._rule.percent(days)
        return Lateness(days, percent, f"{percent}% off for {counted(days, 'day')} late{detail}")

    def _due(self, extensions: list[Rule]) -> datetime | None:
        """The latest that any of their extensions gives. Each starts from the settings' date."""
        usual = self._rule.due and self._on_the_clock(self._rule.due)
        dates = [self._on_the_clock(x.value) for x in extensions if isinstance(x.value, datetime)]
        dates += [usual + x.value for x in extensions if usual and isinstance(x.value, timedelta)]
        return max(dates, default=usual)

    def _on_the_clock(self, moment: datetime) -> datetime:
        """As the course's clock shows it, so that a day stays a day when the clocks change."""
        if not moment.tzinfo:
            return moment
        if not self._zone:
            raise BadInput(
                "The due date has no time zone, so it cannot be compared with a time that has one. "
                'In the settings, add a line such as time_zone = "America/Chicago" under [late].'
            )
        return moment.astimezone(self._zone).replace(tzinfo=None)
