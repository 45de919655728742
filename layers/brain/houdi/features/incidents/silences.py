"""Silences and maintenance windows. Incidents are still recorded, and told afterwards if they are still open."""

from collections.abc import Sequence

from pydantic import Field

from houdi.base.transaction import Transaction
from houdi.features.incidents.incident import Alarm
from houdi.spanish.rule import Schedule
from houdi_common.ports import Key
from houdi_common.records import Record

EVERYONE = "*"
"""In place of a person, for what a change restarts: it is down for whoever watches it."""


class Silence(Record):
    id: str
    schedule: Schedule
    """When it begins."""
    seconds: float
    about: str = ""
    """Markdown; empty if it covers everything."""
    covers: list[str] = Field(default_factory=list)
    """Sources, causes or `host:NAME`."""
    maintenance: bool = False
    """Things are down on purpose, so no remedy runs either."""

    def ends_at(self, now: float) -> float | None:
        """None unless it is in force."""
        begins = self.schedule.after(now - self.seconds)
        return begins + self.seconds if begins is not None and begins <= now else None

    def applies_to(self, alarm: Alarm) -> bool:
        known_as = {alarm.source, f"host:{alarm.host}", *alarm.causes, *alarm.explained_by}
        return not self.covers or not known_as.isdisjoint(self.covers)


def silence_key(person: str, id_: str) -> Key:
    return Key(f"silences#{person}", id_)


def silences_of(records: Transaction, person: str) -> list[Silence]:
    return records.query(Silence, silence_key(person, "-").partition)


def keep(records: Transaction, person: str, silence: Silence) -> None:
    over = None if silence.schedule.repeat else silence.schedule.first + silence.seconds + 1
    records.put(silence_key(person, silence.id), silence, expires_at=over)


def silenced_until(silences: Sequence[Silence], alarm: Alarm, now: float) -> float | None:
    return max(filter(None, (each.ends_at(now) for each in silences if each.applies_to(alarm))), default=None)
