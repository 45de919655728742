"""A line of the JSON Lines that `houdi intent --json` reads: a text, and optionally when and where it is said."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

from houdi.base.settings import known_zone
from houdi_common.text import well_formed


class BadLine(Exception):
    """Its text says, in Spanish, what is wrong with the line."""


def read_question(line: bytes, default_zone: str) -> tuple[str, datetime]:
    try:
        given = json.loads(line)
    except (ValueError, RecursionError):
        raise BadLine("La línea no es JSON válido en UTF-8.") from None
    if not isinstance(given, dict) or not isinstance(given.get("text"), str):
        raise BadLine("La línea debe ser un objeto con un texto en «text».")
    try:
        zone = ZoneInfo(known_zone(str(given.get("tz") or default_zone)))
    except ValueError as error:
        raise BadLine(f"«tz» {error}.") from None
    try:
        now = datetime.fromisoformat(given["now"]) if given.get("now") else datetime.now(zone)
        return well_formed(given["text"]), now.astimezone(zone) if now.tzinfo else now.replace(tzinfo=zone)
    except (ValueError, TypeError, OverflowError):
        raise BadLine("«now» debe ser una fecha como 2027-03-10T14:20:00.") from None
