"""`python -m houdi_runner`: the runner's process. It reads only its environment, opens no port, and polls.

With `--child` it belongs to a parent: it prints a line when it is ready, and when its standard input closes it takes no
more jobs, finishes those it has and exits. A signal, instead, stops them.
"""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from houdi_common.backends import open_ports
from houdi_common.causes import fault
from houdi_common.files import try_lock
from houdi_common.ports import Unavailable
from houdi_common.records import NewerFormat
from houdi_common.settings import BadSetting, InstallSettings, Settings
from houdi_runner import restart
from houdi_runner.config import beat_file, state_of
from houdi_runner.runner import Runner, log
from houdi_runner.watching.watcher import Watcher

_POLL_SECONDS = 20
_TICK_SECONDS = 0.1
_STOP_LOOK_SECONDS = 10
"""A stop comes with a nudge on the queue. This only covers a nudge that was lost."""


class _WithoutTracebacks(logging.Formatter):
    """A child's log is shown in its parent's terminal."""

    def formatException(self, ei: Any) -> str:
        return f"Houdi falló por un error interno ({fault(ei[1])}). HOUDI_LOG_LEVEL=DEBUG muestra el detalle."


def main() -> int:
    settings, child = Settings(os.environ), "--child" in sys.argv
    try:
        install = settings(InstallSettings)
        level = install.houdi_log_level or ("ERROR" if child else "INFO")
        handler, layout = logging.StreamHandler(), logging.Formatter if level == "DEBUG" else _WithoutTracebacks
        handler.setFormatter(layout("%(asctime)s %(name)s: %(message)s"))
        logging.basicConfig(handlers=[handler])
        log.setLevel(level)
        lock = try_lock(state_of(settings) / "lock")
        if lock is None:
            raise BadSetting(f"Ya hay un runner «{install.houdi_runner_name}» en marcha sobre {install.home}.")
        runner = Runner(settings, open_ports(settings))
    except (BadSetting, NewerFormat, Unavailable, OSError) as error:
        print(f"El runner no pudo iniciar. {error}", file=sys.stderr)
        return 2
    if runner.machine.unconfined:
        log.warning("commands cannot be confined here, so each needs approval: %s", runner.machine.unconfined)
    if _serve(runner, install.houdi_runner_offline_seconds / 3, lock.close, child=child):
        restart.now(settings)
    return 0


def _serve(runner: Runner, beat_seconds: float, let_go: Callable[[], None], *, child: bool) -> bool:
    """Whether it ended in order to restart."""
    leaving, dismissed = threading.Event(), threading.Event()

    def interrupt(*_: object) -> None:
        runner.stop_jobs("Detuve el trabajo porque el runner se apagó.")
        dismissed.set()
        leaving.set()

    def follow_parent() -> None:
        while os.read(0, 100):
            pass
        dismissed.set()
        leaving.set()

    def beat() -> None:
        runner.beat()
        with suppress(OSError):
            beat_file(runner.machine.settings).touch()

    def poll() -> None:
        while not leaving.is_set():
            if not _attempt(lambda: runner.poll(_POLL_SECONDS)):
                leaving.wait(2)

    for signal_ in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_, interrupt)
    chores = {
        beat: beat_seconds,
        runner.report_leftovers: 5,
        runner.revert_overdue: 1,
        runner.look_for_stops: _STOP_LOOK_SECONDS,
        runner.notice_plugins: 2,
        runner.tidy: 3600,
    }
    due = dict.fromkeys(chores, 0.0)
    _do_chores(chores, due)
    threading.Thread(target=poll, name="poll", daemon=True).start()
    threading.Thread(target=_keep_watches, args=(runner.watcher, leaving), name="watches", daemon=True).start()
    threading.Thread(target=_leave_to_restart, args=(runner, leaving), name="restart", daemon=True).start()
    if child:
        threading.Thread(target=follow_parent, name="parent", daemon=True).start()
        with suppress(OSError):
            os.write(1, b"ready\n")
    log.info("runner %s is polling; it accepts %s", runner.machine.name, ", ".join(runner.profiles))
    while not leaving.wait(max(min(due.values()) - time.monotonic(), _TICK_SECONDS)):
        _do_chores(chores, due)

    runner.stop_taking()
    _attempt(runner.beat)
    let_go()  # The next runner can start while this one finishes.
    while runner.is_busy:
        _attempt(runner.look_for_stops)
        time.sleep(5 * _TICK_SECONDS)
    runner.close()
    return not dismissed.is_set()


def _keep_watches(watcher: Watcher, leaving: threading.Event) -> None:
    while not leaving.is_set():
        watcher.changed.clear()
        watcher.changed.wait(watcher.seconds_to_next() if _attempt(watcher.round) else 5)


def _leave_to_restart(runner: Runner, leaving: threading.Event) -> None:
    """It goes on taking jobs until it has none, so a restart interrupts nothing."""
    restart.wanted.wait()
    while runner.is_busy:
        time.sleep(_TICK_SECONDS)
    leaving.set()


def _do_chores(chores: dict[Callable[[], None], float], due: dict[Callable[[], None], float]) -> None:
    for chore, every in chores.items():
        if time.monotonic() >= due[chore]:
            due[chore] = time.monotonic() + (every if _attempt(chore) else min(every, 5))


def _attempt(chore: Callable[[], object]) -> bool:
    try:
        chore()
    except (Unavailable, OSError) as error:
        log.warning("will try again: %s", error)
        return False
    except Exception:
        log.exception("will try again after a fault")
        return False
    return True


if __name__ == "__main__":
    sys.exit(main())
