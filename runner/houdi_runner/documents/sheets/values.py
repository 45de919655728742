"""Numbers and dates as people write them in a table."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from houdi_common.text import fold

_CURRENCY = r"[A-Z]{0,3}\$[A-Z]?|[€£₡₲]|S/\.?|Bs\.?|Gs\.?|Q|ARS|BOB|BRL|CLP|COP|CRC|DOP|EUR|GBP|MXN|PEN|PYG|USD|UYU|UF"
_NUMBER = re.compile(
    rf"(?P<before>[-−–+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<within>[-−–(]?) ?"
    r"(?P<digits>\d+(?:[.,' ’]\d+)*|[.,]\d+)(?P<exponent>[eE][-+]\d{1,2})?"
    rf" ?\)? ?(?P<unit>%|{_CURRENCY})? ?(?P<after>[-−)]?)"
)
_PLAIN = {
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ’]\d{3})+)(?:,\d+)?"),
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,' ’]\d{3})+)(?:\.\d+)?"),
}
_CODE = re.compile(r"0\d+|\d{16,}")
"""Leading zeros, or more digits than a number keeps."""
_MONTHS = ("ene jan", "feb", "mar", "abr apr", "may", "jun", "jul", "ago aug", "sep set", "oct", "nov", "dic dec")
_MONTH = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
_DATE = re.compile(
    r"(?:(?:lun|mar|mie|jue|vie|sab|dom)[a-z]*\.?,? (?=\d+ de|\d+\S\w+\S\d))?"
    r"(?P<first>\d{1,4}|[a-z]{3,10})(?:\.? de |[-/. ])(?P<second>\d{1,2}|[a-z]{3,10})(?:\.? del? |\.?[-/., ] ?)"
    r"(?P<third>\d{1,4})"
    r"(?:(?:t|,? +)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second_of>\d\d)(?:[.,]\d+)?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?|hs?\.?|z|utc|[-+]\d\d:?(?:\d\d)?)?)?"
)


class Number(NamedTuple):
    with_comma: float | None
    """Its value if the comma is the decimal mark."""
    with_point: float | None
    currency: str = ""


class Day(NamedTuple):
    day_first: datetime | None
    month_first: datetime | None


def number(text: str) -> Number | None:
    if not (match := _NUMBER.fullmatch(text)) or _CODE.fullmatch(text):
        return None
    before, currency, within, digits, exponent, unit, after = match.groups("")
    sign = "-" if before.strip("+") or within or after.strip(")") else ""
    exponent = exponent or ("e-2" if unit == "%" else "")

    def read(mark: str) -> float | None:
        if not _PLAIN[mark].fullmatch(digits):
            return None
        whole, _, decimals = digits.partition(mark)
        return float(f"{sign}{whole if whole.isdecimal() else re.sub('[^0-9]', '', whole)}.{decimals}0{exponent}")

    found = Number(read(","), read("."), currency or unit.strip("%"))
    return None if found.with_comma is None and found.with_point is None else found


@lru_cache(maxsize=4_096)
def day(text: str) -> Day | None:
    if len(text) > 50 or not (match := _DATE.fullmatch(text.lower() if text.isascii() else fold(text))):
        return None
    first, second, third = match.group("first", "second", "third")
    hour, minute, second_of = (int(each or 0) for each in match.group("hour", "minute", "second_of"))
    time = (hour % 12 + 12 * (match["half"] == "p") if match["half"] else hour, minute, second_of)
    if len(first) == 4 and first.isdecimal():
        found = Day(*[_moment(first, second, third, time)] * 2)
    elif first.isalpha() or second.isalpha():
        found = Day(*[_moment(third, *((first, second) if first.isalpha() else (second, first)), time)] * 2)
    else:
        found = Day(_moment(third, second, first, time), _moment(third, first, second, time))
    return found if any(found) else None


def numbered_day(value: object) -> datetime | None:
    """A date that was saved as a number: 20270302, or a spreadsheet's count of days."""
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    if re.fullmatch(r"(?:19|20)\d{6}", text):
        return _moment(text[:4], text[4:6], text[6:], (0, 0, 0))
    if re.fullmatch(r"[2-6]\d{4}(?:[.,]\d+)?", text):
        return datetime.fromisoformat("1899-12-30") + timedelta(seconds=round(86_400 * float(text.replace(",", "."))))
    return None


def _moment(year: str, month: str, day_of_month: str, time: tuple[int, ...]) -> datetime | None:
    if len(year) not in (2, 4):
        return None
    century = 0 if len(year) == 4 else 2000 if year < "70" else 1900
    try:
        month_number = _MONTH[month[:3]] if month.isalpha() else int(month)
        hour, minute, second = time
        return datetime(century + int(year), month_number, int(day_of_month), hour, minute, second)  # noqa: DTZ001
    except (KeyError, ValueError):
        return None
