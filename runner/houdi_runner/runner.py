"""The runner's loop: take a job, journal it, check it against the host's own rules, run it, report."""

import json
import logging
import re
import threading
import time
from contextlib import closing, suppress
from functools import partial
from typing import Any

from houdi_common import __version__
from houdi_common.causes import cause_of
from houdi_common.jobs import (
    NUDGE,
    Ended,
    Heartbeat,
    Job,
    Observed,
    Plugin,
    Printed,
    Signed,
    Started,
    StopEpoch,
    epoch_blob,
    kill_blob,
)
from houdi_common.limits import host as limits
from houdi_common.ports import RESULTS, Clock, Lease, Ports, Unavailable, jobs_queue
from houdi_common.records import NewerFormat
from houdi_common.settings import BadSetting, InstallSettings, Settings
from houdi_common.text import head_and_tail
from houdi_runner import vitals
from houdi_runner.changes import recovery, reverting
from houdi_runner.config import RunnerSettings, accepted_profiles, state_of
from houdi_runner.documents import tesseract
from houdi_runner.errors import Failed, Refused, Unknown
from houdi_runner.journal import UNKNOWN, Entry, Journal
from houdi_runner.looks import sight
from houdi_runner.machine import open_machine
from houdi_runner.performing import Task, performers
from houdi_runner.sandbox.client import Stop, SupervisorLost
from houdi_runner.watching.watcher import Watcher

log = logging.getLogger("houdi.runner")

_OUTDATED = f"Este runner (versión {__version__}) no entiende ese trabajo. Actualízalo con «houdi runner upgrade»."
_LEASE_SECONDS = 10
_RETRY_SECONDS = 2


