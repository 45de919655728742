"""The days and hours that a question about the weather means. They are spans, on the place's own calendar."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from houdi.spanish.hearing import fold_in_place
from houdi.spanish.words import MONTH_NUMBERS, WEEKDAYS, spelled_out
from houdi_common.text import fold

_WEEKDAYS = [fold(name) for name in WEEKDAYS]
_NUMBERS = "un dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince".split()  # noqa: SIM905
_PARTS = {
    "madrugada": range(6),
    "manana": range(6, 12),
    "mediodia": range(12, 15),
    "tarde": range(12, 20),
    "noche": range(20, 24),
}
_N = rf"(?:\d{{1,2}}|una|{'|'.join(_NUMBERS)})"
_COMING = r"(?:que viene|que entra|proxim[oa]|entrante|siguiente)"
_WEEKDAY = "|".join(_WEEKDAYS)
_HOURS = (
    rf"(?:a eso de|como a|alrededor de|a|sobre|hacia|para|tipo) las? (?P<hour>{_N})(?::\d\d| y media)?"
    r"(?: ?(?P<half>[ap])\.? ?m\.?| ?hs?| horas| de la (?P<of>manana|tarde|noche|madrugada))?"
    r"|(?:(?:por|en|a|de|durante|para) la|(?:para |de |durante )?esta|al|a|(?<=hoy )de|de(?= noche)) "
    rf"(?P<part>{'|'.join(_PARTS)})"
)
_DAYS = (
    r"(?:(?:para|pa|de|durante|en|por) )?(?:(?:el|del) dia de )?(?:"
    r"(?P<now>ahora mismo|ahora|ahorita|(?:este|estos) momentos?|actualmente)"
    r"|(?P<both>hoy y manana)|(?:el )?(?P<two>sabado y (?:el )?domingo)"
    r"|(?P<today>mas tarde hoy|hoy(?: en dia| dia| mismo)?|mas tarde|luego|al rato|un rato|el resto del dia"
    r"|las proximas horas|todo el dia|pronto)"
    r"|(?P<after>pasado manana)|(?P<tomorrow>manana|el (?:proximo dia|dia siguiente))"
    rf"|(?:(?:el|del|este) )?(?:proximo )?(?P<weekend>fin de semana|finde)(?: {_COMING})?"
    rf"|(?P<next_week>(?:la )?proxima semana|(?:la )?semana {_COMING}|la otra semana)"
    r"|(?P<week>(?:toda )?(?:esta|la) semana|el resto de la semana|(?:los )?proximos dias|estos dias)"
    rf"|(?:(?:los )?(?:proximos|siguientes)|los|de|a|para|durante) (?P<span>{_N}) dias"
    rf"|(?:dentro de|en) (?P<ahead>{_N}) (?P<unit>dias?|semanas?)"
    rf"|(?:el|del) (?:(?:{_WEEKDAY}) )?(?P<day>{_N})"
    rf"(?: de (?P<month>{'|'.join(MONTH_NUMBERS)})|/(?P<number>\d\d?))"
    rf"|(?<!santo )(?:(?:el|del|este) )?(?P<next>proximo )?(?P<weekday>{_WEEKDAY})(?P<coming> {_COMING})?"
    r"(?: de esta semana)?"
    r")"
)
# Hours first: "por la mañana" is not tomorrow.
_PATTERNS = (rf"\b(?:{_HOURS})(?!\w)", rf"\b{_DAYS}\b")


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    hours: range | None = None
    now: bool = False


def split(text: str) -> tuple[str, str]:
    """`text`, which is NFC, without what says when; and that part."""
    text = spelled_out(text)
    folded, taken = fold_in_place(text), []
    for pattern in _PATTERNS:
        if match := re.search(pattern, folded):
            start, end = match.span()
            taken.append(text[start:end])
            text, folded = (whole[:start] + " " * (end - start) + whole[end:] for whole in (text, folded))
    return " ".join(text.split()).strip(" ,"), " ".join(reversed(taken))


def resolve(phrase: str, today: date) -> Period | None:
    """None if some of the phrase is not understood, or it names a date that does not exist."""
    rest = " ".join(fold(spelled_out(phrase)).split())
    said: dict[str, str] = {}
    for pattern in _PATTERNS:
        if match := re.search(pattern, rest):
            said |= {name: value for name, value in match.groupdict().items() if value}
            rest = rest[: match.start()] + rest[match.end() :]
    try:
        first, length = _days(said, today)
    except ValueError:
        return None
    hours = _hours(said)
    if rest.strip(" ,") or (hours and hours.start > 23):
        return None
    start = today + timedelta(first)
    return Period(start, start + timedelta(length - 1), hours, "now" in said)


def _number(word: str) -> int:
    return int(word) if word.isdecimal() else _NUMBERS.index(word.removesuffix("a")) + 1


def _days(said: dict[str, str], today: date) -> tuple[int, int]:
    """How many days from today it starts, and how many it lasts."""
    weekday = today.weekday()
    if "weekday" in said:
        ahead = (_WEEKDAYS.index(said["weekday"]) - weekday) % 7
        return ahead or (7 if said.keys() & {"next", "coming"} else 0), 1
    if "day" in said:
        month = MONTH_NUMBERS[said["month"]] if "month" in said else int(said["number"])
        number = _number(said["day"])
        day = date(today.year + ((month, number) < (today.month, today.day)), month, number)
        return (day - today).days, 1
    if "ahead" in said:
        return _number(said["ahead"]) * (7 if said["unit"].startswith("semana") else 1), 1
    if "span" in said:
        return 0, max(_number(said["span"]), 1)
    weekend = (0, 1) if weekday == 6 else (5 - weekday, 2)
    fixed = {
        "both": (0, 2),
        "two": weekend,
        "tomorrow": (1, 1),
        "after": (2, 1),
        "week": (0, 7),
        "next_week": (7 - weekday, 7),
        "weekend": weekend,
    }
    return next((span for name, span in fixed.items() if name in said), (0, 1))


def _hours(said: dict[str, str]) -> range | None:
    if "hour" not in said:
        return _PARTS.get(said.get("part", ""))
    hour, half = _number(said["hour"]), said.get("half") or said.get("of")
    if hour < 12 and (half in ("p", "tarde", "noche") or (half is None and 1 <= hour <= 6)):
        hour += 12
    elif hour == 12 and half in ("a", "noche"):
        hour = 0 if half == "a" else 23
    return range(hour, hour + 1)
