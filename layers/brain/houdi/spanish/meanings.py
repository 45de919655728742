"""What the words that a rule matched say about a time."""

import re
from dataclasses import replace

from houdi.spanish.parts import Clock, Parts, Span
from houdi.spanish.patterns import TERMS, Match
from houdi.spanish.rule import LAST, Unit
from houdi.spanish.zones import zone_named

_UNITS = {
    **dict.fromkeys(("Usecond", "segundo"), Span(seconds=1)),
    **dict.fromkeys(("Uminute", "'"), Span(seconds=60)),
    **dict.fromkeys(("Uhour", "hs"), Span(seconds=3600)),
    **dict.fromkeys(("quincena", "quincenas"), Span(days=15)),
    "Uday": Span(days=1),
    "Uweek": Span(days=7),
    "Umonth": Span(months=1),
    "Uyear": Span(months=12),
}
_AMOUNTS = {"par": 2, "cuarto": 0.25, "cuartos": 0.25, "media": 0.5, "medio": 0.5, "1/2": 0.5}


def number_of(words: str) -> int:
    named = {"una": 1, "segundo": 2, "cuarto": 4, "ultimo": LAST, "ultimos": LAST, "primeros": 1}
    return sum(named.get(word) or int(word.removesuffix("o")) for word in words.split())


def span_of(match: Match) -> Span:
    """ "2 horas y media": an amount that no unit follows belongs to the last unit."""
    terms: list[tuple[float, Span]] = []
    amount: float | None = None
    for word in match["span"].split():
        if word in _UNITS:
            terms.append((1 if amount is None else amount, _UNITS[word]))
            amount = None
        elif word in _AMOUNTS or word[0].isdigit():
            amount = (1 if amount is None else amount) * (_AMOUNTS.get(word) or float(word.replace(",", ".")))
    if amount is not None:
        terms.append((amount, terms[-1][1] if amount < 1 else _UNITS["Uminute"]))
    months, days, seconds = (sum(many * unit[place] for many, unit in terms) for place in range(3))
    days += months % 1 * 30
    if days > 7:
        days = int(days)  # "Semana y media" does not mean to end in the small hours.
    return Span(int(months), int(days), round(seconds + days % 1 * 86_400))


def _minutes(words: str) -> int:
    named = {"media": 30, "medio": 30, "1/2": 30, "cuarto": 15, "un cuarto": 15, "3 cuartos": 45}
    named |= {"1/4": 15, "3/4": 45}
    return named.get(words) or int(words)


def clock(match: Match) -> Parts:
    said = match.groupdict()
    hour = number_of(said["hour"])
    minutes = int(said.get("minute") or 0) or _minutes(said.get("extra") or said.get("before") or "0")
    second = int(said.get("second") or 0)
    sign = -1 if said.get("sign") == "menos" or said.get("before") else 1
    named = "mediodia" if said.get("noon") else "noche" if said.get("midnight") else None
    part = said.get("half") or said.get("part") or named
    impossible = minutes > 59 or second > 59
    exact = said["hour"].startswith("0") or (hour == 12 and bool(said.get("minute")))
    return Parts(clocks=(Clock(99 if impossible else hour, sign * minutes * 60 + second, part, exact),))


def listed_hours(match: Match) -> Parts:
    return Parts(clocks=tuple(Clock(int(hour), exact=hour[0] == "0") for hour in re.findall(r"\d+", match[0])))


def named_clock(match: Match) -> Parts:
    minutes = _minutes(match["extra"] or "0") * (-60 if match["sign"] == "menos" else 60)
    return Parts(clocks=(Clock(12, minutes, "mediodia" if match["noon"] else "noche"),))


def window(match: Match) -> Parts:
    def end(name: str) -> Clock:
        hour, _, minute = match[name].partition(":")
        part = (match[name + "part"] or "").split()
        return Clock(int(hour), int(minute or 0) * 60, part[-1] if part else None, hour.startswith("0"))

    return Parts(window=(end("a"), end("b")))


def date(match: Match) -> Parts:
    said = match.groupdict()
    year = said.get("year") or said.get("short")
    return Parts(
        day=number_of(said["day"]) if said.get("day") else None,
        month=int(said["month"]) if said.get("month") else None,
        year=int(year) + (2000 if len(year) == 2 else 0) if year else None,
    )


def numeric_date(match: Match) -> Parts:
    """Day first, unless that cannot be and month first can."""
    parts = date(match)
    day, month = parts.day or 0, parts.month or 0
    return replace(parts, day=month, month=day) if day <= 12 < month <= 31 else parts


def weekday(match: Match) -> Parts:
    said = match.groupdict()
    parts = Parts(weekday=int(said["weekday"]), not_today=True if "proximo" in match[0] or "que " in match[0] else None)
    if said.get("later"):
        return replace(parts, not_today=True, shift=Span(days=14 if "15" in said["later"] else 7))
    return replace(parts, day=number_of(said["day"])) if said.get("day") else parts


def weekdays_of(match: Match) -> tuple[int, ...]:
    words = re.sub(TERMS["WEEKEND"], "W5 W6", match["days"])
    days = {int(day) for day in re.findall(r"W(\d)", words)}
    for first, last in re.findall(r"W(\d) (?:a|al|-) W(\d)", words):
        days |= {(int(first) + step) % 7 for step in range((int(last) - int(first)) % 7)}
    return tuple(sorted(days))


def every(match: Match) -> Parts:
    span = span_of(match)
    if span.seconds or not any(span):
        return Parts(interval=max(span.seconds + (span.days + span.months * 30) * 86_400, 1))
    if span.days:
        days = span.days + span.months * 30
        return Parts(unit="day", every=days) if days % 7 else Parts(unit="week", every=days // 7)
    return Parts(unit="month", every=span.months) if span.months % 12 else Parts(unit="year", every=span.months // 12)


def calendar_unit(word: str) -> Unit:
    units: dict[str, Unit] = {"Uday": "day", "Uweek": "week", "Umonth": "month", "Uyear": "year"}
    return units[word]


def monthdays(match: Match) -> Parts:
    return Parts(unit="month", monthdays=tuple(sorted(map(int, re.findall(r"\d+", match["days"])))))


def daily_until(end: Parts) -> Parts:
    return Parts(unit="day", every=1, until=end)


def ahead(match: Match) -> Parts:
    ahead = 0 if "este" in match[0] else 2 if "subsiguiente" in match[0] else 1
    if "Uweek" in match[0]:
        return Parts(weeks_ahead=ahead)
    return Parts(months_ahead=ahead) if "Umonth" in match[0] else Parts(years_ahead=ahead)


def edge(match: Match) -> Parts:
    day = 1 if match["start"] else 15 if match["middle"] else LAST
    if match["of"] == "Uyear":
        return Parts(day=day, month=1 if match["start"] else 6 if match["middle"] else 12)
    return Parts(day=day, month=(1 if match["start"] else 12) if match["year"] else None)


def zone(match: Match) -> Parts | None:
    zone = zone_named(match["place"])
    return Parts(zone=zone) if zone else None


def counted_weekday(match: Match) -> Parts:
    return Parts(weekday=int(match["weekday"]), not_today=True, shift=Span(days=7 * (int(match["n"]) - 1)))
