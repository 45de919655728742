"""The past period that a question names: "ayer", "en marzo", "el 3 de mayo de 2023", "two weeks ago"."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from houdi.spanish import indexing
from houdi.spanish.words import MONTH_NUMBERS

_ENGLISH_MONTHS = "january,february,march,april,may,june,july,august,september,october,november,december"
_WEEKDAY_NAMES = (
    "lunes monday,martes tuesday,miercoles wednesday,jueves thursday,viernes friday,sabado saturday,domingo sunday"
)
_COUNT_NAMES = "un una a one,dos two,tres three,cuatro four,cinco five,seis six,siete seven,ocho eight"


def _numbered(names: str, first: int) -> dict[str, int]:
    return {name: number for number, group in enumerate(names.split(","), first) for name in group.split()}


_MONTHS = MONTH_NUMBERS | _numbered(_ENGLISH_MONTHS, 1)
_WEEKDAYS, _COUNTS = _numbered(_WEEKDAY_NAMES, 0), _numbered(_COUNT_NAMES, 1)
_UNIT_DAYS = {"dia": 1, "day": 1, "semana": 7, "week": 7, "mes": 30, "month": 30, "ano": 365, "year": 365}
_DAYS_BACK = {"hoy": 0, "today": 0, "ayer": 1, "anoche": 1, "yesterday": 1, "anteayer": 2, "antier": 2}

_MONTH, _UNIT, _COUNT = "|".join(_MONTHS), "|".join(_UNIT_DAYS), r"\d{1,3}|" + "|".join(_COUNTS)
_DAY, _YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
_OF_YEAR = rf"(?: (?:de |del |of )?{_YEAR})?"
_CALENDAR = (
    rf"{_YEAR} (?P<month>\d\d) (?P<day>\d\d)",
    rf"{_DAY} (?P<month>\d\d?) {_YEAR}",
    rf"{_DAY} (?:de |of )?(?P<month>{_MONTH}){_OF_YEAR}",
    rf"(?P<month>{_MONTH}) {_DAY}{_OF_YEAR}",
    rf"(?P<month>{_MONTH}) (?:de |del |of )?{_YEAR}",
    # Alone, "Julio", "Abril" and "may" are as often not months.
    rf"(?:en|mes de|principios de|mediados de|fines de|finales de|durante|in|of|during) (?P<month>{_MONTH})",
    rf"(?:en|en el|durante|in|during) {_YEAR}",
)


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime


def named_in(question: str, now: datetime, latest: datetime) -> Period | None:
    """A date with no year is the last such date up to `latest`, when the archive ends."""
    text = " ".join(indexing.split(question))
    for pattern in _CALENDAR:
        if found := re.search(rf"\b{pattern}\b", text):
            with suppress(ValueError):
                return Period(*_on_calendar(found.groupdict(), latest))
    return _relative(text, now.replace(hour=0, minute=0, second=0, microsecond=0))


def _on_calendar(parts: dict[str, str | None], latest: datetime) -> tuple[datetime, datetime]:
    year, month, day = parts.get("year"), parts.get("month"), parts.get("day")
    number = _MONTHS.get(month or "") or int(month or 1)
    start = datetime(int(year or latest.year), number, int(day or 1), tzinfo=latest.tzinfo)
    if not year and start > latest:
        start = start.replace(year=start.year - 1)
    if day:
        return start, start + timedelta(days=1)
    return start, (start + timedelta(days=31)).replace(day=1) if month else start.replace(year=start.year + 1)


def _relative(text: str, today: datetime) -> Period | None:
    def back(first: float, last: float) -> Period:
        return Period(today - timedelta(days=first), today - timedelta(days=last - 1))

    if found := re.search(rf"\bhace ({_COUNT}) ({_UNIT})(?:e?s)?\b|\b({_COUNT}) ({_UNIT})s? ago\b", text):
        count, unit = found[1] or found[3], _UNIT_DAYS[found[2] or found[4]]
        days = (_COUNTS.get(count) or int(count)) * unit
        return back(days + unit // 2, days - unit // 2)
    if found := re.search(
        r"\b(?:(semana|mes|ano) pasad[oa]|last (week|month|year)|(?:esta|este) (semana|mes))\b", text
    ):
        unit = _UNIT_DAYS[found[1] or found[2] or found[3]]
        into = {7: today.weekday(), 30: today.day - 1, 365: today.timetuple().tm_yday - 1}[unit]
        length = (today - timedelta(days=into + 1)).day if unit == 30 else unit
        return back(into, 0) if found[3] else back(into + length, into + 1)
    if found := re.search(rf"\b(?:{'|'.join(_DAYS_BACK)})\b", text):
        return back(_DAYS_BACK[found[0]], _DAYS_BACK[found[0]])
    if found := re.search(rf"\b(?:el|last|on) ({'|'.join(_WEEKDAYS)})(?: pasado)?\b", text):
        days = (today.weekday() - _WEEKDAYS[found[1]]) % 7 or 7
        return back(days, days)
    return None
