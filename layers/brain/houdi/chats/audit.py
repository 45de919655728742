"""The audit trail. Entries commit with the step that they describe, so there is no action without its entry."""

import secrets
import time
from typing import Literal

from houdi.base.ids import shard
from houdi.base.transaction import Transaction
from houdi_common.limits import host as limits
from houdi_common.ports import Key, Store
from houdi_common.records import Record

_SHARDS = 4
# Apart, so that a watch's checks do not drown what people did.
_CHATS, _BACKGROUND = "audit", "background-audit"

What = Literal["allowed", "refused", "asked", "approved", "denied", "voided", "done", "failed", "unknown"]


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
