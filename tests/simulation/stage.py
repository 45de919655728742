"""What the schedules of one backend share, because it is slow to make: database, fakes, sandbox and settings."""

import logging
import os
import shutil
import tempfile
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import pytest

from houdi import app
from houdi_cli.dev.emulator import create_stack
from houdi_common.ports import INBOX, RESULTS, TIMERS, dead_letters, jobs_queue
from houdi_common.settings import InstallSettings, Settings
from houdi_runner.sandbox.client import Sandbox
from tests.simulation import seams, stories
from tests.simulation.faults import Schedule, possible_at
from tests.simulation.run import Run
from tests.support.backends import OnMoto, OnSqlite
from tests.support.gmail import FakeGmail
from tests.support.models import FakeModels
from tests.support.telegram import FakeTelegram
from tests.support.world import ADMIN_ID, OWNER_ID, RUNNER_KEY, START

_IN_MEMORY = "/dev/shm"


@contextmanager
def staged(moto=None):
    """On SQLite, or with the `moto` fixture's value on the emulator."""
    with ExitStack() as stack:
        parent = _IN_MEMORY if os.access(_IN_MEMORY, os.W_OK) else None
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=parent)))
        backend = OnMoto(*moto) if moto else OnSqlite(folder / "home")
        stack.callback(backend.close)
        fakes = {"telegram": FakeTelegram(), "gmail": FakeGmail(), "model": FakeModels()}
        stage = Stage(folder, backend, {name: stack.enter_context(fake) for name, fake in fakes.items()})
        stack.callback(stage.sandbox.close)
        seams.install(stack.enter_context(pytest.MonkeyPatch.context()), stage)
        logging.disable(logging.CRITICAL)
        stack.callback(logging.disable, logging.NOTSET)
        yield stage


class Stage:
    def __init__(self, folder, backend, fakes):
        app.catalog()
        self.backend, self._fakes, self.run = backend, fakes, None
        self.telegram, self.gmail, self.model = fakes.values()
        self.home, self.workspace = folder / "home", folder / "workspace"
        self.settings = Settings(
            {
                "HOUDI_HOME": str(self.home),
                "HOUDI_WORKSPACE_DIR": str(self.workspace),
                "HOUDI_TIMEZONE": "America/Santiago",
                "HOUDI_RUNNER_KEY": RUNNER_KEY,
                "HOUDI_SECURITY_PROFILE": "full-control",
                "HOUDI_RUNNER_OFFLINE_SECONDS": "86400",
                "ADMIN_APPROVAL_TTL_SECONDS": str(stories.APPROVAL_SECONDS),
                "TELEGRAM_ALLOWED_USER_IDS": f"{OWNER_ID},{ADMIN_ID}",
                "TELEGRAM_DRAFTS": "false",
                "HOUDI_GATHER_SECONDS": "0",
                **backend.variables,
                **{name: value for fake in fakes.values() for name, value in fake.variables().items()},
            }
        )
        self.jobs = jobs_queue(self.settings(InstallSettings).houdi_runner_name)
        self.real = backend.ports(self.clock)
        self.real.queue(INBOX).receive()  # The first one sets things up, and would use up a run's random names.
        self.ports = seams.faulty_ports(self)
        self.webhook = app.build(self.settings, self.ports, self.clock)
        self.sandbox = Sandbox()
        self.model.otherwise = stories.model_answer

    def clock(self):
        return self.run.scheduler.now if self.run else START

    def fake_at(self, port):
        return next((name, fake) for name, fake in self._fakes.items() if fake.url.endswith(f":{port}"))

    def play(self, schedule):
        """Raises `Violation`."""
        self._wipe()
        self.run = Run(self, schedule)
        try:
            self.run.play(stories.STORIES[schedule.story])
        finally:
            self.run.scheduler.close()
        return self.run

    def single_faults(self, story):
        """Each fault that is possible at each call of the story's clean run."""
        calls = self.play(Schedule(story)).dice.calls
        return [Schedule(story, number, fault) for number, call in enumerate(calls) for fault in possible_at(call)]

    def _wipe(self):
        for folder in (self.workspace, *(path for path in self.home.glob("*/") if path.name != "doorbells")):
            shutil.rmtree(folder, ignore_errors=True)
        self.workspace.mkdir()
        for fake in self._fakes.values():
            for kept in vars(fake).values():
                if isinstance(kept, list) and kept is not getattr(fake, "_dialects", None):
                    kept.clear()
        self.telegram.ids, self.gmail._numbers = count(100), count(1)
        for kept in (self.telegram.files, self.gmail.messages, self.gmail.access_tokens):
            kept.clear()
        if self.backend.name == "sqlite":
            with self.backend.database.writing() as connection:
                connection.execute("DELETE FROM items")
                connection.execute("DELETE FROM messages")
            return
        clients, variables = self.backend.clients, self.backend.variables
        clients.dynamodb.delete_table(TableName=self.backend.stack)
        for name in (INBOX, RESULTS, TIMERS, self.jobs):
            for queue in (name, dead_letters(name)):
                clients.sqs.delete_queue(QueueUrl=variables["HOUDI_QUEUE_URL_PREFIX"] + queue)
        for name in self.real.blobs.names(""):
            self.real.blobs.delete(name)
        create_stack(clients, self.backend.stack, variables["AWS_ENDPOINT_URL"])
        self.real = self.backend.ports(self.clock)  # Its queues remember their depth.
