"""From a phrase to a schedule. Nothing here guesses: what is past, impossible or unclear raises `Unclear`."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from houdi.spanish import days, holidays, hours
from houdi.spanish.finding import EXAMPLES, find
from houdi.spanish.hours import DAY, HOUR, Purpose
from houdi.spanish.parts import Clock, Parts, Span, Unclear
from houdi.spanish.rule import Repeat, Schedule, Unit, instant
from houdi.spanish.words import folded
from houdi_common.limits import schedule as limits

_WAKING = re.compile(r"\b(?:desp[ie]+rt|levant(?:ar|a)me)")
_NAP_SECONDS = 2 * HOUR
_FILLER = re.compile(r"(?:\W|\b(?:para|a|al|del?|el|mejor|por|favor|porfa|aprox|nomas|sin falta|inclusive|solo)\b)*")
_SOON_SECONDS = 4 * HOUR
"""A bare hour may fall in the small hours if they are this near."""


def read(text: str, now: datetime, *, whole: bool = False, purpose: Purpose | None = None) -> Schedule:
    """The time in `text`, said at `now`, whose zone is a `ZoneInfo`. With `whole`, it may say nothing else."""
    return resolve(parts_of(text, whole=whole), now, purpose=purpose or purpose_of(text))


def purpose_of(text: str) -> Purpose:
    words = folded(text[: limits.TIME_TEXT_CHARS])
    return "waking" if _WAKING.search(words) else "alarm" if "alarma" in words else "reminder"


def parts_of(text: str, *, whole: bool) -> Parts:
    found = find(text)
    if found is None:
        raise Unclear("not understood", f"No entendí cuándo. {EXAMPLES}")
    if whole and not _FILLER.fullmatch(folded(found.rest)):
        raise Unclear("not understood", f"No entendí «{found.rest[:60]}» como parte de la fecha. {EXAMPLES}")
    return found.parts


def resolve(parts: Parts, now: datetime, *, purpose: Purpose = "reminder") -> Schedule:
    if parts.past:
        raise Unclear("past", "Eso ya pasó. Dime una fecha futura.")
    if parts.vague or (parts.window and not parts.interval) or not (parts.has_date or parts.has_time or parts.repeats):
        if not (parts.given == {"shift"} and parts.shift and min(parts.shift) >= 0):
            raise Unclear("not understood", f"Necesito un momento más preciso. {EXAMPLES}")
        parts = Parts(offset=parts.shift)
    if parts.zone:
        now = now.astimezone(ZoneInfo(parts.zone))
    parts = holidays.dated(parts, str(now.tzinfo))
    if parts.same_time and not parts.has_time:
        parts = replace(parts, clocks=(Clock(now.hour, now.minute * 60, exact=True),))
    too_far = Unclear("impossible", f"Esa fecha no existe, o está a más de {limits.YEARS_AHEAD} años.")
    try:
        schedule = _repeating(parts, now, purpose) if parts.repeats else _once(parts, now, purpose)
    except (ValueError, OverflowError):
        raise too_far from None
    if schedule.first > now.timestamp() + limits.YEARS_AHEAD * 366 * DAY:
        raise too_far
    return schedule


def _once(parts: Parts, now: datetime, purpose: Purpose) -> Schedule:
    if parts.clocks and len(parts.clocks) > 1:
        raise Unclear("not understood", "Veo más de una hora. Dime una sola, o cada cuánto se repite.")
    first = next((at for at in _instants(parts, now, purpose) if at > now.timestamp()), None)
    if first is None:
        if parts.days_ahead == 0 and not parts.has_time:
            raise Unclear("not understood", "¿A qué hora de hoy?")
        raise Unclear("past", "Ese momento ya pasó. Dime uno futuro.")
    return Schedule(first=first, zone=str(now.tzinfo))


def _instants(parts: Parts, now: datetime, purpose: Purpose) -> list[float]:
    """In order of preference."""
    zone, shift = ZoneInfo(str(now.tzinfo)), parts.shift or Span()
    if parts.offset and (parts.offset.seconds or not parts.has_time):
        if not (parts.offset.months or parts.offset.days):
            return [now.timestamp() + parts.offset.seconds]
        if parts.weekday is None:
            day = days.moved(now.date(), parts.offset)
            return [instant(day, _time_of(now), zone) + parts.offset.seconds]
    dates = [days.moved(day, shift) for day in days.candidates(parts, now.date())[:3]]
    if not parts.clocks:
        return [instant(day, at, zone) + shift.seconds for day in dates for at in hours.without_clock(parts)]
    options = hours.readings(parts.clocks[0], parts, purpose=purpose)
    if parts.days_ahead == 0 and (parts.part == "madrugada" or options == [parts.clocks[0].seconds]):
        dates.append(dates[0] + timedelta(days=1))  # "Esta madrugada" and "hoy a las 00:00" are the coming ones.
    if parts.has_date:
        usable = options if parts.days_ahead == 0 else options[:1]
        return [instant(day, at, zone) + shift.seconds for day in dates for at in usable]
    every = sorted(
        (instant(now.date() + timedelta(days=ahead), at, zone) + shift.seconds, at)
        for ahead in range(-1, 3)
        for at in options
    )
    soon = now.timestamp() + _SOON_SECONDS
    if parts.early or purpose == "waking":
        return [moment for moment, at in every if at == options[0] or moment <= now.timestamp() + _NAP_SECONDS]
    night = (3 if purpose == "alarm" else 6) * HOUR
    return [moment for moment, at in every if len(options) == 1 or at % DAY >= night or moment <= soon]


def _time_of(moment: datetime) -> int:
    return moment.hour * HOUR + moment.minute * 60 + moment.second


def _repeating(parts: Parts, now: datetime, purpose: Purpose) -> Schedule:
    ending = parts.until
    if ending and ending.has_date and ending.has_time and not (parts.has_time or parts.interval):
        # "Todos los días hasta el viernes a las 8": the hour is that of each day.
        parts = replace(parts, clocks=ending.clocks, part=ending.part)
        parts = replace(parts, until=replace(ending, clocks=None, part=None))
    if parts.interval and parts.interval < limits.SHORTEST_INTERVAL_SECONDS:
        raise Unclear("impossible", "Es demasiado seguido: lo mínimo es una vez por minuto.")
    if parts.interval and not parts.given & {"window", "weekdays", "but_weekdays", "monthdays", "unit"}:
        schedule = _by_interval(parts, parts.interval, now, purpose)
    else:
        schedule = _by_calendar(parts, now, purpose)
    assert schedule.repeat is not None
    schedule.repeat.until = until = _end(parts, schedule, now)
    if until is not None and until < schedule.first:
        raise Unclear("past", "Esa repetición terminaría antes de empezar.")
    return schedule


def _by_interval(parts: Parts, interval: int, now: datetime, purpose: Purpose) -> Schedule:
    if parts.part and not parts.clocks:
        raise Unclear("not understood", "Dime entre qué horas. Por ejemplo: «cada hora de 9 a 13».")
    if interval > limits.YEARS_AHEAD * 366 * DAY:
        raise OverflowError
    from_now = not parts.has_time and (not parts.has_date or parts.days_ahead == 0)
    first = now.timestamp() + interval if from_now else _once(parts, now, purpose).first
    if parts.on_the_hour and from_now:
        first -= _time_of(now) % HOUR + now.microsecond / 1e6
    return Schedule(first=first, zone=str(now.tzinfo), repeat=Repeat(unit="second", every=interval))


def _by_calendar(parts: Parts, now: datetime, purpose: Purpose) -> Schedule:
    zone = ZoneInfo(str(now.tzinfo))
    unit: Unit = parts.unit or "week"
    if (parts.every or 1) > limits.YEARS_AHEAD * {"day": 366, "week": 52, "month": 12}.get(unit, 1):
        raise OverflowError
    if parts.shift or any(day > 31 or day == 0 for day in parts.monthdays or ()):
        raise Unclear("impossible", f"No puedo armar esa repetición. {EXAMPLES}")
    own_day = unit == "month" and parts.month is None and parts.months_ahead is None and (parts.day or parts.nth)
    start = now.date() if own_day or not parts.has_date else _start(parts, now.date())
    repeat = _filters(parts, unit, start)
    repeat.times = _times(parts, purpose)
    if any(at >= DAY for at in repeat.times) and repeat.weekdays and not repeat.nth and min(repeat.times) >= DAY:
        repeat.weekdays = sorted((day + 1) % 7 for day in repeat.weekdays)
    repeat.times = sorted({at % DAY for at in repeat.times})
    floor = max(instant(start, 0, zone) - 1, now.timestamp())
    first = Schedule(first=floor, zone=zone.key, repeat=repeat).after(floor)
    if first is None:
        raise Unclear("impossible", "Esa repetición no cae en ningún día.")
    repeat.every = parts.every or 1
    schedule = Schedule(first=first, zone=zone.key, repeat=repeat)
    if repeat.every > 1 and not (parts.has_date or parts.has_time or parts.weekdays or parts.monthdays):
        # "Cada 3 días" alone counts from today.
        schedule.first = instant(start, repeat.times[0], zone)
        schedule.first = schedule.after(max(schedule.first, floor)) or first
    return schedule


def _start(parts: Parts, today: date) -> date:
    if parts.given & {"weeks_ahead"} and parts.weekday is None:
        parts = replace(parts, weekday=0)
    elif parts.given & {"month", "months_ahead"} and parts.day is None and not parts.nth:
        if parts.month == today.month and parts.year in (None, today.year):
            return today
        parts = replace(parts, day=1)
    return days.candidates(parts, today)[0]


def _filters(parts: Parts, unit: Unit, start: date) -> Repeat:
    """What the phrase leaves unsaid is taken from its first day."""
    weekdays = list(parts.weekdays or ())
    if parts.nth and unit in ("month", "year"):
        weekdays = days.WORKING_DAYS if parts.weekday is None else [parts.weekday]
        return Repeat(unit=unit, nth=parts.nth, weekdays=weekdays, month=start.month if unit == "year" else None)
    if parts.but_weekdays:
        weekdays = [day for day in weekdays or range(7) if day not in parts.but_weekdays]
        if not weekdays:
            raise Unclear("impossible", "Esa repetición no cae en ningún día.")
    if unit in ("month", "year"):
        if weekdays or parts.from_easter is not None or (parts.weekday is not None and not parts.day):
            raise Unclear("not understood", "Dime qué día. Por ejemplo: «el primer lunes de cada mes».")
        monthdays = list(parts.monthdays or [parts.day or start.day])
        return Repeat(unit=unit, monthdays=monthdays, month=start.month if unit == "year" else None)
    if weekdays or parts.unit == "week":
        return Repeat(unit=unit, weekdays=weekdays or [start.weekday()])
    return Repeat(unit="day")


def _times(parts: Parts, purpose: Purpose) -> list[int]:
    if parts.interval:
        first, last = 0, DAY - 1
        if parts.window:
            first = hours.readings(parts.window[0], Parts())[0]
            ends = sorted(hours.readings(parts.window[1], Parts()))
            last = next((end for end in ends if end > first), ends[0] + DAY)
        elif parts.has_time or DAY % parts.interval:
            raise Unclear("not understood", "Dime entre qué horas. Por ejemplo: «cada hora de 9 a 13».")
        return list(range(first, last + 1, parts.interval))
    if not parts.clocks:
        return hours.without_clock(parts)[:1]
    times: list[int] = []
    for clock in parts.clocks:
        options = hours.readings(clock, parts, purpose=purpose)
        times.append(next((at for at in options if not times or at > times[-1]), options[0]))
    return times


def _end(parts: Parts, schedule: Schedule, now: datetime) -> float | None:
    zone, first = ZoneInfo(schedule.zone), schedule.local(schedule.first)
    if parts.count is not None:
        if not 1 <= parts.count <= limits.COUNTED_REPEATS:
            raise Unclear("impossible", f"Puedo contar de 1 a {limits.COUNTED_REPEATS} repeticiones.")
        last = schedule.first
        for last in islice(schedule.following(schedule.first), parts.count - 1):
            if last > now.timestamp() + limits.YEARS_AHEAD * 366 * DAY:
                raise OverflowError
        return last
    if parts.lasting:
        from_now = parts.interval and not (parts.has_date or parts.has_time or parts.window)
        since = now if from_now else first
        end = instant(days.moved(since.date(), parts.lasting), _time_of(since), zone) + parts.lasting.seconds
        return schedule.local(end + (1 if from_now else -1)).timestamp()
    if parts.until is None:
        return None
    ending = holidays.dated(parts.until, zone.key)
    if ending.past or ending.vague or ending.repeats or ending.has_time or not ending.has_date:
        return resolve(replace(ending, until=None), now if ending.has_date else first).first
    if ending.given & {"month", "months_ahead"} and ending.day is None and not ending.nth:
        ending = replace(ending, day=-1)
    return (
        instant(days.candidates(ending, first.date() if ending.given == {"weekday"} else now.date())[0], DAY, zone) - 1
    )
