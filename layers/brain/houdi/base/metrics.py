"""Counts and timings. They gather in memory and are stored once the replies have left, so a crash loses a few."""

import threading
from collections import Counter

from houdi.base.logs import log
from houdi.base.services import Services
from houdi.base.totals import DailyTotals, today
from houdi_common.limits import models as limits
from houdi_common.ports import Conflict, Unavailable

METRICS = DailyTotals("metrics#1", limits.METRICS_DAYS, shards=8)
"""Its counters are `count|NAME`, and for each timing `ms|NAME` and `upto|NAME|BUCKET`."""
BUCKETS_MS = (10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 30_000, 60_000, 330_000)


class Meter:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._lock = threading.Lock()
        self._unsaved: Counter[str] = Counter()

    def count(self, name: str) -> None:
        with self._lock:
            self._unsaved[f"count|{name}"] += 1

    def time(self, name: str, seconds: float) -> None:
        taken = max(round(seconds * 1000), 0)
        bucket = next((bound for bound in BUCKETS_MS if taken <= bound), BUCKETS_MS[-1])
        with self._lock:
            self._unsaved.update({f"ms|{name}": taken, f"upto|{name}|{bucket}": 1})

    def save(self) -> None:
        with self._lock:
            amounts, self._unsaved = self._unsaved, Counter()
        try:
            if amounts:
                METRICS.add(self._services, today(self._services), amounts)
        except (Conflict, Unavailable):
            log.warning("some metrics were lost")


def meter(services: Services) -> Meter:
    return services.shared(Meter)
