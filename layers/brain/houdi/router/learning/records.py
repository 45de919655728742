"""The router's decisions and their outcomes, as they are stored."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from houdi.base.ids import shard
from houdi.base.transaction import Transaction
from houdi_common.limits import router as limits
from houdi_common.ports import Item, Key, Store
from houdi_common.records import Record

_SHARDS = 4
_REACTION = "#reaction"

Evidence = Literal["tool", "no-tool", "answer", "approval", "denial", "undo", "correction"]


class Outcome(Record):
    """What happened afterwards. Never the router's own guess."""

    evidence: Evidence
    label: str | None = None
    """The request's true domain, if that is known."""
    mistake: bool = False
    """The person rejected what the router did."""


class Guess(Record):
    arm: str
    version: str
    domain: str
    confidence: float
    actions: list[str] = Field(default_factory=list)
    """What it runs, or asks about, with no model."""


class Routed(Record):
    at: float
    chat: str
    turn: str
    text: str
    guess: Guess
    reason: str = ""
    shadow: Guess | None = None
    used_model: bool = False
    outcome: Outcome | None = None

    @property
    def key(self) -> Key:
        return Key(_partition(self.chat), f"{int(self.at * 1000):015}#{self.turn}")

    @property
    def label(self) -> str | None:
        return self.outcome.label if self.outcome else None

    @property
    def mistake(self) -> bool:
        return self.outcome is not None and self.outcome.mistake

    @property
    def right(self) -> bool:
        return not self.mistake and self.label == self.guess.domain


def _partition(chat: str) -> str:
    return f"routed#{shard(chat, _SHARDS)}"


def _expiry(at: float) -> float:
    return at + limits.RECORD_DAYS * 86_400


def keep(changes: Transaction, routed: Routed) -> None:
    changes.put(routed.key, routed, expires_at=_expiry(routed.at))


def react(changes: Transaction, key: Key, at: float, outcome: Outcome) -> None:
    """A later message's verdict is a row beside the record, so that writing it needs no read."""
    changes.put(Key(key.partition, key.sort + _REACTION), outcome, expires_at=_expiry(at))


def latest(store: Store, count: int | None) -> list[Routed]:
    """Oldest first. With no `count`, all."""
    limit = count and 2 * count  # Each may have a reaction.
    found = _joined(row for n in range(_SHARDS) for row in store.query(f"routed#{n}", limit=limit, reverse=True))
    return found[-count:] if count else found


def of_chat(store: Store, chat: str, count: int | None = None) -> list[Routed]:
    rows = store.query(_partition(chat), limit=count and 2 * count, reverse=True)
    found = [routed for routed in _joined(rows) if routed.chat == chat]
    return found[-count:] if count else found


def erase(store: Store, doomed: list[Routed]) -> None:
    for first in range(0, len(doomed), 40):
        changes = Transaction(store)
        for key in (routed.key for routed in doomed[first : first + 40]):
            changes.delete(key)
            changes.delete(Key(key.partition, key.sort + _REACTION))
        changes.commit()


def _joined(rows: Iterable[Item]) -> list[Routed]:
    data = {row.key.sort: row.data for row in rows}
    found = []
    for sort in sorted(data):
        if not sort.endswith(_REACTION):
            found.append(Routed.unpack(data[sort]))
            if reaction := data.get(sort + _REACTION):
                found[-1].outcome = Outcome.unpack(reaction)
    return found
