"""A linear model of domains: the shipped one, or the corrections that use teaches.

It is read and applied without numpy, whose import alone would take too long.
"""

import json
import zlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from houdi_common.records import NewerFormat

CHAT = "chat"
FILE = Path(__file__).with_name("weights.bin")
LABELS: tuple[str, ...] = tuple(
    json.loads(zlib.decompressobj().decompress(FILE.read_bytes(), 4_000).partition(b"\n")[0])["labels"]
)
"""The domains that the shipped weights were fitted to, and `CHAT`."""
_FORMAT = 1


@dataclass(frozen=True)
class Weights:
    rows: dict[str, int]
    """Each feature's place in `values`, counted in rows of one value per label."""
    values: "array[int]"
    unit: float
    """What a stored 1 is worth, with the calibration already applied."""
    bias: list[float]
    corpus: str = ""
    """The digest of the shipped corpus, if that is what it was fitted to."""

    def total(self, features: Iterable[str]) -> list[float]:
        width, values = len(self.bias), self.values
        found = (self.rows.get(feature) for feature in features)
        rows = [values[row * width : (row + 1) * width] for row in found if row is not None]
        return [sum(column) * self.unit for column in zip(*rows, strict=True)] or [0.0] * width

    def dumps(self, labels: Sequence[str] = LABELS) -> bytes:
        header = {"v": _FORMAT, "labels": labels, "unit": self.unit, "bias": self.bias, "corpus": self.corpus}
        parts = [json.dumps(header).encode(), "\t".join(self.rows).encode(), self.values.tobytes()]
        return zlib.compress(b"\n".join(parts), 9)

    @classmethod
    def loads(cls, packed: bytes) -> Self:
        """Weights outlive the list of domains: one that they were not fitted for gets zeros."""
        head, names, body = zlib.decompress(packed).split(b"\n", 2)
        header, features = json.loads(head), names.decode().split("\t") if names else []
        if header["v"] > _FORMAT:
            raise NewerFormat(f"Weights are in format {header['v']}, and this release reads up to {_FORMAT}")
        rows = dict(zip(features, range(len(features)), strict=True))
        stored, labels = array("b", body), tuple(header["labels"])
        if labels == LABELS:
            return cls(rows, stored, header["unit"], header["bias"], header["corpus"])
        values, bias = array("b", bytes(len(features) * len(LABELS))), [0.0] * len(LABELS)
        for column, label in enumerate(LABELS):
            if label in labels:
                values[column :: len(LABELS)] = stored[labels.index(label) :: len(labels)]
                bias[column] = header["bias"][labels.index(label)]
        return cls(rows, values, header["unit"], bias, header["corpus"])


@cache
def shipped() -> Weights:
    return Weights.loads(FILE.read_bytes())
