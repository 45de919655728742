"""When something is due. Calendar rules count in wall time, and durations in real time."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from houdi_common.records import Record

Unit = Literal["second", "day", "week", "month", "year"]
LAST = -1
"""As a day of the month, or as the place of a weekday in it."""
_PERIOD_DAYS = {"day": 7, "week": 7, "month": 366, "year": 366 * 4}
"""Within this many days, times its interval, a rule that can match does."""


def instant(day: date, seconds: int, zone: tzinfo) -> float:
    """A wall time. One that a clock change skips moves forward; one that it repeats is the first."""
    return (datetime.combine(day, time(), zone) + timedelta(seconds=seconds)).timestamp()


@lru_cache(maxsize=8)
def _instants(day: date, times: tuple[int, ...], zone: tzinfo) -> list[float]:
    """Cached, because counting a rule that is due every minute asks for the same day over and over."""
    return sorted(instant(day, seconds, zone) for seconds in times)


def month_length(day: date) -> int:
    return monthrange(day.year, day.month)[1]


class Repeat(Record):
    unit: Unit
    every: int = 1
    times: list[int] = Field(default_factory=list)
    """Seconds into the day, in order. Unused by the unit `second`, as are the fields down to `month`."""
    weekdays: list[int] = Field(default_factory=list)
    """Monday is 0."""
    nth: int | None = None
    """Which of the month's `weekdays`."""
    monthdays: list[int] = Field(default_factory=list)
    """A day that a month lacks is its last."""
    month: int | None = None
    until: float | None = None
    """The last instant at which it may be due."""

    def falls_on(self, day: date) -> bool:
        """Whether `day` passes the rule's filters, whatever its interval."""
        if (self.weekdays and day.weekday() not in self.weekdays) or self.month not in (None, day.month):
            return False
        length = month_length(day)
        if self.nth:
            among = range(day.day + 1, length + 1) if self.nth == LAST else range(1, day.day)
            others = sum(day.replace(day=number).weekday() in self.weekdays for number in among)
            return others == (0 if self.nth == LAST else self.nth - 1)
        return not self.monthdays or day.day in (length if n == LAST else min(n, length) for n in self.monthdays)

    def period(self, day: date) -> int:
        periods = {"week": (day.toordinal() - 1) // 7, "month": day.year * 12 + day.month, "year": day.year}
        return periods.get(self.unit, day.toordinal())


class Schedule(Record):
    first: float
    """Its first instant, from which intervals count."""
    zone: str
    repeat: Repeat | None = None

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, ZoneInfo(self.zone))

    def after(self, moment: float) -> float | None:
        """The first time it is due strictly later than `moment`."""
        if moment < self.first:
            return self.first
        repeat = self.repeat
        if repeat is None:
            return None
        if repeat.unit == "second":
            due: float | None = self.first + ((moment - self.first + 0.001) // repeat.every + 1) * repeat.every
        else:
            due = next((at for at in self._from_day_of(moment, repeat) if at > moment), None)
        return due if due is not None and (repeat.until is None or due <= repeat.until) else None

    def following(self, moment: float) -> Iterator[float]:
        while (due := self.after(moment)) is not None:
            yield due
            moment = due

    def _from_day_of(self, moment: float, repeat: Repeat) -> Iterator[float]:
        zone, anchor, today = ZoneInfo(self.zone), repeat.period(self.local(self.first).date()), self.local(moment)
        for ahead in range(_PERIOD_DAYS[repeat.unit] * (repeat.every + 1)):
            day = today.date() + timedelta(days=ahead)
            if (repeat.period(day) - anchor) % repeat.every == 0 and repeat.falls_on(day):
                yield from _instants(day, tuple(repeat.times), zone)
