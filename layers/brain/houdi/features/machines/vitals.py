"""A month of CPU, memory and disk. Heartbeats add up inside the host's own item, and each quarter hour is one row."""

from pydantic import Field

from houdi.base.transaction import Transaction
from houdi.chats.transaction import ChatTransaction
from houdi.roster.host import Host, HostSlot
from houdi_common.limits import host as limits
from houdi_common.ports import Key

PERIOD_SECONDS = 900
MEASURES = ("CPU", "Memoria", "Disco")


class Period(HostSlot):
    NAME = "vitals"

    start: int = 0
    beats: int = 0
    totals: list[float] = Field(default_factory=lambda: [0.0] * len(MEASURES))
    peaks: list[float] = Field(default_factory=lambda: [0.0] * len(MEASURES))
    other_disks: dict[str, float] = Field(default_factory=dict)
    """The last reading of each."""

    def mean(self, measure: int) -> float:
        return self.totals[measure] / self.beats


def _key(host: str, start: float) -> Key:
    return Key(f"vitals#{host}", f"{int(start):012}")


def add_up(changes: ChatTransaction, before: Host, after: Host) -> None:
    if not (after.heartbeat and (vitals := after.heartbeat.vitals)):
        return
    period, start = after.slot(Period), int(after.seen_at // PERIOD_SECONDS * PERIOD_SECONDS)
    if period.start != start:
        if period.beats:
            changes.put(_key(after.name, period.start), period, expires_at=start + limits.VITALS_DAYS * 86_400)
        period = Period(start=start)
    period.beats, period.other_disks = period.beats + 1, vitals.other_disks
    for place, value in enumerate((vitals.cpu, vitals.memory, vitals.disk)):
        period.totals[place] = round(period.totals[place] + value, 1)
        period.peaks[place] = max(period.peaks[place], value)
    after.keep(period)


def since(records: Transaction, host: Host, start: float) -> list[Period]:
    first = _key(host.name, start)
    periods = [Period.unpack(item.data) for item in records.items(first.partition, start=first.sort)]
    return [period for period in (*periods, host.slot(Period)) if period.beats and period.start >= start]


def series(periods: list[Period], measure: int, start: float, end: float, points: int) -> list[float | None]:
    """Means over equal stretches of time. None where the host was silent."""
    stretches: list[list[float]] = [[] for _ in range(points)]
    for period in periods:
        stretches[min(int((period.start - start) / (end - start) * points), points - 1)].append(period.mean(measure))
    return [sum(values) / len(values) if values else None for values in stretches]


def sparkline(values: list[float | None]) -> str:
    return "".join("·" if value is None else "▁▂▃▄▅▆▇█"[min(max(int(value / 12.5), 0), 7)] for value in values)
