"""The dates that a phrase can mean, nearest first."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import count, islice

from houdi.spanish.parts import Parts, Span, Unclear
from houdi.spanish.rule import LAST, Repeat, month_length
from houdi.spanish.words import WEEKDAYS

WORKING_DAYS = [0, 1, 2, 3, 4]
_MONTHS_SEARCHED = 97
"""Reaches the next 29 February from any day."""


def moved(day: date, span: Span) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + span.months, 12)
    first = date(year, month + 1, 1)
    return first.replace(day=min(day.day, month_length(first))) + timedelta(days=span.days)


def candidates(parts: Parts, today: date) -> list[date]:
    """One date if the phrase fixes it, even in the past; otherwise the next few that fit."""
    found = list(_dates(parts, today))
    if not found:
        raise Unclear("impossible", "Esa fecha no existe.")
    if parts.weekday is not None and not parts.nth:
        nearest = next((day for day in found if day >= today), found[0])
        found = [day for day in found[:2] if day.weekday() == parts.weekday]
        if not found or (parts.month and nearest not in found):
            raise Unclear(
                "impossible",
                f"El {nearest.day}/{nearest.month}/{nearest.year} es {WEEKDAYS[nearest.weekday()]}, "
                f"no {WEEKDAYS[parts.weekday]}. ¿Qué día es?",
            )
    return found


def _dates(parts: Parts, today: date) -> Iterator[date]:
    if parts.days_ahead is not None:
        day = today + timedelta(days=parts.days_ahead)
        if parts.day not in (None, day.day) or parts.month not in (None, day.month):
            raise Unclear("impossible", "Veo dos fechas distintas. Dime una sola.")
        yield day
    elif parts.offset:
        day = moved(today, parts.offset)
        in_weeks = parts.weekday is not None and parts.offset.days % 7 == 0
        yield day + timedelta(days=(parts.weekday or 0) - day.weekday()) if in_weeks else day
    elif parts.working_days_ahead:
        later = (today + timedelta(days=ahead) for ahead in count(1))
        yield next(islice((day for day in later if day.weekday() in WORKING_DAYS), parts.working_days_ahead - 1, None))
    elif parts.from_easter is not None:
        from dateutil.easter import easter

        days = (easter(year) + timedelta(days=parts.from_easter) for year in _years(parts, today))
        yield from (day for day in days if day >= today or parts.year)
    elif parts.weeks_ahead is not None and parts.day is not None:
        monday = today + timedelta(days=parts.weeks_ahead * 7 - today.weekday())
        yield from (day for day in (monday + timedelta(days=n) for n in range(7)) if day.day == parts.day)
    elif parts.day is not None or parts.nth:
        yield from _in_months(parts, today)
    elif parts.payday:
        since = today + timedelta(days=1 if parts.not_today else 0)
        yield from sorted(day for number in (15, LAST) for day in _in_months(replace(parts, day=number), since))
    elif parts.given & {"month", "year", "months_ahead", "years_ahead"}:
        raise Unclear("not understood", "Me falta el día. ¿Qué día exactamente?")
    else:
        yield from _in_weeks(parts, today)


def _in_weeks(parts: Parts, today: date) -> Iterator[date]:
    if parts.weeks_ahead is not None:
        if parts.weekday is None:
            raise Unclear("not understood", "Me falta el día. ¿Qué día de esa semana?")
        yield today + timedelta(days=parts.weeks_ahead * 7 + parts.weekday - today.weekday())
        return
    wanted = WORKING_DAYS if parts.working_day else range(7) if parts.weekday is None else [parts.weekday]
    days = (today + timedelta(days=ahead) for ahead in range(1 if parts.not_today else 0, 15))
    yield from (day for day in days if day.weekday() in wanted)


def _years(parts: Parts, today: date) -> range:
    year = parts.year if parts.years_ahead is None else today.year + parts.years_ahead
    return range(today.year, today.year + 2) if year is None else range(year, year + 1)


def _in_months(parts: Parts, today: date) -> Iterator[date]:
    this_month = today.replace(day=1)
    fixed = bool(parts.given & {"months_ahead", "year", "years_ahead"})
    if parts.months_ahead is not None:
        months = [moved(this_month, Span(months=parts.months_ahead))]
    elif fixed:
        if parts.month is None:
            raise Unclear("not understood", "Me falta el mes. ¿Qué fecha exactamente?")
        months = [date(_years(parts, today)[0], parts.month, 1)]
    else:
        months = [moved(this_month, Span(months=ahead)) for ahead in range(_MONTHS_SEARCHED if parts.month else 13)]
    for month in months:
        day = _day_of(month, parts) if parts.month in (None, month.month) else None
        if day and (fixed or day >= today):
            yield day


def _day_of(month: date, parts: Parts) -> date | None:
    days = [month.replace(day=number) for number in range(1, month_length(month) + 1)]
    if parts.nth:
        rule = Repeat(unit="month", nth=parts.nth, weekdays=WORKING_DAYS if parts.weekday is None else [parts.weekday])
        return next(filter(rule.falls_on, days), None)
    return days[-1] if parts.day == LAST else next((day for day in days if day.day == parts.day), None)
