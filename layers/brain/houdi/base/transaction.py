"""Typed, optimistic access to the store: read what you need, stage changes, commit them all or none."""

import random
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from houdi_common.ports import ABSENT, Check, Conflict, Delete, Item, Key, Put, Store, Unavailable, Write
from houdi_common.records import Record

R = TypeVar("R", bound=Record)
T = TypeVar("T")

LAST = "\U0010ffff"
"""Sorts after any character: `prefix + LAST` ends the range of a prefix."""
_ATTEMPTS = 25


class Transaction:
    """A write to an item that was read commits only if nobody changed the item in between."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._seen: dict[Key, Item | None] = {}
        self.writes: dict[Key, Write] = {}

    def fetch(self, keys: Iterable[Key]) -> None:
        """Load several items in one round trip, ahead of reading them."""
        if missing := [key for key in keys if key not in self._seen]:
            found = self._store.get(missing)
            self._seen.update({key: found.get(key) for key in missing})

    def read(self, kind: type[R], key: Key) -> R | None:
        """The record as this transaction would leave it."""
        match self.writes.get(key):
            case Put(data=data):
                return kind.unpack(data)
            case Delete():
                return None
        self.fetch([key])
        item = self._seen[key]
        return kind.unpack(item.data) if item else None

    def items(
        self,
        partition: str,
        *,
        start: str = "",
        end: str | None = None,
        limit: int | None = None,
        reverse: bool = False,
    ) -> list[Item]:
        """A range as it is stored, without this transaction's changes."""
        found = self._store.query(partition, start=start, end=end, limit=limit, reverse=reverse)
        for item in found:
            self._seen.setdefault(item.key, item)
        return found

    def query(
        self, kind: type[R], partition: str, *, prefix: str = "", limit: int | None = None, reverse: bool = False
    ) -> list[R]:
        end = prefix + LAST if prefix else None
        return [kind.unpack(i.data) for i in self.items(partition, start=prefix, end=end, limit=limit, reverse=reverse)]

    def assume_absent(self, key: Key) -> None:
        """Skip reading an item that should not exist. If it does, writing it is a conflict."""
        self._seen.setdefault(key, None)

    def put(self, key: Key, record: Record, *, expires_at: float | None = None) -> None:
        self.writes[key] = Put(key, record.pack(), self._expected(key), expires_at)

    def delete(self, key: Key) -> None:
        if self._expected(key) == ABSENT:
            self.writes.pop(key, None)
        else:
            self.writes[key] = Delete(key, self._expected(key))

    def require_unchanged(self, key: Key) -> None:
        self.fetch([key])
        self.writes.setdefault(key, Check(key, self._expected(key) or ABSENT))

    def commit(self) -> None:
        """Afterwards the transaction knows its own writes, and can go on to stage more."""
        if not self.writes:
            return
        self._store.commit(list(self.writes.values()))
        for key, write in self.writes.items():
            if isinstance(write, Put):
                self._seen[key] = Item(key, write.data, write.version, write.expires_at)
            elif isinstance(write, Delete):
                self._seen[key] = None
        self.writes = {}

    def _expected(self, key: Key) -> str | None:
        if key not in self._seen:
            return None
        item = self._seen[key]
        return item.version if item else ABSENT


def until_settled(attempt: Callable[[], T]) -> T:
    """Call `attempt`, which reads afresh each time, until its commit meets no conflict."""
    for number in range(_ATTEMPTS):
        try:
            return attempt()
        except Conflict:
            time.sleep(random.uniform(0, min(0.002 * 2**number, 0.2)))
    raise Unavailable("an item kept changing under this commit")
