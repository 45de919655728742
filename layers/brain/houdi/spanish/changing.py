"""Changing a schedule. What a phrase does not mention is kept: "a las 11" keeps the day, "al viernes" the hour."""

import re
from dataclasses import replace
from datetime import datetime

from houdi.spanish import hours, times
from houdi.spanish.hours import DAY, HOUR
from houdi.spanish.parts import Clock, Parts, Unclear
from houdi.spanish.rule import Repeat, Schedule

_ORIGIN = re.compile(r"(?i)^\s*del \S+ (?=al )")
"""In a change, "del lunes al jueves" is a move to Thursday rather than four days."""


def changed(schedule: Schedule, due: float, phrase: str, now: datetime) -> Schedule:
    """`schedule`, next due at `due`, as `phrase` leaves it."""
    phrase = _ORIGIN.sub("", phrase)
    parts, current = times.parts_of(phrase, whole=True), schedule.local(due)
    if due <= now.timestamp() and not schedule.repeat and not (parts.unit and not parts.interval):
        return times.resolve(parts, now)
    if parts.past or parts.vague or parts.interval or (parts.offset and parts.offset.seconds and not schedule.repeat):
        return times.resolve(parts, now)
    old = current.hour * HOUR + current.minute * 60
    if parts.given == {"shift"} and parts.shift:
        return _shifted(schedule, current, parts, now)
    timed = _with_time(parts, old)
    if parts.repeats and not (parts.has_date or parts.weekdays or parts.monthdays or parts.nth):
        return _from_its_own_day(schedule, current, timed, now)
    if parts.repeats or (parts.has_date and (parts.has_time or not schedule.repeat)):
        return times.resolve(timed, now)
    if schedule.repeat:
        return _same_repetition(schedule, schedule.repeat, timed, now)
    try:
        day = replace(timed, day=current.day, month=current.month, year=current.year)
        return times.resolve(day, now.astimezone(current.tzinfo))
    except Unclear as unclear:
        if unclear.trouble != "past":
            raise
        return times.resolve(parts, now)


def _from_its_own_day(schedule: Schedule, current: datetime, parts: Parts, now: datetime) -> Schedule:
    """A repetition that names no day starts on the one that it had, and so keeps its weekday or day of the month."""
    if parts.interval or (parts.unit == "day" and parts.every == 1):
        return times.resolve(parts, now)
    if schedule.repeat and parts.unit == "week" and not schedule.repeat.nth and schedule.repeat.weekdays:
        parts = replace(parts, weekdays=tuple(schedule.repeat.weekdays))
    own = replace(parts, day=current.day, month=current.month, year=current.year)
    return times.resolve(own, now.astimezone(current.tzinfo))


def _clock(seconds: int) -> Clock:
    return Clock(seconds // HOUR, seconds % HOUR, exact=True)


def _with_time(parts: Parts, old: int) -> Parts:
    """A bare hour on the same day falls in the half that is nearer to the old time."""
    if not parts.has_time:
        return replace(parts, clocks=(_clock(old),))
    if parts.has_date or not parts.clocks or len(parts.clocks) > 1:
        return parts
    options = hours.readings(parts.clocks[0], parts)
    sensible = [at for at in options if at >= 7 * HOUR or old <= 7 * HOUR] or options
    return replace(parts, clocks=(_clock(min(sensible, key=lambda at: abs(at - old))),), part=None)


def _shifted(schedule: Schedule, current: datetime, parts: Parts, now: datetime) -> Schedule:
    assert parts.shift is not None
    clock = _clock(current.hour * HOUR + current.minute * 60 + current.second)
    same = replace(parts, day=current.day, month=current.month, year=current.year, clocks=(clock,))
    moved = times.resolve(same, now.astimezone(current.tzinfo))
    repeat = schedule.repeat
    if repeat is None or repeat.unit == "second":
        return moved.model_copy(update={"repeat": repeat})
    later = [at + parts.shift.seconds for at in repeat.times]
    if parts.shift.days or parts.shift.months or not all(0 <= at < DAY for at in later):
        raise _needs_the_whole_rule()
    return moved.model_copy(update={"repeat": repeat.model_copy(update={"times": later})})


def _same_repetition(schedule: Schedule, repeat: Repeat, parts: Parts, now: datetime) -> Schedule:
    if repeat.unit == "second":
        return times.resolve(parts, now).model_copy(update={"repeat": repeat})
    if repeat.unit == "week" and len(repeat.weekdays) == 1 and parts.given <= {"weekday", "clocks"} and parts.has_date:
        repeat = repeat.model_copy(update={"weekdays": [parts.weekday]})
    elif parts.has_date or parts.offset:
        raise _needs_the_whole_rule()
    else:
        daily = times.resolve(replace(parts, unit="day"), now).repeat
        repeat = repeat.model_copy(update={"times": daily.times if daily else repeat.times})
    undelayed = schedule.model_copy(update={"first": now.timestamp()}).after(now.timestamp())
    since = now.timestamp() if repeat.every == 1 and undelayed == schedule.first else schedule.first
    anchor = schedule.local(since).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    first = Schedule(first=anchor, zone=schedule.zone, repeat=repeat).after(max(now.timestamp(), anchor))
    if first is None:
        raise Unclear("past", "Con ese cambio ya no quedaría ninguna repetición.")
    return Schedule(first=first, zone=schedule.zone, repeat=repeat)


def _needs_the_whole_rule() -> Unclear:
    return Unclear(
        "not understood", "Esa tarea se repite. Dime la repetición completa, como «todos los viernes a las 9»."
    )
