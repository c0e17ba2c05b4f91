"""[late] in the settings: the due date, and what late work costs."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from itertools import product
from typing import Annotated, Any

from msgspec import Meta, Struct

Percent = Annotated[int, Meta(ge=0, le=100)]
END_OF_DAY = time(23, 59)
DATE_AND_TIME = r"(\w+)[-/. ]+(\w+)[-/., ]+(\d+)\.?(?:,? (.+))?"
ORDERS = ("{year} {month} %d", "%d {month} {year}", "{month} %d {year}")
CLOCKS = ("%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p", "%I%p")


class LateRule(Struct, forbid_unknown_fields=True):
    due: Any = None
    time_zone: str = ""
    flat: Percent = 0
    per_day: Percent = 0
    most: Percent = 100
    grace_minutes: Annotated[int, Meta(ge=0, le=10**6)] = 0
    cut_off_days: Annotated[int, Meta(ge=0)] | None = None

    def __post_init__(self) -> None:
        if self.due is not None:
            self.due = as_moment(str(self.due))
            if not self.due:
                raise ValueError('`due` should be a date such as "2027-01-15 23:59"')
        self.zone()

    def zone(self) -> tzinfo | None:
        """The course's clock, if the settings tell it."""
        if not self.time_zone:
            return self.due.tzinfo if isinstance(self.due, datetime) else None
        from zoneinfo import ZoneInfo

        try:
            return ZoneInfo(self.time_zone)
        except (KeyError, ValueError, OSError) as error:
            raise ValueError(
                '`time_zone` should be a name that this system knows, such as "Europe/Paris"'
            ) from error

    def percent(self, days: int) -> int:
        """What is taken off work that is this many days late."""
        if not days:
            return 0
        if self.cut_off_days is not None and days > self.cut_off_days:
            return 100
        return min(self.most, self.flat + self.per_day * days)


def as_moment(text: str) -> datetime | None:
    """The year must come first, since 01/02 is two dates. A day alone means its last minute."""
    if re.search(r"[ T]\d\d[.,]\d", text):  # Python would read 23.59 as just after 23:00
        return None
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), END_OF_DAY)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return None


def readings(text: str) -> list[datetime]:
    """Every moment that this may mean, in any country's order, as a spreadsheet writes it."""
    if found := re.fullmatch(DATE_AND_TIME, text):
        forms = product(ORDERS, ("%Y", "%y"), ("%m", "%b", "%B"))
        formats = [order.format(year=year, month=month) for order, year, month in forms]
        days = _parsed(" ".join(found.groups()[:3]), formats)
        clock = re.sub(r"(?<=\d)\.(?=\d)", ":", found[4] or f"{END_OF_DAY}")  # 23.59 is 23:59
        if times := _parsed(re.sub(r"[. ](?!\d)", "", clock), CLOCKS):
            return sorted(datetime.combine(day, one.time()) for day in days for one in times)
    return [moment] if (moment := as_moment(text)) else []


def _parsed(text: str, formats: Iterable[str]) -> set[datetime]:
    found = set()
    for format in formats:
        with suppress(ValueError):
            found.add(datetime.strptime(text, format))
    return found
