"""Searching one chat's history together with its owner's notes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from houdi.base.services import Services
from houdi.base.transaction import until_settled
from houdi.memory import index, vectors
from houdi.memory.archive import Snapshot
from houdi.memory.entries import Entry, Shelf
from houdi.memory.segments import Segment
from houdi.memory.settings import MemorySettings
from houdi.spanish import indexing
from houdi_common.ports import Json

_SPARE_CANDIDATES = 4
_ALIKE = 0.5
"""The share of words in common from which a result starts to count as a repetition of a better one."""
_STEM_CHARS = 5


@dataclass(frozen=True)
class Hit:
    entry: Entry
    score: float
    is_note: bool

    def as_json(self, zone: ZoneInfo) -> Json:
        entry, kind = self.entry, "note" if self.is_note else "message"
        when = datetime.fromtimestamp(entry.at, zone).isoformat(timespec="seconds")
        described = {"date": when, "speaker": entry.speaker, "kind": kind, "score": round(self.score, 3)}
        return {"id": entry.id, "text": entry.text, **described}


def search(
    services: Services, shelf: Shelf, question: str, now: datetime, limit: int, *, facts: Sequence[Entry] = ()
) -> list[Hit]:
    """`facts` are searched as if they were notes."""

    def attempt() -> list[Hit]:
        return among(Snapshot(services, shelf.notes), Snapshot(services, shelf), question, now, limit, facts=facts)

    return until_settled(attempt)


def among(
    notes: Snapshot,
    history: Snapshot,
    question: str,
    now: datetime,
    limit: int,
    *,
    facts: Sequence[Entry] = (),
    without: Collection[str] = (),
) -> list[Hit]:
    """Best first, leaving out the turns in `without`. Raises `Conflict` if a snapshot has gone stale."""
    services, reader = notes.services, notes.reader

    def wanted(entries: Sequence[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry.turn not in without]

    if services.settings(MemorySettings).houdi_memory_backend == "scan":
        return _scan(wanted([*notes.entries(), *facts]), wanted(list(history.entries())), question)[:limit]
    parts: list[Segment | list[Entry]] = [*notes.manifest.segments, wanted([*notes.tail, *facts])]
    note_parts = len(parts)
    parts += [*history.manifest.segments, wanted(history.tail)]
    if not any(parts):
        return []
    from houdi.memory import ranking
    from houdi.memory.corpus import Corpus

    corpus = Corpus([reader.index(p) if isinstance(p, Segment) else index.build(p) for p in parts], note_parts)
    placed = [(offset, part) for offset, part in zip(corpus.offsets, parts, strict=False) if isinstance(part, Segment)]
    hits = []
    for position, score in ranking.rank(corpus, question, now, vectors.similar(services, question, placed)):
        number, place = corpus.locate(position)
        part = parts[number]
        entry = reader.entry(part, place) if isinstance(part, Segment) else part[place]
        if entry.turn not in without:
            hits.append(Hit(entry, score, is_note=number < note_parts))
        if len(hits) == limit + _SPARE_CANDIDATES:
            break
    return _diverse(hits, limit)


def excerpt(text: str, question: str, limit: int) -> str:
    """One line of at most `limit` characters, from the stretch of `text` with most words of the question."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    asked = {word[:_STEM_CHARS] for word in indexing.meaningful(indexing.split(question))}
    found = [
        (token.start(), word[:_STEM_CHARS])
        for token in re.finditer(r"\S+", text)
        for word in indexing.split(token[0])
        if word[:_STEM_CHARS] in asked
    ][:200]
    lead = limit // 4

    def covered(start: int) -> int:
        return len({word for place, word in found if start <= place < start + limit - 2 * lead})

    start = min(max(max((place for place, _ in found), key=covered, default=0) - lead, 0), len(text) - limit + 2)
    end = start + limit - 2
    return ("…" if start else "") + text[start:end].strip() + ("…" if end < len(text) else "")


def _diverse(hits: list[Hit], limit: int) -> list[Hit]:
    """Maximal marginal relevance, on shared words."""
    left = [(hit, set(indexing.split(hit.entry.text))) for hit in hits]
    chosen: list[tuple[Hit, set[str]]] = []
    while left and len(chosen) < limit:
        chosen.append(max(left, key=partial(_marginal, chosen)))
        left.remove(chosen[-1])
    return [hit for hit, _ in chosen]


def _marginal(chosen: list[tuple[Hit, set[str]]], candidate: tuple[Hit, set[str]]) -> float:
    hit, own = candidate
    alike = max((len(own & other) / (len(own | other) or 1) for _, other in chosen), default=0)
    return hit.score * (1 - max(alike - _ALIKE, 0))


def _scan(notes: list[Entry], history: list[Entry], question: str) -> list[Hit]:
    asked = {word[:_STEM_CHARS] for word in indexing.meaningful(indexing.split(question))}
    hits = [
        Hit(entry, shared, is_note)
        for entries, is_note in ((notes, True), (history, False))
        for entry in entries
        if (shared := len(asked & {word[:_STEM_CHARS] for word in indexing.split(entry.text)}))
    ]
    return sorted(hits, key=lambda hit: (hit.score, hit.is_note, hit.entry.at), reverse=True)
