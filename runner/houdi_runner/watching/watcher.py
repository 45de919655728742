"""The runner's own schedule of checks. The brain hears only of changes."""

import logging
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass

from pydantic import Field

from houdi_common.files import write_atomically
from houdi_common.jobs import Observed
from houdi_common.limits import watches as limits
from houdi_common.ports import Clock
from houdi_common.profiles import Profile
from houdi_common.records import NewerFormat, Record
from houdi_common.watching.checks import (
    OBSERVATIONS_PER_REPORT,
    Assignment,
    Observation,
    Reading,
    State,
    WatchList,
    watch_list_blob,
)
from houdi_common.watching.tracker import Tracker
from houdi_runner.config import state_of
from houdi_runner.performing import Machine

log = logging.getLogger("houdi.runner")

_TOGETHER_SECONDS = 0.5
"""Checks that are due this close to each other run in one round."""
_SAVE_SECONDS = 60
_UNSENT = 1_000
"""News kept while the brain cannot be reached; older news is dropped."""


class Kept(Record):
    """On disk, so that checks go on through a restart with no brain, and nothing is reported twice."""

    list: WatchList = Field(default_factory=WatchList)
    trackers: dict[str, Tracker] = Field(default_factory=dict)
    unsent: tuple[Observation, ...] = ()


@dataclass
class _Entry:
    watch: Assignment
    tracker: Tracker
    due: float = 0
    began: float = 0
    running: Future[None] | None = None

    @property
    def is_running(self) -> bool:
        return self.running is not None and not self.running.done()


