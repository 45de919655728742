"""Reading a conversation given as JSON Lines of `id`, `date`, `speaker` and `text`."""

import json
import re
from datetime import datetime
from zoneinfo import ZoneInfo

from houdi.base.errors import Refusal
from houdi.memory.entries import Entry
from houdi_common.limits import memory as limits
from houdi_common.text import shorten, well_formed

_YEARS = range(1900, 3000)
_LONGEST_NAME = 200
_DAY_FIRST = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)(?:,? +(\d\d?)(:.+))?")


def parse(source: str, zone: ZoneInfo, now: float) -> list[Entry]:
    """All of it or, with a `Refusal` that names the line, none. A date with no offset is in `zone`."""
    entries = []
    for number, line in enumerate(source.split("\n"), 1):
        if line := line.strip().lstrip("\ufeff"):
            try:
                entries.append(_entry(line, zone, now))
            except Refusal as problem:
                raise Refusal(f"No importé nada: la línea {number} {problem}.") from None
    return entries


def _entry(line: str, zone: ZoneInfo, now: float) -> Entry:
    try:
        fields = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        raise Refusal("no es JSON válido, y cada línea debe ser un objeto entero") from None
    if not isinstance(fields, dict):
        raise Refusal('no es un objeto como {"id", "date", "speaker", "text"}')
    id_, speaker, text = fields.get("id"), fields.get("speaker") or "", fields.get("text")
    if type(id_) not in (str, int) or not 0 < len(str(id_)) <= _LONGEST_NAME or well_formed(str(id_)) != str(id_):
        raise Refusal(f"necesita un «id»: un número entero, o un texto de hasta {_LONGEST_NAME} caracteres")
    if not isinstance(text, str):
        raise Refusal("necesita un texto en «text»")
    if len(text) > limits.IMPORTED_CHARS:
        raise Refusal(f"pasa de {limits.IMPORTED_CHARS} caracteres en «text»")
    if type(speaker) not in (str, int) or len(str(speaker)) > _LONGEST_NAME:
        raise Refusal(f"necesita en «speaker» un nombre de hasta {_LONGEST_NAME} caracteres")
    at = now if fields.get("date") in (None, "") else _moment(fields["date"], zone)
    return Entry(fields["id"], at, well_formed(str(speaker)), well_formed(text))


def _moment(given: object, zone: ZoneInfo) -> float:
    try:
        moment = datetime.fromisoformat(_as_iso(given.strip())) if isinstance(given, str) else None
    except ValueError:
        moment = None
    if moment is None or moment.year not in _YEARS:
        shown = well_formed(shorten(str(given), 40))
        raise Refusal(f"tiene en «date» {shown}, y debe ser una fecha como 10/03/2027 o 2027-03-10T14:20:00")
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()


def _as_iso(date: str) -> str:
    if not (found := _DAY_FIRST.fullmatch(date)):
        return date
    day, month, year, hour, rest = found.groups()
    return f"{year if len(year) == 4 else f'20{year}'}-{month:0>2}-{day:0>2}" + (f"T{hour:0>2}{rest}" if hour else "")
