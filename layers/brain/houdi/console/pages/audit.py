"""Audit: everything that was asked and done, searchable. A member sees only their own entries.

The trail has no index but time. So a request searches one stretch of it, and the page goes on with the next.
"""

import csv
import io
import re
import time
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from fastapi import APIRouter, Response

from houdi.actions.catalog import catalog_of
from houdi.chats import audit
from houdi.chats.audit import AuditEntry
from houdi.console import rendering, sessions
from houdi.console.guards import Problem
from houdi.console.visit import Member, Visit
from houdi_common.limits import console as limits
from houdi_common.ports import Json
from houdi_common.text import fold

router = APIRouter(prefix="/console/audit")
_COLUMNS = {
    "person": "persona",
    "account": "cuenta",
    "channel": "canal",
    "asked_by": "origen",
    "action": "acción",
    "arguments": "argumentos",
    "host": "equipo",
    "profile": "perfil",
    "result": "resultado",
}
_VALUES = re.compile(r'"(?:[^"\\]|\\.)*":|"((?:[^"\\]|\\.)*)"')
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_EITHER_ACCENT = {letters[0]: f"[{letters}]" for letters in ("aá", "eé", "ií", "oó", "uúü", "nñ")}


@dataclass(frozen=True)
class Search:
    words: list[re.Pattern[str]]
    what: str
    person: str | None
    background: bool
    titles: dict[str, str]
    """What each action does, in Spanish."""

    def matches(self, entry: Json) -> bool:
        if self.person not in (None, entry["person"]) or self.what not in ("", entry["what"]):
            return False
        text = " ".join([self.titles.get(entry["action"], ""), *[entry[name] for name in _COLUMNS]]).lower()
        return all(word.search(text) for word in self.words)


@dataclass(frozen=True)
class Found:
    entries: list[AuditEntry]
    before: str | None
    """Where to go on from, unless the trail ends here."""
    reached: float = 0


@router.get("")
def page(visit: Member) -> Response:
    search = _search(visit)
    found = _find(visit, search, _start(visit), limits.PAGE_ROWS)
    return rendering.render(visit, "audit", found=found, words=audit.IN_WORDS, titles=search.titles, gist=_gist)


@router.get("/export")
def export(visit: Member) -> Response:
    """Every cell is quoted, and one that a spreadsheet would run starts with an apostrophe."""
    search, before, deadline = _search(visit), _start(visit), time.monotonic() + limits.EXPORT_SECONDS
    lines, size = [_line(["fecha", "qué pasó", *_COLUMNS.values()])], 0
    while True:
        found = _find(visit, search, before, limits.AUDIT_STEPS_SEARCHED)
        for entry in found.entries:
            when = f"{datetime.fromtimestamp(entry.at, visit.zone):%Y-%m-%d %H:%M:%S %z}"
            lines.append(_line([when, audit.IN_WORDS[entry.what], *(getattr(entry, name) for name in _COLUMNS)]))
            if (size := size + len(lines[-1])) > limits.TRANSFER_BYTES:
                return _file(visit, lines, cut_at=entry.at)
        if (before := found.before) is None:
            return _file(visit, lines)
        if time.monotonic() > deadline:
            return _file(visit, lines, cut_at=found.reached)


def _gist(entry: AuditEntry) -> str:
    """The texts among its arguments, which may have been cut short of being JSON."""
    return " · ".join(filter(None, _VALUES.findall(entry.arguments))) or entry.result


def _line(cells: list[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow("'" + cell if _FORMULA.match(cell) else cell for cell in cells)
    return line.getvalue().encode()


def _file(visit: Visit, lines: list[bytes], cut_at: float | None = None) -> Response:
    if cut_at is not None:
        day = f"{datetime.fromtimestamp(cut_at, visit.zone):%d/%m/%Y}"
        lines.append(_line([f"Hay más: exporta de nuevo hasta el {day}, o usa «houdi audit»."]))
    name = f"auditoria-{datetime.fromtimestamp(visit.now, visit.zone):%Y-%m-%d}{'-parcial' * (cut_at is not None)}.csv"
    content = "\ufeff".encode() + b"".join(lines)  # Excel reads UTF-8 only after this mark.
    return Response(content, media_type="text/csv", headers={"Content-Disposition": f'attachment; filename="{name}"'})


def _search(visit: Visit) -> Search:
    words = ("".join(_EITHER_ACCENT.get(c) or re.escape(c) for c in word) for word in fold(visit.query("q")).split())
    person = None if visit.is_admin else visit.person.id
    titles = {name: re.split("[;:]", action.summary)[0] for name, action in catalog_of(visit.services).actions.items()}
    titles[sessions.SIGNING_IN] = "Entra a la consola"
    return Search(list(map(re.compile, words)), visit.query("what"), person, bool(visit.query("background")), titles)


def _start(visit: Visit) -> str | None:
    if visit.query("before") or not visit.query("day"):
        return visit.query("before")[:40] or None
    try:
        following = date.fromisoformat(visit.query("day")) + timedelta(1)
    except (ValueError, OverflowError):
        raise Problem(400, "No entendí esa fecha", "Vuelve y escríbela como `2027-03-10`.") from None
    return audit.place_of(datetime.combine(following, datetime.min.time(), visit.zone).timestamp())


def _find(visit: Visit, search: Search, before: str | None, wanted: int) -> Found:
    """Newest first: about `wanted` entries, or as many as one stretch has."""
    is_filtered = search.words or search.what or search.person
    steps = limits.AUDIT_STEPS_SEARCHED if is_filtered else wanted * 2
    rows, has_more = audit.stretch(visit.services.store, before, steps, background=search.background)
    entries: list[AuditEntry] = []
    for row in rows:
        packed = audit.packed_entries(row)
        if any(matching := [search.matches(entry) for entry in packed]):
            entries += [entry for entry, kept in zip(audit.entries_in(row), matching, strict=True) if kept][::-1]
        if (len(entries) >= wanted and row is not rows[-1]) or (has_more and row is rows[-1]):
            return Found(entries, row.key.sort, packed[0]["at"])
    return Found(entries, None)
