"""What Lambda's event sources and the schedule do on AWS, done by threads."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from houdi.base.logs import fault, log
from houdi.base.services import Services
from houdi_common.ports import INBOX, Lease, Unavailable
from houdi_functions.consumers import CONSUMERS, retry_delay

_SWEEP_SECONDS = 60
_POLL_SECONDS = 5


class Engine:
    """`handle(queue, lease)` raises if the message is to be tried again."""

    def __init__(self, services: Services, handle: Callable[[str, Lease], object], sweep: Callable[[], object]) -> None:
        self._services, self._handle, self._sweep = services, handle, sweep
        self._stopping = threading.Event()
        self._busy = 0
        self._changed = threading.Condition()

    def start(self) -> None:
        for queue in CONSUMERS:
            threading.Thread(target=self._consume, args=(queue,), name=queue, daemon=True).start()
        threading.Thread(target=self._tick, name="sweep", daemon=True).start()

    def catch_up(self, queue: str) -> None:
        while lease := self._services.queue(queue).receive():
            self._settle(queue, lease)

    def stop(self, patience: float) -> None:
        """A step that takes longer is abandoned, which is as safe as a crash: the next engine runs it."""
        with self._changed:
            self._stopping.set()
            self._changed.wait_for(lambda: not self._busy, patience)

    def _consume(self, queue: str) -> None:
        while not self._stopping.is_set():
            try:
                lease = self._services.queue(queue).receive(wait=_POLL_SECONDS)
                with self._changed:
                    if lease and self._stopping.is_set():
                        self._services.queue(queue).release(lease)
                        return
                    self._busy += lease is not None
            except Exception as error:  # Nothing restarts this thread, and without it no message would be answered.
                log.error("cannot read %s: %s", queue, _cause(error))
                time.sleep(1)
                continue
            if lease and queue == INBOX:
                # A thread each and no pool: the queue already allows one a lane, and `/stop` must find one free.
                threading.Thread(target=partial(self._work, queue, lease), name="step", daemon=True).start()
            elif lease:
                self._work(queue, lease)

    def _work(self, queue: str, lease: Lease) -> None:
        try:
            self._settle(queue, lease)
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify_all()

    def _settle(self, queue: str, lease: Lease) -> None:
        try:
            self._handle(queue, lease)
            self._services.queue(queue).delete(lease)
        except Exception as error:
            log.error("a message of %s is handed back: %s", queue, _cause(error))
            # Until it works: with the disk full, a lease that could not be ended would block its chat for minutes.
            while not self._stopping.is_set():
                with suppress(Unavailable):
                    self._services.queue(queue).release(lease, delay=retry_delay(queue, lease))
                    return
                time.sleep(1)

    def _tick(self) -> None:
        while not self._stopping.wait(_SWEEP_SECONDS):
            try:
                self._sweep()
            except Exception as error:
                log.error("the sweep failed: %s", _cause(error))


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, Unavailable) else fault(error)
