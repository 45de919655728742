"""Optional search by meaning: the provider's embeddings, as one row of signed bytes for each entry of a segment."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from houdi.base.logs import log
from houdi.base.services import Services
from houdi.memory.entries import Entry
from houdi.memory.segments import Reader, Segment
from houdi.memory.settings import MemorySettings
from houdi.models import gateway, providers
from houdi.models.errors import ModelError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

PER_SEAL = 512
"""Entries embedded each time a tail is sealed, newest first."""
_BATCH, _EMBEDDED_CHARS, _NEAREST, _ROWS_AT_ONCE, _CACHED = 64, 2_000, 20, 2_048, 16
_UNRELATED = 0.25
"""The cosine below which two texts count as having nothing in common."""


def attach(
    services: Services, segment: Segment, entries: Sequence[Entry], sources: Sequence[Segment], embed: int
) -> Segment:
    """An entry that could not be embedded gets a row of zeros, and another chance when its segment is merged."""
    if not services.settings(MemorySettings).houdi_memory_embeddings:
        return segment
    model = _model(services)
    known: dict[str, bytes] = {}
    for source in sources:
        if source.embedded_by == model and (rows := services.shared(_stored)(source.name, source.count)) is not None:
            texts = (entry.text for entry in services.shared(Reader).entries(source))
            known |= {text: row.tobytes() for text, row in zip(texts, rows, strict=True) if row.any()}
    missing = list(dict.fromkeys(e.text for e in reversed(entries) if e.text not in known))[:embed]
    for first in range(0, len(missing), _BATCH):
        batch = missing[first : first + _BATCH]
        if (made := _embed(services, batch)) is None:
            break
        known |= {text: (row * 127).round().astype("int8").tobytes() for text, row in zip(batch, made, strict=True)}
    widths = set(map(len, known.values()))
    if len(widths) != 1:
        return segment
    blank = bytes(widths.pop())
    services.blobs.put(f"{segment.name}.vectors", b"".join(known.get(entry.text, blank) for entry in entries))
    return segment.model_copy(update={"embedded_by": model})


def similar(services: Services, question: str, placed: Sequence[tuple[int, Segment]]) -> dict[int, float]:
    """The closest entries, by position, given each segment's first position. Empty if the provider fails."""
    if not services.settings(MemorySettings).houdi_memory_embeddings:
        return {}
    usable = [(offset, segment) for offset, segment in placed if segment.embedded_by == _model(services)]
    if not usable or (asked := _embed(services, [question])) is None:
        return {}
    found: list[tuple[float, int]] = []
    for offset, segment in usable:
        rows = services.shared(_stored)(segment.name, segment.count)
        if rows is not None and rows.shape[1] == asked.shape[1]:
            for first in range(0, len(rows), _ROWS_AT_ONCE):
                cosines = rows[first : first + _ROWS_AT_ONCE] @ asked[0] / 127
                found += [(float(cosines[n]), offset + first + int(n)) for n in cosines.argsort()[-_NEAREST:]]
    nearest = sorted(found)[-_NEAREST:]
    return {place: (cosine - _UNRELATED) / (1 - _UNRELATED) for cosine, place in nearest if cosine > _UNRELATED}


def _model(services: Services) -> str:
    return providers.embedding_model(services.settings) or "none"


def _embed(services: Services, texts: Sequence[str]) -> "NDArray[np.float32] | None":
    import numpy as np

    try:
        rows = np.array(gateway.embed(services, [text[:_EMBEDDED_CHARS] for text in texts]), dtype=np.float32)
    except ModelError as error:
        log.warning("no embeddings: %s", error.cause)
        return None
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return rows


def _stored(services: Services) -> Callable[[str, int], "NDArray[np.int8] | None"]:
    import numpy as np

    @lru_cache(_CACHED)
    def load(name: str, count: int) -> "NDArray[np.int8] | None":
        data = services.blobs.get(f"{name}.vectors")
        return np.frombuffer(data, dtype=np.int8).reshape(count, -1) if data else None

    return load
