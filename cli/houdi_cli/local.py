"""The whole of Houdi on this machine, on SQLite.

One process at a time is the home's brain. Because it holds `brain.lock`, it knows that any lease it finds is a dead
process's, and resumes that work at once.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from houdi import app
from houdi.base.services import Services
from houdi_cli.home import ServerNote, catalog, check_settings, home_of
from houdi_cli.runner_process import RunnerProcess
from houdi_common import local
from houdi_common.files import try_lock
from houdi_common.local.blobs import FolderBlobs
from houdi_common.local.database import Database
from houdi_common.local.queue import SqliteQueue
from houdi_common.ports import RESULTS, Unavailable
from houdi_common.settings import Settings

_LOOK_SECONDS = 0.1
_PATIENCE_SECONDS = 5


def brain_lock(settings: Settings) -> IO[bytes] | None:
    return try_lock(home_of(settings) / "brain.lock")


@contextmanager
def running(
    settings: Settings, database: Database, *, runner: bool, stop_jobs: bool, meanwhile: Callable[[], object] = bool
) -> Iterator[Services]:
    """For the holder of the brain lock. `meanwhile` is called while the runner's process starts."""
    with ExitStack() as stack:
        process = RunnerProcess(settings) if runner else None
        if process:
            stack.callback(process.close, stop_jobs=stop_jobs)
        from houdi.chats import clock
        from houdi.turn import prompt
        from houdi_cli.engine import Engine
        from houdi_functions.consumers import CONSUMERS

        meanwhile()
        check_settings(settings)
        services = app.build(settings, local.ports_on(database), alone=True, catalog=catalog)
        services.shared(prompt.instructions)

        def sweep(*, wake_guards: bool = False) -> None:
            clock.sweep(services, wake_guards=wake_guards)
            database.tidy(services.clock())
            FolderBlobs(database.home / "blobs").tidy(services.clock())

        engine = Engine(services, lambda queue, lease: CONSUMERS[queue](services, lease), sweep)
        for queue in CONSUMERS:
            SqliteQueue(database, queue).release_all()
        if process:
            process.wait_until_ready()
        engine.catch_up(RESULTS)  # So that the first message already finds the runner online.
        sweep(wake_guards=True)
        engine.start()
        stack.callback(_checkpoint, services)
        stack.callback(engine.stop, _PATIENCE_SECONDS)
        yield services


def _checkpoint(services: Services) -> None:
    """So that what was just forgotten does not stay in the write-ahead log."""
    with suppress(Unavailable):
        services.store.scrub()


@contextmanager
def embedded(settings: Settings) -> Iterator[Services]:
    """For `houdi chat` and `houdi agent`: be the brain whenever nobody else is, and give way to `houdi up`."""
    database, note, done = Database(home_of(settings)), ServerNote(home_of(settings)), threading.Event()
    being_brain = ExitStack()

    def take_turn(is_brain: bool) -> bool:
        server_is_up = (note.read() or {}).get("backend") == "local"
        if is_brain and server_is_up:
            being_brain.close()
        elif not is_brain and not server_is_up and (lock := brain_lock(settings)):
            being_brain.enter_context(lock)
            being_brain.enter_context(running(settings, database, runner=True, stop_jobs=False))
            return True
        return is_brain and not server_is_up

    def keep_looking(is_brain: bool) -> None:
        while not done.wait(_LOOK_SECONDS):
            is_brain = take_turn(is_brain)

    with being_brain:
        looker = threading.Thread(target=keep_looking, args=(take_turn(False),), name="embedded", daemon=True)
        looker.start()
        try:
            yield app.build(settings, local.ports_on(database), catalog=catalog)
        finally:
            done.set()
            looker.join()
    database.doorbell.close()
