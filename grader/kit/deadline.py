"""[late] in the settings: the due date, and what late work costs."""

from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from typing import Annotated, Any

from msgspec import Meta, Struct

Percent = Annotated[int, Meta(ge=0, le=100)]
END_OF_DAY = time(23, 59)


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
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), END_OF_DAY)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return None
