"""The inverted index of one segment: for each term, where it occurs, and a few facts about each entry.

Stored, it is one line of JSON followed by little-endian columns, in a zlib frame. The frame is there for its checksum:
inflating would take a cold search longer than all the rest.
"""

import json
import sys
import zlib
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

from houdi.memory.entries import Entry
from houdi.spanish import indexing

FORMAT = 1
"""Raise it when terms or columns change. An index in another format is rebuilt from the entries."""

ASKS, ONLY_ASKS, TELLS_WHEN, FIRST_PERSON = 1, 2, 4, 8

_WHEN = indexing.word_set(
    """ayer anoche anteayer hoy manana semana semanas finde mes meses ano anos hace pasado pasada proximo proxima lunes
    martes miercoles jueves viernes sabado domingo enero febrero marzo abril mayo junio julio agosto septiembre octubre
    noviembre diciembre yesterday today tonight tomorrow week weeks weekend month months year years ago last next
    recently monday tuesday wednesday thursday friday saturday sunday"""
)
_FIRST_PERSON = indexing.word_set("yo mi mis me nos nuestro nuestra soy tengo estoy i my we our")
_MOST_REPEATS = 3
_COLUMNS = {
    "starts": "i",
    "postings": "H",
    "minutes": "i",
    "lengths": "i",
    "spoken_by": "H",
    "traits": "B",
    "fingerprints": "i",
}


@dataclass(frozen=True)
class Index:
    terms: list[str]
    """Sorted."""
    speakers: list[str]
    starts: Sequence[int]
    """Where each term's postings begin, and then where the last one's end."""
    postings: Sequence[int]
    """Positions of entries, ascending for each term, and repeated where the term is."""
    minutes: Sequence[int]
    lengths: Sequence[int]
    spoken_by: Sequence[int]
    traits: Sequence[int]
    fingerprints: Sequence[int]
    total_length: int

    def __len__(self) -> int:
        return len(self.lengths)

    def positions(self, term: str) -> Sequence[int]:
        place = bisect_left(self.terms, term)
        if place == len(self.terms) or self.terms[place] != term:
            return ()
        return self.postings[self.starts[place] : self.starts[place + 1]]

    def starting(self, prefix: str) -> list[str]:
        return self.terms[bisect_left(self.terms, prefix) : bisect_left(self.terms, prefix + "\U0010ffff")]

    def encode(self) -> bytes:
        columns = [_little_endian(array(code, getattr(self, name))).tobytes() for name, code in _COLUMNS.items()]
        head = {"v": FORMAT, "terms": self.terms, "speakers": self.speakers, "bytes": [*map(len, columns)]}
        return zlib.compress(b"".join([json.dumps(head).encode(), b"\n", *columns]), 0)


def decode(data: bytes) -> Index | None:
    """None if it is damaged, or in another format."""
    try:
        line, _, body = zlib.decompress(data).partition(b"\n")
        head = json.loads(line)
    except (zlib.error, ValueError):
        return None
    if head["v"] != FORMAT:
        return None
    places = zip(_COLUMNS.items(), head["bytes"], accumulate(head["bytes"]), strict=True)
    columns = {name: _little_endian(array(code, body[end - size : end])) for (name, code), size, end in places}
    return Index(head["terms"], head["speakers"], total_length=sum(columns["lengths"]), **columns)


def _little_endian(column: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        column.byteswap()
    return column


def build(entries: Sequence[Entry]) -> Index:
    found: defaultdict[str, list[int]] = defaultdict(list)
    speakers: dict[str, int] = {}
    lengths, traits, fingerprints = [], [], []
    for position, entry in enumerate(entries):
        said = indexing.split(entry.text)
        own = indexing.terms(said)
        for term in own:
            places = found[term]
            if len(places) < _MOST_REPEATS or places[-_MOST_REPEATS] != position:
                places.append(position)
        lengths.append(len(own))
        traits.append(_traits(entry.text, said))
        fingerprints.append(zlib.crc32(" ".join((entry.speaker, *said)).encode()) >> 1)
    spoken_by = [speakers.setdefault(entry.speaker, len(speakers)) for entry in entries]
    terms = sorted(found)
    return Index(
        terms=terms,
        speakers=list(speakers),
        starts=list(accumulate((len(found[term]) for term in terms), initial=0)),
        postings=array("i", chain.from_iterable(found[term] for term in terms)),
        minutes=[int(entry.at // 60) for entry in entries],
        lengths=lengths,
        spoken_by=spoken_by,
        traits=traits,
        fingerprints=fingerprints,
        total_length=sum(lengths),
    )


def _traits(text: str, said: list[str]) -> int:
    only_asks = text.rstrip().endswith("?") and not any(mark in text for mark in (". ", "! ", "\n", ", ¿"))
    return (
        ASKS * ("?" in text)
        | ONLY_ASKS * only_asks
        | TELLS_WHEN * (not _WHEN.isdisjoint(said))
        | FIRST_PERSON * (not _FIRST_PERSON.isdisjoint(said))
    )
