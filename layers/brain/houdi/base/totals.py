"""Counters kept by day, outside transactions. A reset only moves the point from which they are shown."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

from houdi.base.services import Services
from houdi.base.settings import TurnSettings
from houdi.base.transaction import Transaction
from houdi_common.ports import Item, Key
from houdi_common.records import Record


class Reset(Record):
    at: float
    day: str
    counters: dict[str, int]
    """That day's, at that moment."""


def today(services: Services) -> date:
    """In the installation's zone, which is the same for everyone."""
    return datetime.fromtimestamp(services.clock(), ZoneInfo(services.settings(TurnSettings).houdi_timezone)).date()


@dataclass(frozen=True)
class DailyTotals:
    partition: str
    """It ends in the version of the counters' names, since counters carry none of their own."""
    kept_days: int
    shards: int = 1
    """Spreads the writes of what every step counts. A `ceiling` needs a single item, and so a single shard."""

    def add(
        self, services: Services, day: date, amounts: Mapping[str, int], ceiling: tuple[str, int] | None = None
    ) -> dict[str, int]:
        expires_at = services.clock() + self.kept_days * 86_400
        key = Key(random.choice(self._partitions), day.isoformat())
        return services.store.add(key, amounts, ceiling=ceiling, expires_at=expires_at)

    def of_today(self, services: Services) -> Counter[str]:
        day = today(services).isoformat()
        items = services.store.get([Key(partition, day) for partition in self._partitions])
        return _by_day(items.values())[day]

    def since_reset(self, services: Services, records: Transaction) -> tuple[dict[str, Counter[str]], Reset | None]:
        """By day, oldest first."""
        reset = records.read(Reset, self._reset_key)
        start = reset.day if reset else ""
        days = dict(_by_day(row for part in self._partitions for row in services.store.query(part, start=start)))
        if reset and reset.day in days:
            days[reset.day] -= Counter(reset.counters)
        return days, reset

    def reset(self, services: Services, records: Transaction) -> None:
        reset = Reset(at=services.clock(), day=today(services).isoformat(), counters=self.of_today(services))
        records.put(self._reset_key, reset)

    @property
    def _partitions(self) -> list[str]:
        return [self.partition, *(f"{self.partition}#{number}" for number in range(1, self.shards))]

    @property
    def _reset_key(self) -> Key:
        return Key("resets", self.partition)


def _by_day(rows: Iterable[Item]) -> defaultdict[str, Counter[str]]:
    days: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in sorted(rows, key=lambda row: row.key.sort):
        days[row.key.sort].update(row.data)
    return days