class Runner:
    def __init__(self, settings: Settings, ports: Ports, clock: Clock = time.time) -> None:
        install = settings(InstallSettings)
        if not install.houdi_runner_key:
            raise BadSetting("Falta el ajuste HOUDI_RUNNER_KEY, con el que el runner firma sus resultados.")
        self._key, self._clock, self._started_at = install.houdi_runner_key, clock, clock()
        self.profiles = accepted_profiles(settings)
        self.machine = open_machine(settings, ports.blobs, clock)
        self._jobs, self._results = ports.queue(jobs_queue(self.machine.name)), ports.queue(RESULTS)
        self._journal = Journal(state_of(settings) / "journal")
        self.watcher = Watcher(self.machine, self.profiles, self._report, clock)
        self._slots = threading.Semaphore(limits.RUNNING_JOBS)
        self._taking = threading.Lock()
        self._running: dict[str, tuple[Job, Stop]] = {}
        self._unjournalled: dict[str, Ended] = {}
        """Jobs refused because the journal could not take them. A second copy must not run once it can."""
        self._threads: list[threading.Thread] = []
        self._leaving = False
        self._last_beat = 0.0
        self._plugins_told: list[Plugin] = []

    @property
    def is_busy(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    def poll(self, wait: float) -> bool:
        """Take at most one message. The job runs in a thread of its own, so that polling never stops."""
        lease = self._jobs.receive(wait=wait, lease=_LEASE_SECONDS)
        if lease is None:
            return False
        with self._taking:
            if self._leaving:
                self._jobs.release(lease)
            elif lease.body == NUDGE:
                self.look_for_stops()
                self.watcher.refresh(self._epoch())
                self._jobs.delete(lease)
            else:
                self._take(lease)
        return True

    def look_for_stops(self) -> None:
        if (running := list(self._running.values())) or self.machine.servers.running:
            epoch = self._epoch()
            for job, stop in running:
                self._check_stop(job, stop, epoch)
            self.machine.servers.stop_older_than(epoch)

    def notice_plugins(self) -> None:
        """A server that has just been added is news that does not wait for the next heartbeat."""
        if self.machine.servers.summary() != self._plugins_told:
            self.beat()

    def beat(self) -> None:
        self._last_beat = max(self._clock(), self._last_beat + 0.001)
        heartbeat = Heartbeat(
            at=self._last_beat,
            version=__version__,
            profiles=list(self.profiles.values()),
            unconfined=self.machine.unconfined,
            booted_at=vitals.booted_at(),
            started_at=self._started_at,
            vitals=vitals.measure(self.machine.workspace.root),
            leaving=self._leaving,
            has_ocr=tesseract.installed() is not None,
            watching=self.watcher.digest,
            sight=sight.describe(self.machine.settings, self.machine.blind),
            plugins=self.machine.servers.summary(),
            settled=[outcome.pack() for outcome in reverting.lately_settled(self.machine)],
        )
        self._report(heartbeat)
        self._plugins_told = heartbeat.plugins

    def report_leftovers(self) -> None:
        """What a runner that died left behind, and endings that could not be sent."""
        with self._taking:
            for entry in self._journal.unreported():
                self._report(recovery.after_a_crash(self.machine, entry.ending()))
                entry.reported()
            for job in list(self._unjournalled):
                self._journal.bar(job)
                del self._unjournalled[job]

    def tidy(self) -> None:
        self._journal.forget_old(time.time())
        self.machine.changes.forget_old(partial(reverting.discard, self.machine))

    def revert_overdue(self) -> None:
        reverting.revert_overdue(self.machine)

    def stop_taking(self) -> None:
        with self._taking:
            self._leaving = True

    def stop_jobs(self, reason: str) -> None:
        for _, stop in list(self._running.values()):
            stop.request(reason)

    def close(self) -> None:
        for thread in self._threads:
            thread.join()
        self.machine.servers.close()
        self.watcher.close()
        self.machine.sandbox.close()

    def _take(self, lease: Lease) -> None:
        try:
            job = Job.loads(lease.body)
        except (NewerFormat, ValueError):
            if id_ := _id_in(lease.body):
                self._report(Ended(job=id_, status="refused", reason=_OUTDATED))
            log.warning("dropped a job that could not be read")
            self._jobs.delete(lease)
            return
        try:
            entry = None if job.id in self._unjournalled else self._journal.take(job.id)
        except OSError as error:
            reason = f"No lo ejecuté: el runner no puede escribir su registro ({cause_of(error)})."
            self._unjournalled[job.id], entry = Ended(job=job.id, status="refused", reason=reason), None
        if refusal := self._unjournalled.get(job.id):
            self._report(refusal)
        if entry:
            self._running[job.id] = (job, Stop())
            thread = threading.Thread(target=self._attend, args=(job, entry), name=f"job-{job.id}")
            thread.start()
            self._threads = [*(other for other in self._threads if other.is_alive()), thread]
        self._jobs.delete(lease)

    def _attend(self, job: Job, entry: Entry) -> None:
        with closing(entry):
            ended = self._run(job, entry, self._running[job.id][1])
            del self._running[job.id]
            log.info("job %s (%s): %s", job.id, job.kind, ended.status)
            with suppress(OSError):  # With the disk full, the report can still go out.
                entry.record(ended)
            with suppress(Unavailable, OSError):  # It stays in the journal, and `report_leftovers` tries again.
                self._report(ended)
                entry.reported()

    def _run(self, job: Job, entry: Entry, stop: Stop) -> Ended:
        try:
            task, work = self._admit(job, stop)
            if not self._wait_to_start(job, stop):
                late = "El trabajo venció antes de que el equipo pudiera tomarlo. No se ejecutó."
                reason = f"{stop.reason} No llegó a ejecutarse." if stop.reason else late
                return Ended(job=job.id, status="stopped" if stop.reason else "expired", reason=reason)
            try:
                entry.starting()
                result = performers()[job.kind][1](task, work)
            finally:
                self._slots.release()
        except Unknown as error:
            return Ended(job=job.id, status="unknown", reason=self.machine.settings.mask(str(error)))
        except Failed as error:
            status: Any = "stopped" if stop.reason else "refused" if isinstance(error, Refused) else "failed"
            reason, printed = (
                self.machine.settings.mask(str(error)),
                head_and_tail(error.output, limits.INLINE_OUTPUT_CHARS),
            )
            return Ended(job=job.id, status=status, reason=reason, output=printed)
        except OSError as error:
            return Ended(job=job.id, status="failed", reason=f"El equipo no pudo hacerlo: {cause_of(error)}.")
        except Exception as error:
            if not isinstance(error, SupervisorLost | Unavailable):
                log.exception("job %s (%s) hit a fault", job.id, job.kind)
            return self._unknown(job)
        return Ended(job=job.id, status="done", result=result.pack())

    def _unknown(self, job: Job) -> Ended:
        ended = Ended(job=job.id, status="unknown", reason=UNKNOWN)
        with suppress(Failed, OSError, SupervisorLost):
            return recovery.after_a_crash(self.machine, ended)
        return ended

    def _admit(self, job: Job, stop: Stop) -> tuple[Task, Any]:
        if job.profile not in self.profiles:
            raise Refused(
                f"Este equipo no acepta el perfil «{job.profile[:40]}». Acepta: {', '.join(self.profiles)}. "
                "Lo decide su ajuste HOUDI_SECURITY_PROFILE."
            )
        try:
            work = performers()[job.kind][0].unpack(job.work)
        except (KeyError, NewerFormat, TypeError, ValueError):
            raise Refused(_OUTDATED) from None
        return Task(self.machine, job, self.profiles[job.profile], stop, partial(self._show, job)), work

    def _show(self, job: Job, text: str) -> None:
        with suppress(Unavailable):
            self._report(Printed(job=job.id, text=text))

    def _wait_to_start(self, job: Job, stop: Stop) -> bool:
        """True, with a slot taken, once the job is known not to be stopped and the brain is told that it starts."""
        longest = self.machine.settings(RunnerSettings).houdi_command_timeout_seconds
        while not stop.reason and self._clock() < job.expires_at:
            if not self._slots.acquire(timeout=0.2):
                continue
            try:
                self._check_stop(job, stop, self._epoch())
                if not stop.reason:
                    self._report(Started(job=job.id, deadline=self._clock() + longest))
                    return True
            except Unavailable:
                time.sleep(_RETRY_SECONDS)
            self._slots.release()
        return False

    def _epoch(self) -> int:
        blob = self.machine.blobs.get(epoch_blob(self.machine.name))
        return StopEpoch.loads(blob).epoch if blob else 0

    def _check_stop(self, job: Job, stop: Stop, epoch: int) -> None:
        if job.epoch < epoch:
            stop.request("Detuve el trabajo por el modo pánico.")
        elif self.machine.blobs.get(kill_blob(self.machine.name, job.id)) is not None:
            stop.request("Detuve el trabajo, como pediste.")

    def _report(self, body: Started | Printed | Ended | Heartbeat | Observed) -> None:
        self._results.send(Signed.of(body, self.machine.name, self._key).dumps())


def _id_in(body: str) -> str | None:
    """Every format of job, present and future, has its `id` in the same place."""
    with suppress(ValueError, LookupError, TypeError):
        id_: str = json.loads(body)["id"]
        return id_ if re.fullmatch(r"\w{1,32}", id_) else None
    return None
