"""A shelf in the store: a manifest of segments, and a tail of rows not yet indexed. One query reads both.

Adding is one blind write. Everything else commits by itself, on the manifest's version, and can be repeated.
"""

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from pydantic import Field

from houdi.base.services import Services
from houdi.base.transaction import Transaction, until_settled
from houdi.memory import segments, vectors
from houdi.memory.entries import Entry, Shelf
from houdi.memory.segments import Reader, Segment
from houdi_common.limits import memory as limits
from houdi_common.ports import Key
from houdi_common.records import Record

ROWS_PER_COMMIT = 80
_ALWAYS_MERGED = 256


class Manifest(Record):
    generation: int = 0
    segments: list[Segment] = Field(default_factory=list)


class Row(Record):
    entries: list[Entry]


class KnownChat(Record):
    chat: str


def append(records: Transaction, shelf: Shelf, entries: Sequence[Entry]) -> None:
    key = Key(f"memory#{shelf.name}", f"tail#{time.time_ns():020}#{secrets.token_hex(3)}")
    records.put(key, Row(entries=list(entries)))


def register(records: Transaction, shelf: Shelf) -> None:
    """Note that this owner has talked in this chat, so that forgetting and exporting find it."""
    records.put(Key(f"memory-chats#{shelf.owner}", shelf.chat), KnownChat(chat=shelf.chat))


def chats_of(records: Transaction, owner: str) -> list[str]:
    return [known.chat for known in records.query(KnownChat, f"memory-chats#{owner}")]


class Snapshot:
    """A shelf as it stood when it was read."""

    def __init__(self, services: Services, shelf: Shelf) -> None:
        self.services, self.shelf = services, shelf
        self.records = Transaction(services.store)
        self._key = Key(f"memory#{shelf.name}", "manifest")
        items = self.records.items(self._key.partition)
        self.records.assume_absent(self._key)
        self.manifest = self.records.read(Manifest, self._key) or Manifest()
        self.rows = {item.key: Row.unpack(item.data).entries for item in items if item.key != self._key}
        self.reader = services.shared(Reader)

    @property
    def tail(self) -> list[Entry]:
        return [entry for row in self.rows.values() for entry in row]

    @property
    def count(self) -> int:
        return sum(segment.count for segment in self.manifest.segments) + len(self.tail)

    def entries(self, since: float = float("-inf"), until: float = float("inf")) -> Iterator[Entry]:
        for segment in self.manifest.segments:
            if segment.latest >= since and segment.earliest < until:
                yield from (entry for entry in self.reader.entries(segment) if since <= entry.at < until)
        yield from (entry for entry in self.tail if since <= entry.at < until)

    def newest(self, count: int) -> list[Entry]:
        """Newest first."""
        found = self.tail[::-1]
        for segment in reversed(self.manifest.segments):
            positions = range(segment.count)[::-1][: max(count - len(found), 0)]
            found += [self.reader.entry(segment, position) for position in positions]
        return found[:count]

    def written(self, entries: Sequence[Entry], sources: Sequence[Segment], *, embed: int) -> list[Segment]:
        """New segments for `entries`. Vectors carry over from `sources`, and up to `embed` more are made."""
        made = []
        for first in range(0, len(entries), limits.SEGMENT_ENTRIES):
            run = entries[first : first + limits.SEGMENT_ENTRIES]
            segment = segments.write(self.services, self.shelf, self.manifest.generation + 1, run)
            made.append(vectors.attach(self.services, segment, run, sources, embed))
        return made

    def extended(self, entries: Sequence[Entry], *, embed: int) -> list[Segment]:
        """Each segment stays at least twice the size of the next, so there are few, and rewriting one is rare."""
        kept, run, absorbed = list(self.manifest.segments), list(entries), []
        while kept and kept[-1].count < max(2 * len(run), _ALWAYS_MERGED):
            if kept[-1].count + len(run) > limits.SEGMENT_ENTRIES:
                break
            absorbed.append(kept.pop())
            run = self.reader.entries(absorbed[-1]) + run
        return kept + self.written(run, absorbed, embed=embed)

    def commit(self, live: list[Segment]) -> None:
        generation = self.manifest.generation + 1
        self.records.put(self._key, Manifest(generation=generation, segments=live))
        self.records.commit()
        segments.sweep(self.services, self.shelf, generation, live)


def read(services: Services, shelf: Shelf, since: float = float("-inf"), until: float = float("inf")) -> list[Entry]:
    return until_settled(lambda: list(Snapshot(services, shelf).entries(since, until)))


def seal(services: Services, shelf: Shelf) -> None:
    """Move the tail into segments."""

    def some() -> bool:
        snapshot = Snapshot(services, shelf)
        keys = list(snapshot.rows)[:ROWS_PER_COMMIT]
        if keys:
            for key in keys:
                snapshot.records.delete(key)
            entries = [entry for key in keys for entry in snapshot.rows[key]]
            snapshot.commit(snapshot.extended(entries, embed=vectors.PER_SEAL))
        return len(snapshot.rows) > len(keys)

    while until_settled(some):
        pass


def add_all(services: Services, shelf: Shelf, entries: Sequence[Entry]) -> int:
    """Index many entries at once, and say how many were new. For imports, which can therefore be repeated."""

    def attempt() -> int:
        snapshot = Snapshot(services, shelf)
        known = {(entry.id, entry.text) for entry in snapshot.entries()}
        fresh = list({(e.id, e.text): e for e in entries if (e.id, e.text) not in known}.values())
        if fresh:
            if shelf.chat:
                register(snapshot.records, shelf)
            snapshot.commit(snapshot.extended(fresh, embed=len(fresh)))
        return len(fresh)

    return until_settled(attempt)


def doomed(entries: Sequence[Entry], matches: Callable[[Entry], bool]) -> set[Entry]:
    """What matches, with the other half of its turn: an answer repeats its question's subject in other words."""
    found = {entry for entry in entries if matches(entry)}
    turns = {entry.turn for entry in found} - {""}
    return found | {entry for entry in entries if entry.turn in turns}


def remove(services: Services, shelf: Shelf, matches: Callable[[Entry], bool]) -> set[Entry]:
    """Rewrite the shelf without what is `doomed`, delete the old blobs, and return what went."""
    removed: set[Entry] = set()
    while until_settled(partial(_remove_some, services, shelf, matches, removed)):
        pass
    return removed


def _remove_some(services: Services, shelf: Shelf, matches: Callable[[Entry], bool], removed: set[Entry]) -> bool:
    snapshot = Snapshot(services, shelf)
    going = doomed(list(snapshot.entries()), matches)
    if not going:
        # An earlier attempt may have died between its commit and its sweep.
        segments.sweep(services, shelf, snapshot.manifest.generation, snapshot.manifest.segments)
        return False
    live = []
    for segment in snapshot.manifest.segments:
        kept = [entry for entry in snapshot.reader.entries(segment) if entry not in going]
        live += [segment] if len(kept) == segment.count else snapshot.written(kept, [segment], embed=0)
    keys = [key for key, row in snapshot.rows.items() if not going.isdisjoint(row)]
    for key in keys[:ROWS_PER_COMMIT]:
        if kept := [entry for entry in snapshot.rows[key] if entry not in going]:
            snapshot.records.put(key, Row(entries=kept))
        else:
            snapshot.records.delete(key)
    snapshot.commit(live)
    removed |= going
    return len(keys) > ROWS_PER_COMMIT
