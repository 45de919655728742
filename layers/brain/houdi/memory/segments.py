"""Segments: immutable runs of a shelf's entries in blobs, as pages of text, an index and, optionally, vectors."""

import json
import secrets
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache

from houdi.base.logs import log
from houdi.base.services import Services
from houdi.memory import index
from houdi.memory.entries import Entry, Shelf
from houdi.memory.index import Index
from houdi_common.ports import Conflict
from houdi_common.records import NewerFormat, Record

PAGE_ENTRIES = 256
_PAGE_FORMAT = 1
_CACHED_PAGES, _CACHED_INDEXES = 512, 32


class Segment(Record):
    name: str
    """The prefix of its blobs: `memory/SHELF/GENERATION-RANDOM`."""
    count: int
    earliest: float
    latest: float
    embedded_by: str = ""
    """The model that made its vectors, if it has any."""


def folder_of(shelf: Shelf) -> str:
    return f"memory/{shelf.name}/"


def write(services: Services, shelf: Shelf, generation: int, entries: Sequence[Entry]) -> Segment:
    name = f"{folder_of(shelf)}{generation}-{secrets.token_hex(4)}"
    for number, first in enumerate(range(0, len(entries), PAGE_ENTRIES)):
        # JSON Lines, so that a search parses only the entries that it found.
        lines = map(json.dumps, [{"v": _PAGE_FORMAT}, *entries[first : first + PAGE_ENTRIES]])
        services.blobs.put(f"{name}.{number}", zlib.compress("\n".join(lines).encode(), 3))
    services.blobs.put(f"{name}.index", index.build(entries).encode())
    moments = [entry.at for entry in entries]
    return Segment(name=name, count=len(entries), earliest=min(moments), latest=max(moments))


def sweep(services: Services, shelf: Shelf, generation: int, live: Sequence[Segment]) -> None:
    """Delete what was replaced, and what writers that lost or died left. One of a later generation may yet commit."""
    names, folder = {segment.name for segment in live}, folder_of(shelf)
    for blob in services.blobs.names(folder):
        written_for = blob.removeprefix(folder).partition("-")[0]
        if blob.rpartition(".")[0] not in names and written_for.isdecimal() and int(written_for) <= generation:
            services.blobs.delete(blob)


class Reader:
    """One per process. Blobs never change, so what it has read stays true.

    It raises `Conflict` for a page that is gone: the segment was replaced, and the shelf must be read again.
    """

    def __init__(self, services: Services) -> None:
        self._blobs = services.blobs
        self._page: Callable[[str], list[bytes]] = lru_cache(_CACHED_PAGES)(self._read_page)
        self._index: Callable[[str, int], Index] = lru_cache(_CACHED_INDEXES)(self._read_index)

    def entry(self, segment: Segment, position: int) -> Entry:
        return _entry(self._page(f"{segment.name}.{position // PAGE_ENTRIES}")[position % PAGE_ENTRIES])

    def entries(self, segment: Segment) -> list[Entry]:
        return self._entries(segment.name, segment.count)

    def index(self, segment: Segment) -> Index:
        return self._index(segment.name, segment.count)

    def _entries(self, name: str, count: int) -> list[Entry]:
        return [_entry(line) for number in range(-(-count // PAGE_ENTRIES)) for line in self._page(f"{name}.{number}")]

    def _read_page(self, name: str) -> list[bytes]:
        data = self._blobs.get(name)
        if data is None:
            raise Conflict(name)
        head, *lines = zlib.decompress(data).split(b"\n")
        if (version := json.loads(head)["v"]) > _PAGE_FORMAT:
            raise NewerFormat(f"a page of memory is in format {version}")
        return lines

    def _read_index(self, name: str, count: int) -> Index:
        if stored := index.decode(self._blobs.get(f"{name}.index") or b""):
            return stored
        entries = self._entries(name, count)
        log.warning("the index of %s cannot be used; its entries were scanned instead", name)
        return index.build(entries)


def _entry(line: bytes) -> Entry:
    return Entry(*json.loads(line)[: len(Entry._fields)])
