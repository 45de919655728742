"""The audit trail. Entries commit with the step that they describe, so there is no action without its entry."""

import secrets
import time
from typing import Literal

from houdi.base.ids import shard
from houdi.base.transaction import Transaction
from houdi_common.limits import host as limits
from houdi_common.ports import Item, Json, Key, Store
from houdi_common.records import Record

_SHARDS = 4
# Apart, so that a watch's checks do not drown what people did.
_CHATS, _BACKGROUND = "audit", "background-audit"

What = Literal["allowed", "refused", "asked", "approved", "denied", "voided", "done", "failed", "unknown"]
IN_WORDS: dict[What, str] = {
    "allowed": "permitido",
    "refused": "negado",
    "asked": "pidió aprobación",
    "approved": "aprobado",
    "denied": "rechazado",
    "voided": "anulado",
    "done": "hecho",
    "failed": "falló",
    "unknown": "resultado desconocido",
}


class AuditEntry(Record):
    at: float
    what: What
    person: str
    account: str
    channel: str
    chat: str
    turn: str
    asked_by: str
    action: str
    arguments: str
    """JSON, shortened, and with secrets masked."""
    profile: str
    host: str
    result: str = ""


class _Page(Record):
    entries: list[AuditEntry]


def stage(records: Transaction, entries: list[AuditEntry]) -> None:
    name = secrets.token_hex(4)
    trail = _BACKGROUND if entries[0].channel == "system" else _CHATS
    key = Key(f"{trail}#{shard(name, _SHARDS)}", f"{time.time_ns():020}#{name}")
    records.put(key, _Page(entries=entries), expires_at=entries[0].at + limits.AUDIT_DAYS * 86_400)


def latest(store: Store, count: int | None, *, background: bool = False) -> list[AuditEntry]:
    """Oldest first. With no `count`, all."""
    partitions = [f"{trail}#{n}" for trail in (_CHATS, _BACKGROUND)[: 1 + background] for n in range(_SHARDS)]
    pages = [item for partition in partitions for item in store.query(partition, limit=count, reverse=True)]
    pages.sort(key=lambda item: item.key.sort)
    entries = [entry for item in pages for entry in _Page.unpack(item.data).entries]
    return entries[-count:] if count else entries


def stretch(store: Store, before: str | None, steps: int, *, background: bool = False) -> tuple[list[Item], bool]:
    """Up to about `steps` rows that sort before `before`, newest first, and whether there may be older ones."""
    each = max(steps // _SHARDS, 1)
    trail = _BACKGROUND if background else _CHATS
    shards = [store.query(f"{trail}#{n}", end=before, limit=each + 1, reverse=True) for n in range(_SHARDS)]
    # A shard that filled its limit may hold more rows, which would belong among the others' oldest.
    complete_to = max((rows[-1].key.sort for rows in shards if len(rows) > each), default="")
    rows = [row for rows in shards for row in rows if row.key.sort >= complete_to and row.key.sort != before]
    return sorted(rows, key=lambda row: row.key.sort, reverse=True), bool(complete_to)


def place_of(moment: float) -> str:
    """A `before` for what was written until then."""
    return f"{max(int(moment * 1e9), 0):020}"


def packed_entries(row: Item) -> list[Json]:
    """As they are stored, which is much cheaper to search. `entries_in` reads them properly."""
    return list(row.data["entries"])


def entries_in(row: Item) -> list[AuditEntry]:
    return _Page.unpack(row.data).entries
