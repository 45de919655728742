"""From readings to news. One bad reading is not an outage, and one good one is not a recovery."""

from typing import Self

from houdi_common.limits import watches as limits
from houdi_common.records import Record
from houdi_common.watching.checks import Assignment, Reading, State


class Tracker(Record):
    revision: float
    state: State
    mark: str
    since: float = 0
    leaning: State = "ok"
    streak: int = 0
    """Readings in a row that said `leaning` instead of `state`."""
    borderline_since: float | None = None
    came_back_at: float | None = None
    """When a value that has alerted last returned to the good side."""

    @classmethod
    def of(cls, watch: Assignment, kept: Self | None) -> Self:
        if kept and kept.revision == watch.revision:
            return kept
        return cls(revision=watch.revision, state=watch.state, mark=watch.mark)

    def take(self, watch: Assignment, reading: Reading, now: float) -> bool:
        """Whether the brain must hear of this reading."""
        renewed = reading.expires_at is not None and reading.mark != self.mark and reading.state == self.state
        self.mark = reading.mark or self.mark
        if watch.check.is_event and reading.state == "failing":
            self.state, self.streak = "ok", 0
            return True
        if self._is_too_close(reading, now) or reading.state == self.state:
            if self.streak and self._is_wavering(now):
                self.came_back_at = now
            self.streak = 0
            return renewed
        same_way = (reading.state == "ok") == (self.leaning == "ok")
        self.leaning, self.streak = reading.state, self.streak * same_way + 1
        failures = limits.WAVERING_FAILURES if self._is_wavering(now) else limits.FAILURES_TO_ALERT
        if self.streak < (limits.SUCCESSES_TO_RECOVER if reading.state == "ok" else failures):
            return False
        came_back = (self.state, reading.state) == ("failing", "ok") and watch.check.condition in ("above", "below")
        self.came_back_at = now if came_back else None
        self.state, self.streak, self.since = reading.state, 0, now
        return True

    def is_hurried(self, now: float) -> bool:
        """Whether the next check is due in `RETRY_SECONDS`, whatever its interval."""
        return self.streak > 0 or (self.state == "failing" and 0 <= now - self.since < limits.CLOSE_WATCH_SECONDS)

    def _is_wavering(self, now: float) -> bool:
        return self.came_back_at is not None and 0 <= now - self.came_back_at < limits.RELAPSE_SECONDS

    def _is_too_close(self, reading: Reading, now: float) -> bool:
        if not (self.state == "failing" and reading.state == "ok" and reading.borderline):
            self.borderline_since = None
            return False
        self.borderline_since = min(self.borderline_since or now, now)
        return now - self.borderline_since < limits.BORDERLINE_SECONDS