class Watcher:
    def __init__(
        self, machine: Machine, profiles: Mapping[str, Profile], report: Callable[[Observed], None], clock: Clock
    ) -> None:
        self._machine, self._profiles, self._report, self._clock = machine, profiles, report, clock
        self._file = state_of(machine.settings) / "watches.json"
        self._pool = ThreadPoolExecutor(limits.CHECKS_AT_ONCE, "watch")
        self._lock = threading.Lock()
        self.changed = threading.Event()
        """Set when the next round may be due sooner than `seconds_to_next` said."""
        kept = Kept()
        with suppress(OSError, ValueError, NewerFormat):  # The next heartbeat brings the list back.
            kept = Kept.loads(self._file.read_bytes())
        self._unsent, self._entries = list(kept.unsent), dict[str, _Entry]()
        self._saved_at, self._is_saved = clock(), True
        self._adopt(kept.list, kept.trackers, kept.list.epoch)

    @property
    def digest(self) -> str:
        return self._list.digest

    def refresh(self, epoch: int) -> None:
        """Reads the list that the brain left. A stop epoch past the list's means a panic that it does not show yet."""
        blob, latest = self._machine.blobs.get(watch_list_blob(self._machine.name)), self._list
        try:
            latest = WatchList.loads(blob) if blob else latest
        except (ValueError, NewerFormat):
            log.warning("kept the old list of watches, since the new one could not be read")
        with self._lock:
            is_new = latest.digest != self.digest
            self._adopt(latest, {}, epoch)
        if is_new:
            self._save()
        self.changed.set()

    def round(self, patience: float | None = 1) -> None:
        """Starts the checks that are due, waits a little for them, and reports what is new."""
        now = self._clock()
        while started := self._start_due(now):
            wait(started, patience)
        self._send()

    def seconds_to_next(self) -> float | None:
        with self._lock:
            if self._unsent or any(entry.is_running for entry in self._entries.values()):
                return _TOGETHER_SECONDS
            due = min((entry.due for entry in self._entries.values() if self._may_run(entry)), default=None)
        return None if due is None else min(due - self._clock(), _SAVE_SECONDS)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        if not self._is_saved:
            self._save()

    def _adopt(self, latest: WatchList, trackers: Mapping[str, Tracker], epoch: int) -> None:
        before, self._entries = self._entries, {}
        self._list, self._halted = latest, latest.panic or epoch > latest.epoch
        for watch in latest.watches:
            entry = before.get(watch.name)
            if entry is None or entry.watch.revision != watch.revision:
                entry = _Entry(watch, Tracker.of(watch, trackers.get(watch.name)))
            entry.watch, self._entries[watch.name] = watch, entry

    def _may_run(self, entry: _Entry) -> bool:
        """Panic stops commands. What only measures goes on."""
        return not (self._halted and entry.watch.check.command)

    def _start_due(self, now: float) -> list[Future[None]]:
        due = []
        with self._lock:
            for entry in self._entries.values():
                is_due = entry.due <= now + _TOGETHER_SECONDS or now < entry.began  # Or the clock was set back.
                if is_due and self._may_run(entry) and not entry.is_running:
                    entry.began, entry.due = now, now + entry.watch.every_seconds
                    due.append(entry)
        for entry in due:
            entry.running = self._pool.submit(self._check, entry, now)
        return [entry.running for entry in due if entry.running]

    def _check(self, entry: _Entry, began: float) -> None:
        from houdi_runner.watching import reading

        watch, tracker = entry.watch, entry.tracker.model_copy()
        found = reading.read(self._machine, self._profiles, watch.profile, watch.check, tracker.mark, began)
        is_news, evidence = tracker.take(watch, found, began), ""
        if is_news and not self._halted:
            evidence = reading.explain(self._machine, self._profiles, watch, found)
        with self._lock:
            self._is_saved &= not is_news and (tracker.mark, tracker.state) == (entry.tracker.mark, entry.tracker.state)
            entry.tracker = tracker
            if tracker.is_hurried(began):
                entry.due = min(entry.due, began + limits.RETRY_SECONDS)
            if tracker.streak == 1:
                self._bring_forward(watch, found.state, began)
            if is_news and self._entries.get(watch.name) is entry:
                self._note(watch, found, evidence)

    def _bring_forward(self, changed: Assignment, state: State, now: float) -> None:
        """What fails or recovers with it is then confirmed with it, and told in one message."""
        for entry in self._related_to(changed):
            if entry.began < now and not entry.tracker.streak and entry.tracker.state != state:
                entry.due = now

    def _related_to(self, watch: Assignment) -> list[_Entry]:
        causes = set(watch.related)
        return [entry for entry in self._entries.values() if not causes.isdisjoint(entry.watch.related)]

    def _note(self, watch: Assignment, found: Reading, evidence: str) -> None:
        news = Observation(person=watch.person, watch=watch.id, at=self._clock(), reading=found, evidence=evidence)
        self._unsent = [*self._unsent, news][-_UNSENT:]

    def _send(self) -> None:
        with self._lock:
            busy = {cause for each in self._entries.values() if each.is_running for cause in each.watch.related}
            waiting = {name for name, each in self._entries.items() if not busy.isdisjoint(each.watch.related)}
            overdue = self._clock() - limits.NETWORK_SECONDS - limits.EVIDENCE_SECONDS
            ready = [n for n in self._unsent if f"{n.person}#{n.watch}" not in waiting or n.at < overdue]
        if not self._is_saved and (ready or abs(self._clock() - self._saved_at) >= _SAVE_SECONDS):
            self._save()
        for first in range(0, len(ready), OBSERVATIONS_PER_REPORT):
            batch = ready[first : first + OBSERVATIONS_PER_REPORT]
            self._report(Observed(observations=batch))
            with self._lock:
                self._unsent = [news for news in self._unsent if not any(news is sent for sent in batch)]
        if ready:
            self._save()

    def _save(self) -> None:
        with self._lock:
            trackers = {name: entry.tracker for name, entry in self._entries.items()}
            kept = Kept(list=self._list, trackers=trackers, unsent=tuple(self._unsent))
            self._is_saved, self._saved_at = True, self._clock()
        with suppress(OSError):  # A full disk is the very thing to report.
            write_atomically(self._file, kept.dumps().encode())
