"""Everything that one version of the router has of its own. No value here can switch off a guard or widen a `hear`."""

from array import array
from base64 import b64decode, b64encode
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from pydantic import Field

from houdi.router.weights import LABELS, Weights
from houdi_common.ports import Json
from houdi_common.records import Record

FITTED_ALPHA = 0.72
"""The balance at which words and runs of letters count as they did when they were fitted."""
_FORMAT_1_LABELS = "shell workspace documents schedule gmail web weather memory skills system chat"
_FORMAT_1_UNIT = 0.02


class Tuning(Record):
    FORMAT = 2

    alpha: float = FITTED_ALPHA
    domain_alphas: dict[str, float] = Field(default_factory=dict)
    gap: float = 0.03
    """By how much the best action must beat another that also understood the request."""
    threshold: float = 0.9
    """The confidence needed to act alone."""
    sharpness: float = 1.0
    corrections: str = ""
    """Weights by feature fingerprint, `packed`, that are added to the shipped ones."""
    negatives: dict[str, list[list[str]]] = Field(default_factory=dict)
    """By action: the fingerprints of requests that it was wrong to act on."""
    phrases: dict[str, list[list[str]]] = Field(default_factory=dict)
    """By domain: the fingerprints of requests that belong to it."""

    @classmethod
    def upgrade(cls, data: Json, version: int) -> Json:
        """Format 1 held each feature's corrections as a list."""
        rows, labels = data["corrections"], _FORMAT_1_LABELS.split()
        places, values = {name: row for row, name in enumerate(rows)}, array("b", chain(*rows.values()))
        old = Weights(places, values, _FORMAT_1_UNIT, [0.0] * len(labels))
        return {**data, "corrections": packed(old, labels) if rows else ""}


def packed(corrections: Weights, labels: Sequence[str] = LABELS) -> str:
    return b64encode(corrections.dumps(labels)).decode()


@lru_cache(maxsize=4)
def unpacked(corrections: str) -> Weights:
    return Weights.loads(b64decode(corrections))
