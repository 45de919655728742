"""What a phrase says about a time, before it is set against the calendar."""

from dataclasses import dataclass, fields, replace
from typing import Literal, NamedTuple, Self

from houdi.spanish.rule import Unit

Trouble = Literal["past", "impossible", "not understood"]


class Unclear(Exception):
    """No time can be given. Its text, plain Spanish, says why and what to say instead."""

    def __init__(self, trouble: Trouble, text: str) -> None:
        super().__init__(text)
        self.trouble: Trouble = trouble


class Span(NamedTuple):
    """Months and days move on the calendar; seconds are real time."""

    months: int = 0
    days: int = 0
    seconds: int = 0

    def times(self, factor: int) -> "Span":
        return Span(*(amount * factor for amount in self))


class Clock(NamedTuple):
    hour: int
    seconds: int = 0
    """Past the hour, or before it if negative."""
    part: str | None = None
    """Of the day, or `am` or `pm`."""
    exact: bool = False
    """Written as on a 24-hour clock, such as `07:00`."""


@dataclass(frozen=True)
class Parts:
    """Each rule of the grammar fills in a few of these, and a phrase is their union."""

    offset: Span | None = None
    """From now."""
    shift: Span | None = None
    """From whatever the rest says."""
    days_ahead: int | None = None
    weekday: int | None = None
    not_today: bool | None = None
    nth: int | None = None
    working_day: bool | None = None
    working_days_ahead: int | None = None
    day: int | None = None
    month: int | None = None
    year: int | None = None
    weeks_ahead: int | None = None
    months_ahead: int | None = None
    years_ahead: int | None = None
    from_easter: int | None = None
    holiday: str | None = None
    payday: bool | None = None
    """The 15th or the month's last day."""

    clocks: tuple[Clock, ...] | None = None
    part: str | None = None
    early: bool | None = None
    same_time: bool | None = None
    """As now; or in a change, as before."""
    on_the_hour: bool | None = None
    zone: str | None = None

    interval: int | None = None
    """Seconds."""
    unit: Unit | None = None
    every: int | None = None
    weekdays: tuple[int, ...] | None = None
    but_weekdays: tuple[int, ...] | None = None
    monthdays: tuple[int, ...] | None = None
    window: tuple[Clock, Clock] | None = None
    until: "Parts | None" = None
    lasting: Span | None = None
    count: int | None = None

    past: bool | None = None
    vague: bool | None = None

    @property
    def given(self) -> set[str]:
        return {field.name for field in fields(self) if getattr(self, field.name) is not None}

    @property
    def repeats(self) -> bool:
        return bool(self.interval or self.unit or self.weekdays or self.monthdays)

    @property
    def has_date(self) -> bool:
        return bool(self.given & DATE) or bool(self.offset and not self.offset.seconds)

    @property
    def has_time(self) -> bool:
        return bool(self.clocks or self.part or self.early or (self.offset and self.offset.seconds))

    def plus(self, other: Self) -> Self | None:
        """Both together, or None if they are two different times."""
        mine, theirs = self.given, other.given
        if any(getattr(self, name) != getattr(other, name) for name in mine & theirs):
            return None
        both = replace(self, **{name: getattr(other, name) for name in theirs})
        if len(both.given & _WAYS_TO_NAME_A_DAY) > 1:
            return None
        return None if both.offset and both.offset.seconds and both.given & {*DATE, "clocks", "part"} else both


DATE = {"days_ahead", "weekday", "day", "month", "year", "weeks_ahead", "months_ahead", "years_ahead", "from_easter"}
DATE |= {"working_day", "working_days_ahead", "holiday", "payday"}
_WAYS_TO_NAME_A_DAY = {"days_ahead", "weeks_ahead", "months_ahead", "holiday", "payday", "offset", "past"}
_WAYS_TO_NAME_A_DAY |= {"working_days_ahead"}
