"""A watch's own command, and what its output means."""

import hashlib
import json
import re

from houdi_common.text import shorten, size_in_words
from houdi_common.watching.checks import Check, Reading, unknown

_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_SAYS_NO_WITH_1 = re.compile(r"(?:^|[|;&])\s*(?:[ezp]?grep|rg|ps|test|diff|cmp)\b[^|;&]*$")
_EXCERPT_CHARS = 400


def meaning(check: Check, exit_code: int | None, output: str, mark: str) -> Reading:
    text = output.strip()
    excerpt = shorten(text, _EXCERPT_CHARS) or "sin salida"
    if exit_code in (None, 126, 127):
        return unknown("", excerpt) if exit_code else unknown("tardó demasiado")
    if check.condition == "fails":
        return Reading(state="failing" if exit_code else "ok", detail=f"código {exit_code}", excerpt=excerpt)
    if check.condition == "changes":
        return _change(check, exit_code, text, excerpt, mark)
    # `grep` fails when it finds nothing, and `grep -c` even as it prints its 0.
    answered = not exit_code or (
        exit_code == 1 and bool(_NUMBER.fullmatch(text) if text else _SAYS_NO_WITH_1.search(check.command))
    )
    if check.condition == "contains":
        holds = check.value.casefold() in text.casefold()
        if holds or answered:
            return Reading(state="failing" if holds else "ok", excerpt=excerpt)
        return unknown(f"código {exit_code}", excerpt)
    if (found := _NUMBER.fullmatch(text) if exit_code else _NUMBER.search(text)) is None:
        return unknown("no encontré un número en su salida", excerpt)
    return check.compare(float(found[0].replace(",", ".")))


def _change(check: Check, exit_code: int, text: str, excerpt: str, mark: str) -> Reading:
    now = hashlib.sha256(json.dumps([text]).encode()).hexdigest()[:32]  # As stored watches have it.
    reading = Reading(state="failing" if mark not in ("", now) else "ok", excerpt=excerpt, mark=now)
    if check.subject != "file":
        return reading
    if exit_code and "No such file" in text:
        reading.detail, reading.excerpt = "no existe", ""
    elif found := re.match(r"([-d])(\S+) .*? (\d+) \d{4}-\d\d-\d\d ", text):
        what = "es una carpeta" if found[1] == "d" else f"pesa {size_in_words(int(found[3]))}"
        reading.detail, reading.excerpt = f"{what}, con permisos {found[2]}", ""
    return reading
