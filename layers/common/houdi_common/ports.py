"""The three ports. Everything above them runs unchanged on AWS and on one machine."""

import json
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple, Protocol

from houdi_common.limits import core as limits

Json = dict[str, Any]
Clock = Callable[[], float]
"""Seconds since the epoch."""


class Unavailable(Exception):
    """The backend could not do it now (throttled, unreachable, disk full). Trying later is right."""


class Conflict(Exception):
    """An item was not as the commit expected, so nothing was written. Read again and decide again."""


class TooLarge(ValueError):
    """More than the backend accepts. Trying again cannot help."""


class Key(NamedTuple):
    partition: str
    sort: str = "-"


@dataclass(frozen=True)
class Item:
    key: Key
    data: Json
    version: str
    expires_at: float | None = None


ABSENT: Final = ""
"""The version of an item that does not exist, or has expired."""


@dataclass(frozen=True)
class Put:
    key: Key
    data: Json
    expect: str | None = None
    """The version that must be there now; None writes whatever is there."""
    expires_at: float | None = None
    # Random rather than counted, so that an item deleted and made again is never mistaken for the old one.
    version: str = field(default_factory=lambda: secrets.token_hex(6))

    def encoded(self) -> str:
        body = json.dumps(self.data, ensure_ascii=False, separators=(",", ":"))
        if len(body.encode()) > limits.ITEM_BYTES:
            raise TooLarge(f"item {self.key.partition} is over {limits.ITEM_BYTES} bytes")
        return body


@dataclass(frozen=True)
class Delete:
    key: Key
    expect: str | None = None


@dataclass(frozen=True)
class Check:
    key: Key
    expect: str


Write = Put | Delete | Check


def check_writes(writes: Sequence[Write]) -> None:
    """Hold both backends to DynamoDB's limits, so that what works on one machine works there."""
    if len(writes) > limits.TRANSACTION_ITEMS:
        raise TooLarge(f"a commit holds at most {limits.TRANSACTION_ITEMS} items")
    puts = [write for write in writes if isinstance(write, Put)]
    could_be_over = len(puts) * limits.ITEM_BYTES > limits.TRANSACTION_BYTES
    if could_be_over and sum(len(put.encoded().encode()) for put in puts) > limits.TRANSACTION_BYTES:
        raise TooLarge(f"a commit holds at most {limits.TRANSACTION_BYTES} bytes")
    if len({write.key for write in writes}) != len(writes):
        raise ValueError("a commit names an item twice")
    if any(len(write.key.sort.encode()) > limits.KEY_BYTES or not all(write.key) for write in writes):
        raise TooLarge(f"each half of a key takes 1 to {limits.KEY_BYTES} bytes")


class Store(Protocol):
    """Keyed JSON items. Reads are consistent, and an expired item does not exist."""

    def get(self, keys: Iterable[Key]) -> dict[Key, Item]:
        """The items that exist, in one round trip for up to 100 keys."""

    def query(
        self,
        partition: str,
        *,
        start: str = "",
        end: str | None = None,
        limit: int | None = None,
        reverse: bool = False,
    ) -> list[Item]:
        """A partition's items with `start <= sort <= end`, in the order of their UTF-8 bytes."""

    def commit(self, writes: Sequence[Write]) -> None:
        """Apply every write or none. Raises `Conflict` when an expectation does not hold."""

    def add(
        self,
        key: Key,
        amounts: Mapping[str, int],
        *,
        ceiling: tuple[str, int] | None = None,
        expires_at: float | None = None,
    ) -> dict[str, int]:
        """Add to an item's counters atomically, outside any transaction, and return them all.

        With `ceiling`, raises `Conflict` instead of taking that counter past that value. Counters are read with
        `get` or `query`, and never put; unlike records, they have no `v`. One that expires belongs under a key that
        names its period.
        """

    def watch(self) -> AbstractContextManager[Callable[[float], None]]:
        """For polling: gives a `sleep(seconds)` that ends early if the backend learns of a commit."""

    def scrub(self) -> None:
        """Leave no copy of what has been deleted in files that the backend keeps on this machine."""

    def export(self) -> Iterator[Item]:
        """Every item, for a backup. This is the only scan, and no function's role may make it."""


@dataclass(frozen=True)
class Lease:
    """A received message, hidden from others until it is deleted, released or its time runs out."""

    body: str
    receipt: str
    receives: int


class Queue(Protocol):
    """At-least-once messages. In a FIFO queue, each group hands out one message at a time, in order."""

    def send(self, body: str, *, group: str | None = None, delay: float = 0) -> None:
        """FIFO queues need `group`. Only the others take `delay`, of up to 900 seconds."""

    def receive(self, *, wait: float = 0, lease: float | None = None) -> Lease | None: ...

    def delete(self, lease: Lease) -> None: ...

    def release(self, lease: Lease, *, delay: float = 0) -> None:
        """Hand a message back. After too many receives it goes to the queue's dead letters instead."""

    def depth(self, *, exact_from: int = 0) -> int:
        """About how many messages are waiting, leased or delayed. Below `exact_from`, a cheap estimate will do."""


TEMPORARY: Final = "tmp/"
"""Blobs under this prefix are deleted after some days."""


class Blobs(Protocol):
    """Bytes under names like `a/b/c`."""

    def put(self, name: str, data: bytes) -> None: ...

    def get(self, name: str, *, limit: int | None = None) -> bytes | None:
        """None if there is no such blob. Raises `TooLarge`, without reading it, if it is over `limit` bytes."""

    def delete(self, name: str) -> None: ...

    def names(self, prefix: str) -> list[str]: ...

    def url(self, name: str, *, seconds: int) -> str | None:
        """A short-lived address that needs no credentials, or None if the backend serves none itself."""


def check_blob_name(name: str) -> str:
    if "\0" in name or any(part in ("", ".", "..") for part in name.split("/")):
        raise ValueError(f"not a blob name: {name!r}")
    return name


class Queues(Protocol):
    def __call__(self, name: str) -> Queue:
        """The queue of that name: `inbox.fifo`, `timers`, `results`, `jobs-RUNNER`, or one's `dead_letters`."""


INBOX: Final = "inbox.fifo"
TIMERS: Final = "timers"
RESULTS: Final = "results"


def jobs_queue(runner: str) -> str:
    return f"jobs-{runner}"


def dead_letters(queue: str) -> str:
    return f"dead-{queue}"


def check_message(queue: str, body: str, group: str | None, delay: float) -> None:
    if queue.endswith(".fifo") != (group is not None) or (group is not None and delay):
        raise ValueError("a FIFO queue takes a group and no delay; the others take no group")
    if not 0 <= delay <= limits.QUEUE_DELAY_SECONDS:
        raise ValueError(f"a message can be delayed by at most {limits.QUEUE_DELAY_SECONDS} seconds")
    if len(body.encode()) > limits.QUEUE_MESSAGE_BYTES:
        raise TooLarge(f"a message holds at most {limits.QUEUE_MESSAGE_BYTES} bytes")


@dataclass(frozen=True)
class Ports:
    store: Store
    queue: Queues
    blobs: Blobs
